/** The live preview. While a slider moves it follows at a gentle pace; on release it catches up at once. */
/** @import { Method, Values } from "../types.js" */

import { call, catalogue, readBlob } from "../api.js";
import { sleep } from "../dom.js";
import { attempt, clearNotice } from "../notice.js";
import { order } from "./order.js";
import { method, previewValues } from "./settings.js";
import * as stage from "./stage.js";

const SIDE = 1024;
const DRAG_PACE_MS = 300;
const RIVALS = ["deepconvart1", "deepconvart2"];

let latest = new AbortController();
let dragging = false;
let moved = false;

/** Replies to earlier requests are dropped. @param {Blob} proxy */
export function preview(proxy) {
  return attempt(async () => {
    const signal = stopPreview();
    stage.setBusy(true);
    try {
      const pair = stage.view() === "methods" ? await rivals() : [];
      const shown = pair.length ? [stage.rival, stage.painting] : [stage.painting];
      await Promise.all(shown.map((image, index) => paintInto(image, pair[index] ?? method(), proxy, signal)));
      if (pair.length) stage.captionPair(pair[0].title, pair[1].title);
      if (!signal.aborted) clearNotice();
    } finally {
      if (!signal.aborted) stage.setBusy(false);
    }
  });
}

/** @param {Blob} proxy */
export async function previewWhileDragging(proxy) {
  moved = true;
  if (dragging) return;
  dragging = true;
  await sleep(DRAG_PACE_MS / 3); // a click or a key is followed at once by its release
  while (moved) await Promise.all([preview(proxy), sleep(DRAG_PACE_MS)]);
  dragging = false;
}

export function stopPreview() {
  moved = false;
  latest.abort();
  stage.setBusy(false);
  return (latest = new AbortController()).signal;
}

async function rivals() {
  const { methods } = await catalogue();
  return RIVALS.flatMap((rival) => methods.filter(({ name }) => name === rival));
}

/** @param {HTMLImageElement} image @param {Method} by @param {Blob} proxy @param {AbortSignal} signal */
async function paintInto(image, by, proxy, signal) {
  const settings = previewValues(by);
  const previews = by.tiers.some((tier) => tier.previews);
  if (!previews && !settings.print_size) return stage.show(image, proxy, signal);
  const body = previews
    ? order(by, { ...settings, ...(!settings.print_size && { output_size: SIDE }) })
    : await unpainted(settings);
  body.set("photo", proxy);
  const reply = await call("/v1/previews", { method: "POST", body, signal });
  await stage.show(image, await readBlob(reply), signal);
  if (!signal.aborted) stage.setCrop(reply.headers.get("X-Crop")?.split(",").map(Number));
}

/** An order for the photo as a print would crop it. @param {Values} settings */
async function unpainted({ print_size, dpi }) {
  const { methods, default: usual } = await catalogue();
  const by = methods.find(({ name }) => name === usual) ?? methods[0];
  return order(by, { print_size, ...(dpi && { dpi }), style_weight: 0 });
}
