/**
 * The studio's state in IndexedDB. Each tab has its own draft, and a new tab starts from the latest one.
 * A draft has a record for each field, so that moving a slider does not write the photo again.
 */
/** @import { State } from "./state.js" */

import { randomId, stored } from "../storage.js";

const MAX_DRAFTS = 6;

const tab = stored("draft", "", "sessionStorage");
/** The latest comes first. */
const drafts = stored("drafts", /** @type {string[]} */ ([]));

/** @param {string} id */
const recordsOf = (id) => IDBKeyRange.bound([id], [id, []]);

/** @type {Promise<IDBDatabase>} */
const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("studio");
  opening.onupgradeneeded = () => opening.result.createObjectStore("kept");
  [opening.onsuccess, opening.onerror] = [() => resolve(opening.result), reject];
});

/**
 * Where storage is blocked or full this yields nothing, and the state lasts as long as the page.
 * @param {(store: IDBObjectStore) => IDBRequest} action
 */
async function transact(action) {
  try {
    const transaction = (await database).transaction("kept", "readwrite");
    const request = action(transaction.objectStore("kept"));
    transaction.commit(); // at once, in case the page is about to be left
    await new Promise((resolve, reject) => ([transaction.oncomplete, transaction.onabort] = [resolve, reject]));
    return request.result;
  } catch {
    return undefined;
  }
}

/** @returns {Promise<Partial<State>>} */
export async function loadDraft() {
  transact((store) => store.delete("photo")); // where release 0.1.0 kept it
  const id = tab.get() || drafts.get()[0];
  const fields = (id && (await transact((store) => store.getAll(recordsOf(id))))) || [];
  return Object.fromEntries(await mapLeaves(fields, unpack));
}

/** @param {State} state @param {string[]} changed The names of the fields to write, if the draft has the others. */
export async function saveDraft(state, changed) {
  if (!tab.get()) tab.set(randomId());
  const id = tab.get();
  const fields = Object.entries(state).filter(([name]) => changed.includes(name) || !drafts.get().includes(id));
  const latest = [...new Set([id, ...drafts.get()])];
  drafts.set(latest.slice(0, MAX_DRAFTS));
  // Each in its own transaction, so that a photo which does not fit takes nothing else with it.
  await Promise.all([
    ...fields.map((field) => saveField(id, field)),
    ...latest.slice(MAX_DRAFTS).map((old) => transact((store) => store.delete(recordsOf(old)))),
  ]);
}

/** @param {string} id @param {[string, unknown]} field */
async function saveField(id, field) {
  const put = (/** @type {unknown} */ value) => transact((store) => store.put(value, [id, field[0]]));
  // In a private window, WebKit stores bytes but not files.
  if (!(await put(field))) await put(await mapLeaves(field, pack));
}

/** @param {any} value */
const pack = async (value) =>
  value instanceof Blob
    ? { bytes: await value.arrayBuffer(), type: value.type, name: Reflect.get(value, "name") }
    : null;

/** @param {any} value */
const unpack = (value) => value?.bytes instanceof ArrayBuffer && new File([value.bytes], value.name ?? "", value);

/**
 * Copy nested arrays and plain objects, with each value replaced for which `convert` gives another.
 * @param {any} value
 * @param {(value: unknown) => unknown} convert
 * @returns {Promise<any>}
 */
async function mapLeaves(value, convert) {
  const converted = await convert(value);
  if (converted) return converted;
  if (Array.isArray(value)) return Promise.all(value.map((each) => mapLeaves(each, convert)));
  return value?.constructor === Object ? Object.fromEntries(await mapLeaves(Object.entries(value), convert)) : value;
}

export async function clearDrafts() {
  drafts.set([]);
  await transact((store) => store.clear());
}
