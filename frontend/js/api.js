/** Calls to /v1, with the signed-in key, and with failures put into words for people. */
/** @import { Catalogue } from "./types.js" */

import { clear, tell } from "./notice.js";
import { stored } from "./storage.js";

const FORM_OVERHEAD = 20_000;
const MAX_PAUSE_SECONDS = 5;

/** @type {Record<string, string>} The failures that pass by themselves. */
const PASSING = {
  offline: "We cannot reach the server. Check your connection: nothing you chose is lost.",
  unknown: "The server had a problem. Nothing you chose is lost.",
  busy: "The server is busy.",
  database_waking: "Our server is waking up, which can take half a minute.",
  rate_limited: "That is a lot of requests. Give it a minute: nothing you chose is lost.",
};

/** The key that is signed in on every page, or "". */
export const apiKey = stored("key", "");

export class ApiError extends Error {
  /** @param {string} code @param {string} [detail] @param {Response} [reply] */
  constructor(code, detail, reply) {
    super(PASSING[code] ?? detail);
    this.code = code;
    this.passing = code in PASSING || (reply?.status ?? 0) >= 500;
    this.retryAfter = Number(reply?.headers.get("Retry-After"));
  }
}

/**
 * Return a handler for `catch` that turns the errors with these codes into `undefined`.
 * @param {string[]} codes
 */
export const ignoring =
  (...codes) =>
  (/** @type {unknown} */ error) => {
    if (!(error instanceof ApiError && codes.includes(error.code))) throw error;
  };

/**
 * @typedef {{method?: string, body?: FormData | string, json?: unknown, headers?: Record<string, string>,
 *   signal?: AbortSignal, key?: string, onSent?: (share: number) => void}} Options
 * `key` replaces the signed-in one, and "" sends none. `onSent` is told how much of the body has been sent.
 */

/** @param {string} url @param {Options} given @returns {Promise<Response>} */
export async function call(url, given = {}) {
  const { json, key = apiKey.get(), ...options } = given;
  const { origin, pathname } = new URL(url, location.href);
  const headers = { ...options.headers };
  if (key && origin === location.origin && /^\/v1\/(?!files)/.test(pathname)) {
    headers.Authorization = `Bearer ${encodeURIComponent(key)}`;
  }
  if (json) [headers["Content-Type"], options.body] = ["application/json", JSON.stringify(json)];
  const request = { method: options.body ? "POST" : "GET", ...options, headers };
  const reply = await (options.onSent ? fetchWithProgress : fetch)(url, request).catch(offline);
  if (reply.ok) return reply;
  const { code = "unknown", detail } = await reply.json().catch(() => ({}));
  if (code === "invalid_key" && given.key === undefined) {
    if (key === apiKey.get()) apiKey.set("");
    tell("session", "Your key has been revoked, so you are signed out.");
    return call(url, given).catch((error) => {
      throw error.code === "key_required" ? new DOMException("Signed out", "AbortError") : error;
    });
  }
  throw new ApiError(code, detail, reply);
}

/** @param {string} url @param {Options} [options] */
export const callJson = async (url, options) => (await call(url, options)).json().catch(offline);

/** @param {Response} reply @returns {Promise<Blob>} */
export const readBlob = (reply) => reply.blob().catch(offline);

/** @param {string} url @param {Options} [options] */
export const callBlob = async (url, options) => readBlob(await call(url, options));

let retrying = 0;

/**
 * Repeat an action for as long as it fails for a reason that passes, such as being offline.
 * @template T
 * @param {(isRetry: boolean) => Promise<T>} action It must be safe to repeat.
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
export async function persistently(action, signal) {
  let failures = 0;
  try {
    for (;;) {
      try {
        return await action(failures > 0);
      } catch (error) {
        if (!(error instanceof ApiError && error.code in PASSING)) throw error;
        if (!failures++) {
          retrying++;
          tell("connection", `${error.message} We will keep trying.`);
        }
        await pause(Math.min(error.retryAfter || failures, error.retryAfter ? 60 : MAX_PAUSE_SECONDS), signal);
      }
    }
  } finally {
    if (failures && !--retrying) clear("connection");
  }
}

/** Wait this long, or until the connection is back. @param {number} seconds @param {AbortSignal} [signal] */
export async function pause(seconds, signal) {
  const waiting = new AbortController();
  await new Promise((resolve) => {
    setTimeout(resolve, 1000 * seconds);
    addEventListener("online", resolve, waiting);
    signal?.addEventListener("abort", resolve, waiting);
  });
  waiting.abort();
  signal?.throwIfAborted();
}

/** @type {Promise<Catalogue> | undefined} */
let known;

/** @returns {Promise<Catalogue>} */
export const catalogue = () => (known ??= persistently(() => callJson("/v1/methods", { key: "" })));

/** @typedef {[string, string | Blob][]} Fields */

/** @param {Fields} fields */
export function formOf(fields) {
  const form = new FormData();
  for (const [name, value] of fields) form.append(name, value);
  return form;
}

/**
 * Send a form. While it is too large for one request, its largest file goes by way of an upload.
 * @param {string} url
 * @param {Fields} fields
 * @param {Options} options
 */
export async function sendForm(url, fields, options = {}) {
  const size = (/** @type {Fields[0]} */ [, value]) => (value instanceof Blob ? value.size : 0);
  const { limits } = await catalogue();
  const [sent, uploads] = [[...fields], /** @type {string[]} */ ([])];
  try {
    while (sent.reduce((sum, field) => sum + size(field), FORM_OVERHEAD) > limits.max_request_bytes) {
      const largest = sent.reduce((first, second) => (size(second) > size(first) ? second : first));
      if (!size(largest)) break;
      const { signal, key, onSent } = options;
      const upload = await callJson("/v1/uploads", { json: { size: size(largest) }, signal, key });
      uploads.push(upload.id);
      const body = formOf([...Object.entries(upload.fields), ["file", largest[1]]]);
      await call(upload.url, { body, signal, onSent });
      sent[sent.indexOf(largest)] = [largest[0], upload.id];
    }
    return await call(url, { ...options, body: formOf(sent), ...(uploads.length && { onSent: undefined }) });
  } finally {
    // If this fails, the upload expires.
    for (const id of uploads) call(`/v1/uploads/${id}`, { method: "DELETE", key: options.key }).catch(() => {});
  }
}

/** `fetch` cannot report an upload's progress. @param {string} url @param {Options} options */
function fetchWithProgress(url, { method = "POST", headers = {}, body, signal, onSent }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
    request.open(method, url);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onSent?.(loaded / total);
    request.onload = () => {
      const headers = request.getAllResponseHeaders().matchAll(/^(.+?): (.*)$/gm);
      const options = { status: request.status, headers: Object.fromEntries([...headers].map((x) => x.slice(1))) };
      resolve(new Response(request.response?.size ? request.response : null, options));
    };
    request.onerror = () => reject(new TypeError());
    signal?.addEventListener("abort", () => (request.abort(), reject(signal.reason)));
    request.send(body);
  });
}

/** @param {Error} error @returns {never} */
function offline(error) {
  throw error.name === "AbortError" ? error : new ApiError("offline");
}
