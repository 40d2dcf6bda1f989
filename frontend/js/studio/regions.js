/** Giving parts of the photo a style of their own, or none: the subject, its background, a tapped region or a stroke. */
/** @import { Choice } from "./palette.js" */

import { callJson } from "../api.js";
import { find } from "../dom.js";
import { attempt, tell } from "../notice.js";
import { choose, chosen, stopBlending } from "./palette.js";
import * as stage from "./stage.js";

const MOST_STYLES = 4;
const REGIONS = 7;
const BRUSH = 0.05; // its radius, as a share of the long side
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const canvas = find("#regions", HTMLCanvasElement);
const tint = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const keepPhoto = find("#keep-photo", HTMLInputElement);

/** @type {Uint8ClampedArray[]} The found regions, as RGBA. */
let found = [];
/** @type {Uint8ClampedArray} The people and animals, as RGBA. */
let subject = new Uint8ClampedArray();
/** Each pixel's index into `styles`, where the first is for all that is left untouched, and null is the photo. */
let owners = new Uint8Array();
/** @type {(Choice | null)[]} */
let styles = [];
/** @type {Map<number, Blob>} */
let masks = new Map();
/** @type {Blob | undefined} */
let divided;
let editing = false;
let cursor = { x: 0, y: 0 };

export const hasRegions = () => owners.some(Boolean);

export function clearRegions() {
  owners.fill(0);
  styles.length = Math.min(styles.length, 1);
  masks = new Map();
}

/** Follow the view. While regions are edited, the picker chooses the brush. @param {Blob} proxy */
export async function syncRegions(proxy) {
  const wanted = stage.view() === "regions";
  if (editing && !wanted && styles[0] && hasRegions()) choose(styles[0].name);
  if (!editing) styles[0] = chosen();
  editing = wanted;
  find("#region-tools").hidden = !editing;
  find("#blending").hidden = editing || hasRegions();
  if (!editing || divided === proxy) return;
  stopBlending();
  await divide(proxy);
  divided = proxy;
}

/** The styles in use, with their masks. @returns {[Choice, Blob][] | undefined} */
export function regionStyles() {
  if (!hasRegions()) return undefined;
  return [...masks].map(([index, mask]) => [/** @type {Choice} */ (styles[index]), mask]);
}

/** The style of all that has no region. */
export const baseStyle = () => (editing && styles[0]) || chosen();

/** @param {Blob} proxy */
async function divide(proxy) {
  const [forSubject, forRegions] = [new FormData(), new FormData()];
  for (const body of [forSubject, forRegions]) body.set("photo", proxy);
  forRegions.set("count", String(REGIONS));
  /** @type {[string, string[]]} */
  const urls = await Promise.all([
    callJson("/v1/previews/subject", { method: "POST", body: forSubject }),
    callJson("/v1/previews/regions", { method: "POST", body: forRegions }),
  ]);
  const images = urls.flat().map((src) => Object.assign(new Image(), { src }));
  await Promise.all(images.map((image) => image.decode()));
  const { width, height } = Object.assign(canvas, { width: images[1].width, height: images[1].height });
  [subject, ...found] = images.map((image) => {
    tint.drawImage(image, 0, 0, width, height);
    return tint.getImageData(0, 0, width, height).data;
  });
  find("#subject-tools").hidden = !subject.some((level, index) => index % 4 === 0 && level > 127);
  tint.clearRect(0, 0, width, height);
  owners = new Uint8Array(width * height);
  cursor = { x: width >> 1, y: height >> 1 };
}

const brushing = () => find("#region-tools :checked", HTMLInputElement).value === "brush";

/** The pixels that a touch at the cursor would change. @returns {(pixel: number) => boolean} */
function touched() {
  const { width, height } = canvas;
  const radius = BRUSH * Math.max(width, height);
  if (brushing()) return (pixel) => Math.hypot((pixel % width) - cursor.x, pixel / width - cursor.y) < radius;
  // The background comes before its own regions, so the last match is the smallest.
  const region = found.findLast((data) => data[4 * (cursor.y * width + cursor.x)] > 127);
  return (pixel) => (region?.[4 * pixel] ?? 0) > 127;
}

/** @param {(pixel: number) => boolean} inside */
function stencil(inside) {
  const image = new ImageData(canvas.width, canvas.height);
  new Uint32Array(image.data.buffer).forEach((_, pixel, all) => (all[pixel] = inside(pixel) ? 0xffffffff : 0));
  return image;
}

/** Give the chosen style to some pixels. */
function touch(inside = touched()) {
  const brush = keepPhoto.checked ? null : chosen();
  if (!styles.includes(brush)) {
    if (brush && styles.filter((style, index) => style && owners.includes(index)).length >= MOST_STYLES) {
      return tell(`A picture can have ${MOST_STYLES} styles. Paint over one of them, or start again.`);
    }
    styles.push(brush);
  }
  const owner = styles.indexOf(brush);
  owners.forEach((_, pixel) => inside(pixel) && (owners[pixel] = owner));
  tint.putImageData(
    stencil((pixel) => owners[pixel] === owner),
    0,
    0,
  );
}

async function commit() {
  const used = [...styles.keys()].filter((index) => styles[index] && owners.includes(index));
  const blobs = used.map((index) => {
    const sheet = new OffscreenCanvas(canvas.width, canvas.height);
    sheet.getContext("2d")?.putImageData(
      stencil((pixel) => owners[pixel] === index),
      0,
      0,
    );
    return sheet.convertToBlob();
  });
  masks = new Map((await Promise.all(blobs)).map((blob, place) => [used[place], blob]));
  tint.clearRect(0, 0, canvas.width, canvas.height);
  find("#palette").dispatchEvent(new Event("change"));
}

/** @param {number} x @param {number} y */
function moveTo(x, y) {
  const within = (/** @type {number} */ value, /** @type {number} */ length) =>
    Math.min(Math.max(Math.floor(value), 0), length - 1);
  cursor = { x: within(x, canvas.width), y: within(y, canvas.height) };
  if (found.length) tint.putImageData(stencil(touched()), 0, 0);
}

canvas.onpointerdown = canvas.onpointermove = (event) => {
  const { x, y } = stage.pointIn(event, canvas);
  moveTo(x, y);
  if (event.type === "pointerdown") canvas.setPointerCapture(event.pointerId);
  if (found.length && (event.type === "pointerdown" || (event.buttons && brushing()))) touch();
};
canvas.onpointerup = () => attempt(commit);
canvas.onpointerleave = canvas.onblur = () => tint.clearRect(0, 0, canvas.width, canvas.height);
canvas.onkeydown = (event) => {
  const [across, down] = (ARROWS[event.key] ?? []).map((sign) => sign * BRUSH * canvas.width);
  if (event.key in ARROWS) moveTo(cursor.x + across, cursor.y + down);
  else if (["Enter", " "].includes(event.key)) attempt(async () => (touch(), commit()));
  else return;
  event.preventDefault();
};
find("#fill-subject").onclick = () => attempt(async () => (touch((pixel) => subject[4 * pixel] > 127), commit()));
find("#fill-background").onclick = () => attempt(async () => (touch((pixel) => subject[4 * pixel] <= 127), commit()));
find("#clear-regions").onclick = () => attempt(async () => (clearRegions(), commit()));
find("#swatches").addEventListener("input", () => (keepPhoto.checked = false));
