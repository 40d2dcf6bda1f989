/** The list of the visitor's paintings: those that this browser made, and the signed-in account's. */
/** @import { Job } from "./types.js" */

import "./layout.js";
import { apiKey, callBlob, callJson, persistently } from "./api.js";
import { find } from "./dom.js";
import { entryOf, linkTo, remembered, updateEntry, urlOf } from "./jobs.js";
import { attempt, onClick } from "./notice.js";
import { isSignedIn } from "./session.js";
import { hang } from "./wall.js";
import { dated, listed } from "./words.js";

const PLACEHOLDER = "/pictures/icon.svg";
const THUMBNAIL_SIDE = 320;

/** @type {Job[]} */
let accountJobs = [];
/** @type {Map<string, string>} */
const thumbnails = new Map();

function show() {
  const own = remembered.get().filter((entry) => !entry.canceled && !entry.learning);
  const others = accountJobs
    .filter((job) => job.kind !== "style" && !job.error && job.status !== "canceled" && !entryOf(linkTo(job)))
    .map((job) => ({
      link: linkTo(job),
      key: "",
      name: job.kind === "video" ? "A video" : "A painting",
      style: listed(job.styles.map(({ name }) => name ?? "your own painting")),
      made: Date.parse(job.created_at),
      thumbnail: thumbnails.get(job.id),
    }));
  const items = [...own, ...others]
    .toSorted((first, second) => second.made - first.made)
    .map(({ link, key, name, style, made, thumbnail }) => {
      const caption = [style, dated(made)].filter(Boolean).join("\n");
      return hang(`/${link ?? `#sending.${key}`}`, thumbnail ?? PLACEHOLDER, name, caption, 4 / 3);
    });
  find("#paintings").replaceChildren(...items);
  find("#empty").hidden = items.length > 0;
}

/** @param {string} [cursor] */
async function loadAccountJobs(cursor) {
  const query = cursor ? `?cursor=${cursor}` : "";
  /** @type {{items: Job[], next: string | null}} */
  const { items, next } = isSignedIn() ? await persistently(() => callJson(`/v1/jobs${query}`)) : { items: [] };
  accountJobs = [...(cursor ? accountJobs : []), ...items];
  for (const job of items) if (job.status === "canceled" && entryOf(linkTo(job))) updateEntry(linkTo(job), null);
  onClick(find("#older"), () => loadAccountJobs(next ?? undefined)).hidden = !next;
  show();
  for (const job of items.filter((job) => job.kind === "picture" && job.output && !entryOf(linkTo(job)))) {
    const size = Math.min(THUMBNAIL_SIDE, Math.max(job.width, job.height));
    const picture = await callBlob(`${urlOf(linkTo(job), "/output")}&size=${size}`).catch(() => {});
    if (!picture) continue;
    thumbnails.set(job.id, URL.createObjectURL(picture));
    const image = document.querySelector(`a[href$="${linkTo(job)}"] img`);
    image?.setAttribute("src", thumbnails.get(job.id) ?? "");
  }
}

remembered.onChange(show);
apiKey.onChange(() => attempt("list", loadAccountJobs));
show();
await attempt("list", loadAccountJobs);
