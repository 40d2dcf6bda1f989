/** Teaching StyleBank the visitor's own painting, where the site allows that without a key. */
/** @import { Job } from "../types.js" */

import { call, callBlob, callJson } from "../api.js";
import { find, sleep } from "../dom.js";
import { attempt } from "../notice.js";
import { chosen, freeName } from "./palette.js";
import { timeLeft } from "./result.js";
import { setValues } from "./settings.js";

const POLL_MS = 1500;
const button = find("#learn");
const label = button.textContent;
/** @type {Job | undefined} */
let job;

/** @param {boolean} allowed */
export function offerLearning(allowed) {
  const { source, offers } = chosen();
  button.hidden = !job && !(allowed && source instanceof Blob && !offers.includes("bank"));
}

async function learn() {
  const choice = chosen();
  const body = new FormData();
  body.set("image", choice.source);
  const name = encodeURIComponent(freeName(choice.title));
  const left = timeLeft();
  /** @type {Job} */
  let latest = await callJson(`/v1/account/styles/${name}`, { method: "PUT", body });
  try {
    while (["starting", "processing"].includes((job = latest).status)) {
      button.textContent = `Stop learning (${Math.round(100 * latest.progress)}%) ${left(latest.progress)}`;
      await sleep(POLL_MS);
      latest = await callJson(latest.urls.get);
    }
  } finally {
    job = undefined;
    button.textContent = label;
  }
  if (latest.error) throw new Error(latest.error.detail);
  if (!latest.output) return;
  Object.assign(choice, { source: await callBlob(latest.output), offers: [...choice.offers, "bank"] });
  if (chosen() === choice) setValues({ method: "stylebank" });
  find("#palette").dispatchEvent(new Event("change"));
}

button.onclick = () => attempt(() => (job ? call(job.urls.cancel, { method: "POST" }) : learn()));
