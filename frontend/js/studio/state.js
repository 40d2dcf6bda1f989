/** Everything that the visitor has chosen in the studio. It is stored as it changes, and the page is drawn from it. */
/** @import { JobRequest } from "../jobs.js" */
/** @import { Values } from "../types.js" */
/** @import { Photo } from "./photos.js" */

import { clearDrafts, loadDraft, saveDraft } from "./drafts.js";

/**
 * @typedef {{name: string, title: string, file: Blob, picture: Blob, learned?: boolean}} OwnPainting
 * @typedef {{width: number, height: number, owners: Uint8Array, list: {label: string, style: string | null}[],
 *   selected: number}} Regions Each pixel's owner is an index into `list`. A style of null keeps the photo.
 * @typedef {object} State
 * @property {Photo} [photo]
 * @property {OwnPainting[]} own
 * @property {{name: string, weight: number}[]} styles More than one is a blend, of which the picker changes the last.
 * @property {Regions} [regions] They take the place of `styles`.
 * @property {string} [method]
 * @property {Values} settings Only those that the visitor has set.
 * @property {{name: string, automatic: boolean}} [videoSize]
 * @property {JobRequest} [sending] The request for a painting, until the server has answered it.
 * @property {string} [lastJob] The key of the last job that was made from this photo.
 * @property {JobRequest & {painting: string, name: string}} [learning]
 */

/** @returns {State} */
const initial = () => ({ own: [], styles: [], settings: {} });

/** Change it only with `update`. */
export const state = { ...initial(), ...(await loadDraft()) };

const changes = new EventTarget();

/** @param {() => void} listener */
export const onChange = (listener) => changes.addEventListener("change", listener);

/**
 * @param {Partial<State>} changed
 * @param {boolean} silently For a change that needs nothing drawn again.
 */
export function update(changed, silently = false) {
  Object.assign(state, changed);
  const saving = saveDraft(state, Object.keys(changed));
  if (!silently) changes.dispatchEvent(new Event("change"));
  return saving;
}

export async function startOver() {
  for (const name of Object.keys(state)) Reflect.deleteProperty(state, name);
  Object.assign(state, initial());
  await clearDrafts();
}
