/** The panel of a full-size painting: its progress, then what can be done with it. */
/** @import { Job, Post, Shown } from "../types.js" */

import { call, callBlob, callJson, catalogue } from "../api.js";
import { ask, counted, find, make, sleep } from "../dom.js";
import { attempt } from "../notice.js";
import { credit, settingsOf } from "../wall.js";
import { paintings, updatePainting } from "./memory.js";
import { printInWords, USUAL_DPI } from "./print.js";
import * as stage from "./stage.js";

const POLL_MS = 600;
const SKETCHING = ["gatys", "quilt"];
const SMALLER_SIDES = [4096, 2048, 1024];
const PARTS = ["working", "finished", "published", "afterwards", "cancel", "publish", "delete"];

const sizeSelect = find("#download-size", HTMLSelectElement);
const formatSelect = find("#download-format", HTMLSelectElement);
const progress = find("#working progress");

/** @param {Job} job */
export const linkTo = (job) => `#${job.id}.${job.token}`;

/** @param {string} heading @param {string} note @param {string[]} parts */
export function say(heading, note, parts) {
  find("#result-heading").textContent = heading;
  find("#result-note").textContent = note;
  for (const part of PARTS) find(`#${part}`).hidden = !parts.includes(part);
  progress.removeAttribute("value");
}

/**
 * Follow a job to its end.
 * @param {string} link
 * @param {AbortSignal} signal Aborted when the visitor leaves the panel.
 * @param {() => void} leave
 */
export async function followJob(link, signal, leave) {
  const [id, token] = link.slice(1).split(".");
  /** @returns {Promise<Job>} */
  const load = () => callJson(`/v1/jobs/${id}?token=${token}`, { signal });
  let job = await load().catch((error) => {
    if (error.code !== "not_found") throw error;
    updatePainting(link);
    leave();
    throw new Error("That painting has been deleted, or its link is incomplete.");
  });
  onClick("#cancel", () => call(job.urls.cancel, { method: "POST" }));
  onClick("#delete", async () => {
    if (!(await ask(find("#deleting", HTMLDialogElement)))) return;
    await call(job.urls.get, { method: "DELETE" });
    updatePainting(link);
    leave();
  });

  const left = timeLeft();
  while (["starting", "processing"].includes(job.status)) {
    say("Painting…", `${left(job.progress)} You can close this page and come back by its link.`, ["working", "cancel"]);
    if (job.progress) progress.setAttribute("value", String(job.progress));
    if (job.progress && SKETCHING.includes(job.method)) await showSketch(job, signal);
    await sleep(POLL_MS);
    job = await load();
  }
  if (job.status === "canceled") return say("Canceled", "Nothing was painted.", ["afterwards"]);
  if (job.error) return say("That did not work", job.error.detail, ["afterwards"]);
  await present(job, signal);
}

/** @returns {(progress: number) => string} The time left in words, once the pace is known. */
export function timeLeft() {
  /** @type {{at: number, progress: number} | undefined} */
  let first;
  return (progress) => {
    if (progress) first ??= { at: Date.now(), progress };
    if (!first || progress <= first.progress || Date.now() - first.at < 2000) return "";
    const seconds = (((Date.now() - first.at) / 1000) * (1 - progress)) / (progress - first.progress);
    const about =
      seconds < 55 ? counted(5 * Math.ceil(seconds / 5), "second") : counted(Math.round(seconds / 60), "minute");
    return `About ${about} left.`;
  };
}

/** @param {Job} job @param {AbortSignal} signal */
async function showSketch(job, signal) {
  const sketch = await callBlob(job.urls.sketch, { signal }).catch(() => undefined); // there may be none yet
  if (sketch) await stage.show(stage.painting, sketch, signal);
}

