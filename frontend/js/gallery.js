/** The gallery page. */
/** @import { Post } from "./types.js" */

import "./layout.js";
import { call, callJson, catalogue } from "./api.js";
import { counted, find, make } from "./dom.js";
import { attempt, tell } from "./notice.js";
import { credit, hangExamples, hangPost, settingsOf } from "./wall.js";

// A post that lacks these settings is older than they are, and was painted like this.
const UNLISTED_SETTINGS = { layers: "1", subject: "painted" };

const detail = find("#detail", HTMLDialogElement);
/** @type {Map<string, Post>} */
const posts = new Map();

/** @param {string} [cursor] */
async function loadPage(cursor) {
  /** @type {{items: Post[], next: string | null}} */
  const { items, next } = await callJson(`/v1/gallery${cursor ? `?cursor=${cursor}` : ""}`);
  for (const post of items) posts.set(post.id, post);
  find("#empty").hidden = posts.size > 0;
  find("#posts").append(...(posts.size ? items.map(hangPost) : hangExamples()));
  if (!next) return;
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      attempt(() => loadPage(next));
    },
    { rootMargin: "400px" },
  );
  watcher.observe(find("#more"));
}

async function showLinkedPost() {
  const id = location.hash.match(/^#(post_\w+)$/)?.[1];
  if (!id) return detail.close();
  /** @type {Post} */
  const post = posts.get(id) ?? (await callJson(`/v1/gallery/${id}`));
  const title = post.title || "Untitled";
  find("#detail > img").replaceWith(make("img", { src: post.image, alt: `${title}, a photo repainted` }));
  find("#detail-title").textContent = title;
  find("#detail-credit").textContent = `After ${credit(post.styles)}.`;
  const rows = settingsOf(post, await catalogue()).flatMap(([name, value]) => [
    make("dt", {}, name),
    make("dd", {}, value),
  ]);
  find("#detail-settings").replaceChildren(...rows);
  Object.assign(find("#use-look"), { hidden: !post.styles.every((style) => style.name), href: lookOf(post) });
  offerRating(post);
  offerReport(post);
  detail.showModal();
}

/** @param {Post} post */
function lookOf(post) {
  const query = new URLSearchParams({ method: post.method, ...UNLISTED_SETTINGS });
  for (const [name, value] of Object.entries(post.settings)) query.set(name, String(value));
  for (const { name, weight } of post.styles) query.append("style", `${name}:${weight}`);
  return `/?${query}`;
}

/** @param {Post} post */
function offerRating(post) {
  const buttons = [1, 2, 3, 4, 5].map((stars) =>
    make("button", { ariaLabel: counted(stars, "star"), onclick: () => attempt(() => rate(stars)) }),
  );
  const summary = () =>
    post.rating ? `${post.rating.toFixed(1)} from ${counted(post.ratings, "rating")}` : "Not rated yet";

  /** @param {number} stars */
  async function rate(stars) {
    Object.assign(post, await callJson(`/v1/gallery/${post.id}/rating`, { json: { stars } }));
    buttons.forEach((button, index) =>
      Object.assign(button, { disabled: true, className: index < stars ? "lit" : "" }),
    );
    find("#rating").textContent = `Thank you. ${summary()}`;
  }

  find("#stars").replaceChildren(...buttons);
  find("#rating").textContent = summary();
}

/** @param {Post} post */
function offerReport(post) {
  const reporting = find("#reporting", HTMLDetailsElement);
  const reason = find("#reason", HTMLInputElement);
  [reporting.open, reason.value] = [false, ""];
  reporting.onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      await call(`/v1/gallery/${post.id}/report`, { json: { reason: reason.value } });
      reporting.open = false;
      tell("Thank you. Your report has gone to the people who run this site.");
    });
  };
}

detail.addEventListener("close", () => history.replaceState(null, "", location.pathname));
detail.addEventListener("click", (event) => event.target === detail && detail.close());
addEventListener("hashchange", () => attempt(showLinkedPost));
await attempt(loadPage);
await attempt(showLinkedPost);
