/** A painting's place in the gallery, as its owner sees it. */
/** @import { Publication, Shown } from "../types.js" */

import { ApiError, call, callJson, catalogue, persistently } from "../api.js";
import { ask, find, make, onReturn } from "../dom.js";
import { entryOf, updateEntry, urlOf } from "../jobs.js";
import { attempt, onClick } from "../notice.js";
import { credit, settingsOf } from "../words.js";
import * as stage from "./stage.js";

const PENDING_POLL_MS = 20_000;

/** @param {string} link @param {AbortSignal} signal */
export function showPublication(link, signal) {
  const url = urlOf(link, "/publication");
  /** @type {Publication} */
  let latest = { draft: null, post: null };

  /** @param {Publication} publication @param {string} [refusal] Why it cannot be published. */
  function show(publication, refusal) {
    const { draft, post, withdrawn } = (latest = publication);
    const words = {
      public: ["It is ", make("a", { href: `/gallery/${post?.id}` }, "on show in the gallery"), "."],
      pending: ["It will be in the gallery once the site’s operator has approved it."],
    }[post?.state ?? ""] ?? [refusal ?? (withdrawn ? "You have withdrawn it from the gallery." : "")];
    find("#publication p").replaceChildren(...words);
    find("#publish").hidden = !draft;
    find("#withdraw").hidden = !post;
    updateEntry(link, { post: post?.id });
  }

  async function refresh() {
    try {
      show(await persistently(() => callJson(url, { signal }), signal));
    } catch (error) {
      if (!(error instanceof ApiError && ["not_publishable", "expired", "not_found"].includes(error.code))) throw error;
      show(
        { draft: null, post: null },
        error.code === "not_publishable" ? `It cannot go in the gallery. ${error.message}` : "",
      );
    }
  }

  find("#publication p").replaceChildren();
  find("#publish").hidden = true;
  find("#withdraw").hidden = !entryOf(link)?.post;
  find("#title", HTMLInputElement).value = "";
  onClick(find("#publish"), async () => {
    const title = latest.draft && (await askToPublish(latest.draft));
    if (title !== null) show({ draft: null, post: await callJson(url, { method: "PUT", json: { title } }) });
  });
  onClick(find("#withdraw"), async () => {
    await call(url, { method: "DELETE" });
    show({ draft: null, post: null, withdrawn: true });
    refreshSoon();
  });

  // A public post is not polled, which would keep the database awake for as long as a tab is open.
  const refreshSoon = () => void attempt("publication", refresh);
  const poll = setInterval(
    () => latest.post?.state === "pending" && !document.hidden && refreshSoon(),
    PENDING_POLL_MS,
  );
  signal.addEventListener("abort", () => clearInterval(poll));
  onReturn(refreshSoon, signal);
  refreshSoon();
}

/** Show what would become public. Return the title if the visitor agrees, and otherwise null. @param {Shown} draft */
async function askToPublish(draft) {
  const settings = settingsOf(draft, await catalogue()).map((row) => row.join(": "));
  find("#publishing img", HTMLImageElement).src = stage.painting.src;
  find("#public-facts").textContent =
    `Everyone will see this picture at ${draft.width} × ${draft.height}, its title, that it is after ` +
    `${credit(draft.styles)}, and its settings (${settings.join(", ")}). Your photo stays private.`;
  return (await ask(find("#publishing", HTMLDialogElement))) ? find("#title", HTMLInputElement).value : null;
}
