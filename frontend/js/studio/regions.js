/** Regions start as the subject and its background. One is selected: the picker sets its style, and tools add to it. */
/** @import { Point } from "./masks.js" */
/** @import { Regions } from "./state.js" */

import { find, make } from "../dom.js";
import { attempt } from "../notice.js";
import { drawLine, findMasks, imageOf } from "./masks.js";
import { method } from "./methods.js";
import { revealTicked } from "./palette.js";
import * as stage from "./stage.js";
import { state, update } from "./state.js";
import { blend, chooseStyle, findStyle, stylesInUse } from "./styles.js";

const MAX_REGIONS = 4; // a request takes this many styles
const MAX_UNDOS = 30;
const KEY_STEP = 0.05; // of the width
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [OUTLINE, SHADED, DIMMED] = [0xffffffff, 0x30000000, 0x90000000];

const canvas = find("#regions", HTMLCanvasElement);
const overlay = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const keepPhoto = find("#keep-photo", HTMLInputElement);
const brushSize = find("#brush-size input", HTMLInputElement);
/** @type {Regions[]} */
let undos = [];
/** @type {Regions | undefined} The regions as they are during a stroke. */
let drawing;
/** @type {Point | undefined} */
let cursor;

const tool = () => find("#tools-of-regions :checked", HTMLInputElement).value;
const radius = () => (brushSize.valueAsNumber / 100) * Math.max(canvas.width, canvas.height);

/** Make the regions when their view is opened, and drop them if it is left with one style everywhere. */
export async function followView() {
  const { photo, regions } = state;
  if (stage.view() === "regions" && photo && !regions) {
    const { width, height, subject } = await findMasks(photo.proxy);
    if (photo !== state.photo || stage.view() !== "regions" || state.regions) return;
    const style = blend().at(-1)?.name ?? null;
    const list = (subject ? ["Subject", "Background"] : ["Whole picture"]).map((label) => ({ label, style }));
    const owners = subject?.map((inside) => 1 - inside) ?? new Uint8Array(width * height);
    undos = [];
    update({ regions: { width, height, owners, list, selected: 0 } });
  } else if (stage.view() !== "regions" && regions && new Set(regions.list.map(({ style }) => style)).size === 1) {
    const [style] = stylesInUse();
    const isNew = style && style.name !== blend().at(-1)?.name;
    if (style) update({ regions: undefined, ...(isNew && { styles: [{ name: style.name, weight: 1 }] }) }, true);
  }
}

export function showRegions() {
  const { regions } = state;
  find("#region-tools").hidden = !regions;
  find("#region-editing").hidden = stage.view() !== "regions";
  if (!regions) return overlay.clearRect(0, 0, canvas.width, canvas.height);
  const chips = regions.list.map(({ label, style }, selected) => {
    const onchange = () => select(selected);
    const input = make("input", { type: "radio", name: "region", checked: selected === regions.selected, onchange });
    return make("label", { title: findStyle(style)?.title ?? "The photo" }, input, label);
  });
  const hadFocus = find("#region-list").contains(document.activeElement);
  find("#region-list").replaceChildren(...chips);
  if (hadFocus) find("#region-list :checked").focus();
  find("#add-region").hidden = regions.list.length >= MAX_REGIONS;
  find("#undo", HTMLButtonElement).disabled = !undos.length;
  find("#brush-size").hidden = tool() !== "brush";
  canvas.dataset.tool = tool();
  keepPhoto.checked = !regions.list[regions.selected].style;
  drawOverlay();
}

/** Outline the selected region. The rest is shaded, and more so during a stroke or where there is no preview. */
function drawOverlay() {
  const regions = drawing ?? state.regions;
  if (!regions) return;
  const { width, height, owners, selected } = regions;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const outside = drawing || !method().tiers.some((tier) => tier.previews) ? DIMMED : SHADED;
  const isIn = (/** @type {number} */ pixel) => owners[pixel] === selected;

  /** @param {number} pixel */
  function colourOf(pixel) {
    const neighbours = [pixel % width ? pixel - 1 : pixel, pixel < width ? pixel : pixel - width];
    return neighbours.some((other) => isIn(other) !== isIn(pixel)) ? OUTLINE : isIn(pixel) ? 0 : outside;
  }

  overlay.putImageData(imageOf(regions, colourOf), 0, 0);
  if (!cursor) return;
  overlay.strokeStyle = "white";
  overlay.beginPath();
  overlay.arc(cursor.x, cursor.y, tool() === "brush" ? radius() : 4, 0, 2 * Math.PI);
  overlay.stroke();
}

