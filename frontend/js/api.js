/** Calls to /v1, with failures put into words for people. */
/** @import { Catalogue } from "./types.js" */

import { sleep } from "./dom.js";
import { clearNotice, tell } from "./notice.js";

const PATIENT_TRIES = 5;
const FORM_OVERHEAD = 20_000;

/** @type {Record<string, string>} What to say where the API's own words are for programmers. */
const WORDS = {
  offline: "We cannot reach the server. Check your connection: nothing you chose is lost.",
  unknown: "The server had a problem. Nothing you chose is lost.",
  database_waking: "Our server is waking up, which can take half a minute.",
  rate_limited: "That is a lot of previews. Give it a minute: nothing you chose is lost.",
};

export class Refusal extends Error {
  /** @param {string} code @param {number} status @param {string} [detail] */
  constructor(code, status, detail) {
    super(WORDS[code] ?? detail);
    this.code = code;
    this.passing = code in WORDS || status >= 500;
  }
}

/**
 * @typedef {Omit<RequestInit, "headers"> & {json?: unknown, headers?: Record<string, string>, quiet?: boolean}} Options
 * A `quiet` call does not wait for a sleeping database.
 */

/** @param {string} url @param {Options} options @returns {Promise<Response>} */
export async function call(url, { json, quiet, ...options } = {}) {
  if (json) {
    const headers = { ...options.headers, "Content-Type": "application/json" };
    options = { method: "POST", ...options, headers, body: JSON.stringify(json) };
  }
  if (options.body && /^\/v1\/(jobs|account\/styles)/.test(url)) {
    // Trying again must not make a second job.
    const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
    options = { ...options, headers: { "Idempotency-Key": key, ...options.headers } };
  }
  for (let tries = 1; ; tries++) {
    const reply = await fetch(url, options).catch(offline);
    if (tries > 1) clearNotice();
    if (reply.ok) return reply;
    const problem = await reply.json().catch(() => ({}));
    const refusal = new Refusal(problem.code ?? "unknown", reply.status, problem.detail);
    if (refusal.code !== "database_waking" || quiet || tries === PATIENT_TRIES) throw refusal;
    tell(`${refusal.message} We will keep trying.`);
    await sleep(1000 * Number(reply.headers.get("Retry-After")));
  }
}

/** @param {string} url @param {Options} [options] */
export const callJson = async (url, options) => (await call(url, options)).json().catch(offline);

/** @param {Response} reply @returns {Promise<Blob>} */
export const readBlob = (reply) => reply.blob().catch(offline);

/** @param {string} url @param {Options} [options] */
export const callBlob = async (url, options) => readBlob(await call(url, options));

/** @type {Catalogue | undefined} */
let known;

/** @returns {Promise<Catalogue>} */
export const catalogue = async () => known ?? (known = await callJson("/v1/methods"));

/**
 * Put a photo into a form and send it. One that would make the request too large goes by way of an upload.
 * @template T
 * @param {Blob} photo
 * @param {FormData} form
 * @param {(options: Options) => Promise<T>} send
 */
export async function withPhoto(photo, form, send) {
  const size = [photo, ...form.values()].reduce((sum, part) => sum + (part instanceof Blob ? part.size : 0), 0);
  const fits = size + FORM_OVERHEAD < (await catalogue()).limits.max_request_bytes;
  const id = fits ? null : await upload(photo);
  form.set("photo", id ?? photo);
  try {
    return await send({ method: "POST", body: form });
  } finally {
    if (id) call(`/v1/uploads/${id}`, { method: "DELETE" }).catch(() => {}); // failing that, it expires
  }
}

/** @param {Blob} file @returns {Promise<string>} */
async function upload(file) {
  const { id, url, fields } = await callJson("/v1/uploads", { json: { size: file.size } });
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...fields, file })) body.set(name, value);
  await call(url, { method: "POST", body });
  return id;
}

/** @param {Error} error @returns {never} */
function offline(error) {
  throw error.name === "AbortError" ? error : new Refusal("offline", 0);
}
