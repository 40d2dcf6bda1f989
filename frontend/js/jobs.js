/** Sending, following and remembering jobs. A job is remembered before it is sent, so that none can be lost. */
/** @import { Fields } from "./api.js" */
/** @import { Job } from "./types.js" */

import { apiKey, call, callJson, ignoring, pause, persistently, sendForm } from "./api.js";
import { duration } from "./words.js";
import { refreshBalance } from "./session.js";
import { randomId, stored } from "./storage.js";

const MAX_REMEMBERED = 100;
const POLL_SECONDS = 0.6;
const RECORDING_MS = 150_000; // after this, a request that has made no job never will

/**
 * @typedef {{key?: string, link?: string, name: string, made: number, style?: string, thumbnail?: string,
 *   post?: string, asVisitor?: boolean, canceled?: number, learning?: boolean}} Entry
 * `key` is the job's Idempotency-Key, and `link` is known once the server has answered.
 * @typedef {{key: string, url: string, method: string, fields: Fields}} JobRequest
 */

export const remembered = stored("paintings", /** @type {Entry[]} */ ([]));

/** @param {Job} job */
export const linkTo = (job) => `#${job.id}.${job.token ?? ""}`;

/** Return the API's address for a job, or for a part of it. @param {string} link */
export function urlOf(link, part = "") {
  const [id, token] = link.slice(1).split(".");
  return `/v1/jobs/${id}${part}?token=${token}`;
}

/** @param {string} id A key or a link. */
export const entryOf = (id) => remembered.get().find(({ key, link }) => id === key || id === link);

/** @param {string} id @param {Partial<Entry> | null} changes With null, the job is forgotten. */
export function updateEntry(id, changes) {
  const updated = (/** @type {Entry} */ entry) => (changes ? { ...entry, ...changes } : []);
  remembered.set(remembered.get().flatMap((entry) => ([entry.key, entry.link].includes(id) ? updated(entry) : entry)));
}

/** Remember a job that is about to be sent, and return its key. @param {Omit<Entry, "made">} entry */
export function remember(entry) {
  const key = `secret_${randomId()}`;
  const others = remembered.get().slice(0, MAX_REMEMBERED - 1);
  remembered.set([{ ...entry, key, made: Date.now(), asVisitor: !apiKey.get() }, ...others]);
  return key;
}

/** Return the job that a key made, if it made one. @param {string} key @returns {Promise<Job | undefined>} */
async function lookUp(key) {
  const options = { headers: { "Idempotency-Key": key }, ...(entryOf(key)?.asVisitor && { key: "" }) };
  return callJson("/v1/jobs/lookup", options).catch(ignoring("not_found"));
}

const started = new Set();

/**
 * Return the link of the job that has this key, and send its request unless that has arrived before.
 * @param {string} key
 * @param {JobRequest | undefined} request Undefined if this tab does not have it.
 * @param {{signal: AbortSignal, onSent?: (share: number) => void}} options
 */
export async function submit(key, request, { signal, onSent }) {
  const isNew = Date.now() - (entryOf(key)?.made ?? 0) < performance.now() && !started.has(key);
  started.add(key);

  /** @param {boolean} isRetry @returns {Promise<Job>} */
  async function send(isRetry) {
    const found = isRetry || !isNew || !request ? await lookUp(key) : undefined;
    if (found) return found;
    if (!request) throw new Error("That request never reached the server, so nothing was painted or charged.");
    const headers = { "Idempotency-Key": key };
    const options = { method: request.method, headers, signal, onSent, ...(entryOf(key)?.asVisitor && { key: "" }) };
    return (await sendForm(request.url, request.fields, options)).json();
  }

  try {
    const link = linkTo(await persistently(send, signal));
    updateEntry(key, { link });
    return link;
  } catch (error) {
    // After a refusal there is no job. After a fault of the server's, or in another tab, there may yet be one.
    if (!signal.aborted && request) abandon(key);
    throw error;
  } finally {
    refreshBalance();
  }
}

/** Give up a job whose reply has not come. If it turns out to exist, it is deleted. @param {string} key */
export function abandon(key) {
  updateEntry(key, { canceled: Date.now() });
  deleteAbandoned();
}

/** @type {Promise<void> | undefined} */
let deleting;

export function deleteAbandoned() {
  const abandoned = () => remembered.get().filter((entry) => entry.canceled);

  async function untilNoneIsLeft() {
    for (let seconds = 1; abandoned().length; seconds *= 2) {
      await pause(seconds);
      for (const { key = "", canceled = 0 } of abandoned()) {
        const job = await lookUp(key);
        if (job) await call(urlOf(linkTo(job)), { method: "DELETE" });
        if (job || Date.now() > canceled + RECORDING_MS) updateEntry(key, null);
      }
    }
  }

  // After a failure, the next page that is opened goes on with it.
  deleting ??= untilNoneIsLeft()
    .catch(() => {})
    .finally(() => (deleting = undefined));
}

/**
 * Follow a job to its end, through any loss of the connection.
 * @param {string} link
 * @param {AbortSignal} signal
 * @param {(job: Job, status: string) => unknown} onUnfinished Is given the job, and its state in words.
 */
export async function follow(link, signal, onUnfinished) {
  const timeLeft = timeLeftEstimator();
  for (;;) {
    /** @type {Job} */
    const job = await persistently(() => callJson(urlOf(link), { signal }), signal);
    if (job.finished_at) {
      if (job.status !== "succeeded") updateEntry(link, null);
      refreshBalance();
      return job;
    }
    await onUnfinished(job, job.status === "starting" ? "It is waiting for its turn." : timeLeft(job.progress));
    await pause(POLL_SECONDS, signal);
  }
}

/** @returns {(progress: number) => string} The time left in words, once the pace is known. */
function timeLeftEstimator() {
  /** @type {{at: number, progress: number} | undefined} */
  let first;
  return (progress) => {
    if (progress) first ??= { at: Date.now(), progress };
    if (!first || progress <= first.progress || Date.now() - first.at < 2000) return "";
    return `About ${duration((((Date.now() - first.at) / 1000) * (1 - progress)) / (progress - first.progress))} left.`;
  };
}
