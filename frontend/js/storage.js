/** Small values that the browser keeps. Where storage is blocked or full, they last as long as the page. */

/**
 * @template T
 * @param {string} name
 * @param {T} initial
 * @param {"localStorage" | "sessionStorage"} area
 */
export function stored(name, initial, area = "localStorage") {
  const changes = new EventTarget();
  /** @type {{value: T} | undefined} */
  let unsaved;
  addEventListener("storage", ({ key }) => key === name && changes.dispatchEvent(new Event("change")));
  return {
    /** @returns {T} */
    get() {
      try {
        return unsaved ? unsaved.value : (JSON.parse(window[area].getItem(name) ?? "null") ?? initial);
      } catch {
        return initial;
      }
    },
    /** @param {T} value */
    set(value) {
      try {
        window[area].setItem(name, JSON.stringify(value));
        unsaved = undefined;
      } catch {
        unsaved = { value };
      }
      changes.dispatchEvent(new Event("change"));
    },
    /** Also called for a change in another tab. @param {() => void} listener */
    onChange: (listener) => changes.addEventListener("change", listener),
  };
}

export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
