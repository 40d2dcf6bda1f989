/** The one place where the visitor is told what went wrong, and what to do. */

import { make } from "./dom.js";

const box = make("div", { id: "notice", role: "alert" });
document.body.append(box);

/** @param {string} text @param {() => void} [retry] */
export function tell(text, retry) {
  const dialog = document.querySelector("dialog[open]"); // it would cover anything outside it
  dialog?.addEventListener("close", clearNotice, { once: true });
  (dialog ?? document.body).append(box);
  box.replaceChildren(
    make("p", {}, text),
    retry ? make("button", { className: "small primary", onclick: retry }, "Try again") : "",
    make("button", { className: "link", onclick: clearNotice }, "Dismiss"),
  );
}

export function clearNotice() {
  box.replaceChildren();
}

/**
 * Do something that can fail. A failure is explained, with a button to try again if that could help.
 * @param {() => Promise<unknown>} action
 */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Error) || error.name === "AbortError") return;
    const retry = () => (clearNotice(), attempt(action));
    tell(error.message, "passing" in error && error.passing ? retry : undefined);
  }
}