/** @param {number} selected */
function select(selected) {
  if (state.regions) update({ regions: { ...state.regions, selected } });
  revealTicked();
}

/** @param {Regions} regions */
function edit(regions) {
  undos = [...undos, state.regions ?? regions].slice(-MAX_UNDOS);
  update({ regions });
}

/** Use the tool at the cursor. A brush's stroke goes on until `release`. */
async function press() {
  const { regions, photo } = state;
  if (!regions || !photo || !cursor) return;
  const pixel = cursor.y * regions.width + cursor.x;
  if (tool() === "select") return select(regions.owners[pixel]);
  if (tool() === "brush") {
    drawing = { ...regions, owners: regions.owners.slice() };
    return moveTo(cursor);
  }
  // The background comes before its own areas, so the last match is the smallest.
  const area = (await findMasks(photo.proxy)).areas.findLast((mask) => mask[pixel]);
  edit({ ...regions, owners: regions.owners.map((owner, index) => (area?.[index] ? regions.selected : owner)) });
}

function release() {
  const drawn = drawing;
  drawing = undefined;
  if (drawn) edit(drawn);
}

/** @param {Point} point */
function moveTo({ x, y }) {
  const within = (/** @type {number} */ value, /** @type {number} */ length) =>
    Math.min(Math.max(Math.floor(value), 0), length - 1);
  const from = cursor;
  cursor = { x: within(x, canvas.width), y: within(y, canvas.height) };
  if (drawing) drawLine(drawing, from ?? cursor, cursor, radius());
  drawOverlay();
}

canvas.onpointerdown = (event) => {
  canvas.setPointerCapture(event.pointerId);
  moveTo(stage.pointIn(event, canvas));
  if (tool() === "brush") press();
};
let dragged = 0;
canvas.onpointermove = (event) => {
  // Except with the brush, dragging pans a zoomed picture. A finger does that by itself.
  const pans = event.buttons && !drawing && event.pointerType === "mouse" && stage.isZoomed();
  dragged = event.buttons ? dragged + Math.hypot(event.movementX, event.movementY) : 0;
  if (pans) find("#stage").scrollBy(-event.movementX, -event.movementY);
  else moveTo(stage.pointIn(event, canvas));
};
canvas.onpointerup = () => {
  if (drawing) release();
  else if (dragged < 6) attempt("regions", press);
  dragged = 0;
};
canvas.onpointercancel = release;
canvas.onpointerleave = canvas.onblur = () => ((cursor = undefined), drawOverlay());
canvas.onkeydown = (event) => {
  const { x, y } = (cursor ??= { x: canvas.width >> 1, y: canvas.height >> 1 });
  const [across, down] = (ARROWS[event.key] ?? []).map((sign) => sign * KEY_STEP * canvas.width);
  if (event.key in ARROWS) moveTo({ x: x + across, y: y + down });
  else if (["Enter", " "].includes(event.key)) attempt("regions", () => press().then(release));
  else return;
  event.preventDefault();
};

find("#tools-of-regions").onchange = showRegions;
keepPhoto.onchange = () => chooseStyle(keepPhoto.checked ? null : blend()[0].name);
find("#undo").onclick = () => {
  const [before, now] = [undos.pop(), state.regions];
  if (!before || !now) return;
  const list = before.list.map((region, index) => now.list[index] ?? region); // styles stay as they were chosen since
  update({ regions: { ...before, list } });
};
find("#add-region").onclick = () => {
  const { regions } = state;
  if (!regions) return;
  if (tool() === "select") find("#tools-of-regions [value=brush]", HTMLInputElement).checked = true;
  const list = [...regions.list, { label: `Region ${regions.list.length + 1}`, style: blend()[0].name }];
  edit({ ...regions, list, selected: regions.list.length });
};
find("#clear-regions").onclick = () => update({ regions: undefined });
