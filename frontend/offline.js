/** A service worker with which the studio opens while offline. The network always comes first. */

const UNCACHED = /^\/(v1\/(?!methods$|styles$)|media\/|gallery\/)/;

/** @param {Request} request */
async function fetchOrRecall(request) {
  const [cache, { pathname }] = [await caches.open("site"), new URL(request.url)];
  try {
    const reply = await fetch(request);
    if (reply.status === 200) cache.put(pathname, reply.clone());
    return reply;
  } catch {
    return (await cache.match(pathname)) ?? Response.error();
  }
}

addEventListener("fetch", (/** @type {any} */ event) => {
  const { origin, pathname } = new URL(event.request.url);
  const cached = event.request.method === "GET" && origin === location.origin && !UNCACHED.test(pathname);
  if (cached) event.respondWith(fetchOrRecall(event.request));
});