/** @param {Job} job @param {AbortSignal} signal */
async function present(job, signal) {
  const picture = job.output ? await callBlob(job.output, { signal }) : undefined;
  if (picture) {
    if (job.kind === "video") stage.offerViews([]);
    if (picture.type.startsWith("video/")) stage.play(job, picture);
    else await stage.show(stage.painting, picture, signal);
    stage.setCrop(job.crop);
    offerDownloads(job, picture);
  }
  /** @param {Post | null} post */
  function describe(post) {
    const parts = ["afterwards", "delete", ...(picture ? ["finished"] : [])];
    if (job.kind === "picture") parts.push(post ? "published" : "publish");
    const until = new Date(job.expires_at).toLocaleDateString(undefined, { dateStyle: "long" });
    const { print_size: size, dpi } = job.settings;
    const print = size ? `Its print size is ${printInWords(String(size))}, at ${dpi ?? USUAL_DPI} dpi. ` : "";
    const kept = `It is kept until ${until}. Anyone with this page’s link can open or delete it.`;
    if (picture) say("Your painting", print + kept, parts);
    else say("This painting has expired", `It was deleted on ${until}. Paint the photo again to get it back.`, parts);
    const place =
      post?.state === "pending"
        ? ["It will be in the gallery once the site’s operator has approved it."]
        : ["It is ", make("a", { href: `/gallery.html#${post?.id}` }, "on show in the gallery"), "."];
    find("#published p").replaceChildren(...place);
  }
  onClick("#publish", async () => describe(await publish(job)));
  onClick("#withdraw", async () => {
    await call(job.urls.publication, { method: "DELETE" });
    describe(null);
  });
  const publication = await callJson(job.urls.publication, { signal }).catch((error) => {
    if (!["not_publishable", "expired"].includes(error.code)) throw error;
  });
  describe(publication?.post ?? null);
}

/** @param {Job} job @param {Blob} picture The full-size result in its default format, which is here already. */
function offerDownloads(job, picture) {
  const full = Math.max(job.width, job.height);
  const options = [full, ...SMALLER_SIDES.filter((side) => side < full)].map((side) => {
    const sides = [job.width, job.height].map((each) => Math.max(1, Math.round((each * side) / full)));
    return make("option", { value: String(side) }, sides.join(" × "));
  });
  sizeSelect.replaceChildren(...options);
  formatSelect.value = job.format;
  find("#finished .pair").hidden = job.kind !== "picture";
  onClick("#download", async () => {
    const [size, format] = [Number(sizeSelect.value), job.kind === "picture" ? formatSelect.value : job.format];
    const copy =
      size === full && format === job.format
        ? picture
        : await callBlob(`${job.urls.output}&size=${size}&format=${format}`);
    const name =
      paintings()
        .find(({ link }) => link === linkTo(job))
        ?.name.replace(/\.\w+$/, "") ?? "photo";
    const href = URL.createObjectURL(copy);
    make("a", { href, download: `${name} painted.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

/** Show what would become public, and publish if the visitor agrees. @param {Job} job @returns {Promise<Post | null>} */
async function publish(job) {
  /** @type {{draft: Shown | null, post: Post | null}} */
  const { draft, post } = await callJson(job.urls.publication);
  if (!draft) return post;
  const settings = settingsOf(draft, await catalogue()).map((row) => row.join(": "));
  find("#publishing img", HTMLImageElement).src = stage.painting.src;
  find("#public-facts").textContent =
    `Everyone will see this picture at ${draft.width} × ${draft.height}, its title, that it is after ` +
    `${credit(draft.styles)}, and its settings (${settings.join(", ")}). Your photo stays private.`;
  if (!(await ask(find("#publishing", HTMLDialogElement)))) return null;
  return callJson(job.urls.publication, { method: "PUT", json: { title: find("#title", HTMLInputElement).value } });
}

/** A second click is ignored until the first is done. @param {string} selector @param {() => Promise<unknown>} action */
function onClick(selector, action) {
  const button = find(selector);
  button.onclick = async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await attempt(action);
    button.ariaDisabled = null;
  };
}
