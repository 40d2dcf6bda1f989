/** What the browser remembers: this tab's photo, and the links to the visitor's paintings. */

const MOST_PAINTINGS = 100;

/** @typedef {{link: string, name: string, made: number}} Painting */

/** @returns {Painting[]} */
export const paintings = () => JSON.parse(localStorage.getItem("paintings") ?? "[]");

/** @param {string} link @param {Painting} [replacement] */
export function updatePainting(link, replacement) {
  const others = paintings().filter((each) => each.link !== link);
  localStorage.setItem(
    "paintings",
    JSON.stringify([...(replacement ? [replacement] : []), ...others].slice(0, MOST_PAINTINGS)),
  );
}

/** @param {File} file */
export async function keepPhoto(file) {
  const id = String(Math.random());
  sessionStorage.setItem("photo", id);
  await withStore((store) => store.put({ id, file }, "photo"));
}

/** Only the tab that chose a photo gets it back. @returns {Promise<File | undefined>} */
export async function keptPhoto() {
  const id = sessionStorage.getItem("photo");
  const kept = await withStore((store) => (id ? store.get("photo") : store.clear()));
  return kept?.id === id ? kept.file : undefined;
}

/**
 * Yields nothing where storage is refused, as in some private windows: the photo is then only not remembered.
 * @param {(store: IDBObjectStore) => IDBRequest} action
 */
function withStore(action) {
  return new Promise((resolve) => {
    const opening = indexedDB.open("studio");
    opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
    opening.onerror = () => resolve(undefined);
    opening.onsuccess = () => {
      const request = action(opening.result.transaction("kept", "readwrite").objectStore("kept"));
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => resolve(undefined);
    };
  });
}
