/** The live preview. While a slider moves it follows at a gentle pace; on release it catches up at once. */
/** @import { Method, Values } from "../types.js" */

import { call, formOf, pause, persistently, readBlob } from "../api.js";
import { attempt } from "../notice.js";
import { defaultMethod, findMethod, method, settingsFor } from "./methods.js";
import { paintingFields } from "./request.js";
import { firstProblem } from "./settings.js";
import * as stage from "./stage.js";
import { state } from "./state.js";

// The strokes are laid at the smaller side, so where the picture is shown no larger, enlarging it would only take time.
const [CANVAS_SIDE, SIDE] = [768, 1024];
const DRAG_PACE_SECONDS = 0.3;
const RIVALS = ["deepconvart1", "deepconvart2"];
const OUT_OF_DATE = "Out of date: this is not what you have chosen";

let latest = new AbortController();
let dragging = false;
let moved = false;

/** Replies to earlier requests are dropped. */
export function preview() {
  return attempt("preview", async () => {
    const signal = stopPreview();
    if (firstProblem()) return stage.setCaveat(OUT_OF_DATE);
    const pair = stage.view() === "methods" ? RIVALS.flatMap((name) => findMethod(name) ?? []) : [];
    const images = pair.length ? [stage.rival, stage.painting] : [stage.painting];
    const paintAll = () =>
      Promise.all(images.map((image, index) => paintInto(image, pair[index] ?? method(), signal))).catch((error) => {
        if (!signal.aborted) stage.setCaveat(OUT_OF_DATE);
        throw error;
      });
    stage.setBusy(true);
    try {
      await persistently(paintAll, signal);
      signal.throwIfAborted();
      if (pair.length) stage.captionPair(pair[0].title, pair[1].title);
      stage.setCaveat(pair.length || hasPreviews(method()) ? "" : `${method().title} has no preview: paint to see it`);
    } finally {
      if (!signal.aborted) stage.setBusy(false);
    }
  });
}

export async function previewWhileDragging() {
  moved = true;
  if (dragging) return;
  dragging = true;
  await pause(DRAG_PACE_SECONDS / 3); // a click or a key is followed at once by its release
  while (moved) await Promise.all([preview(), pause(DRAG_PACE_SECONDS)]);
  dragging = false;
}

export function stopPreview() {
  moved = false;
  latest.abort();
  stage.setBusy(false);
  return (latest = new AbortController()).signal;
}

/** @param {Method} by */
const hasPreviews = (by) => by.tiers.some((tier) => tier.previews);

/** @type {WeakMap<HTMLImageElement, {request: unknown[], src: string}>} What each image was last painted from. */
const shown = new WeakMap();

/** @param {HTMLImageElement} image @param {Method} by @param {AbortSignal} signal */
async function paintInto(image, by, signal) {
  const { photo, regions } = state;
  if (!photo) return;
  const fields = await previewFields(by);
  // Selecting a region, for one, changes the state but not the picture.
  /** @type {unknown[]} */
  const masks = [regions?.owners, regions?.list.map(({ style }) => style).join()];
  const request = [photo, ...fields.flatMap(([name, value]) => (name === "mask" ? masks : [name, value]))];
  const before = shown.get(image);
  const isSame = before?.request.length === request.length && before.request.every((x, index) => x === request[index]);
  if (isSame && before.src === image.src) return;
  const reply = await call("/v1/previews", { body: formOf([["photo", photo.proxy], ...fields]), signal });
  await stage.show(image, await readBlob(reply), signal);
  if (signal.aborted) return;
  stage.setCrop(reply.headers.get("X-Crop")?.split(",").map(Number));
  shown.set(image, { request, src: image.src });
}

/** A method without previews shows the photo, as a print would crop it. @param {Method} by */
function previewFields(by) {
  const heavy = by.tiers.filter((tier) => !tier.previews).flatMap((tier) => Object.keys(tier.when));
  const wanted = (/** @type {string} */ name) =>
    hasPreviews(by) ? !heavy.includes(name) : ["print_size", "dpi"].includes(name);
  /** @type {Values} */
  const settings = Object.fromEntries(Object.entries(settingsFor(by)).filter(([name]) => wanted(name)));
  if (!settings.print_size) settings.output_size = stage.shownSide() > CANVAS_SIDE ? SIDE : CANVAS_SIDE;
  return hasPreviews(by)
    ? paintingFields(by, settings)
    : paintingFields(defaultMethod(), { ...settings, style_weight: 0 });
}
