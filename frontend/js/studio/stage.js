/** Where the picture hangs: alone, wiped against the photo, or beside the other method's; and zoomed. */
/** @import { Job } from "../types.js" */

import { find, make } from "../dom.js";

const THUMBNAIL_SIDE = 320;

const stage = find("#stage");
const zoom = find("#zoom");
export const painting = find("#painting", HTMLImageElement);
export const original = find("#original", HTMLImageElement);
export const rival = find("#rival img", HTMLImageElement);

const film = find("#film", HTMLVideoElement);
let position = [0, 0]; // of the crop, as `object-position` counts it

export const isZoomed = () => zoom.ariaPressed === "true";
/** Return the painting's long side on the screen, in device pixels. Zoomed in, it has no limit. */
export function shownSide() {
  const { width, height } = find("#canvas .wipe").getBoundingClientRect();
  return isZoomed() ? Infinity : Math.max(width, height) * devicePixelRatio;
}

export const view = () => find("#views :checked", HTMLInputElement).value;

/** @param {boolean} busy */
export const setBusy = (busy) => (stage.ariaBusy = String(busy));
export const isBusy = () => stage.ariaBusy === "true";

/** Say over the picture that it is not what is chosen or, with "", stop saying so. @param {string} text */
export const setCaveat = (text) => (find("#caveat").textContent = text);

/** Take the painting away. */
export const blank = () => painting.removeAttribute("src");

/** Return the painting that is shown as a small data URL, if there is one. */
export function thumbnail() {
  if (!painting.naturalWidth) return undefined;
  const scale = THUMBNAIL_SIDE / Math.max(painting.naturalWidth, painting.naturalHeight);
  const [width, height] = [painting.naturalWidth, painting.naturalHeight].map((side) => Math.ceil(side * scale));
  const canvas = make("canvas", { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(context, { fillStyle: "white", imageSmoothingQuality: "high" }).fillRect(0, 0, width, height);
  context.drawImage(painting, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", 0.7);
}

/**
 * Swap a picture in only once it is decoded, so that nothing flashes, and only if it is still wanted by then.
 * @param {HTMLImageElement} image
 * @param {Blob} blob
 * @param {AbortSignal} [signal]
 */
export async function show(image, blob, signal) {
  const [old, next] = [image.src, Object.assign(new Image(), { src: URL.createObjectURL(blob) })];
  await next.decode();
  if (signal?.aborted) return URL.revokeObjectURL(next.src);
  image.src = next.src;
  URL.revokeObjectURL(old);
  if (image !== painting) return;
  stage.style.setProperty("--ratio", String(next.naturalWidth / next.naturalHeight));
  stage.style.setProperty("--full-width", `${next.naturalWidth}px`);
}

/**
 * Line the photo and its regions up with a painting that shows only a part of it.
 * @param {number[] | null} [crop] Its left, top, width and height, as shares of the photo's.
 */
export function setCrop(crop) {
  const [left, top, width, height] = crop ?? [0, 0, 1, 1];
  position = [left / (1 - width || 1), top / (1 - height || 1)];
  stage.style.setProperty("--position", position.map((share) => `${100 * share}%`).join(" "));
}

/**
 * Where a pointer is, in the pixels of a canvas that covers the painting.
 * @param {PointerEvent} event
 * @param {HTMLCanvasElement} canvas
 */
export function pointIn({ offsetX, offsetY }, { width, height, clientWidth, clientHeight }) {
  const scale = Math.min(width / clientWidth, height / clientHeight);
  return {
    x: offsetX * scale + position[0] * (width - clientWidth * scale),
    y: offsetY * scale + position[1] * (height - clientHeight * scale),
  };
}

/** Play a video in the painting's place or, without one, take it away. @param {Job} [job] @param {Blob} [video] */
export function play(job, video) {
  URL.revokeObjectURL(film.src);
  film.hidden = !video;
  find("#canvas .wipe").hidden = zoom.hidden = Boolean(video);
  if (!job || !video) return film.pause();
  stage.style.setProperty("--ratio", String(job.width / job.height));
  film.src = URL.createObjectURL(video);
}

/** @param {string[]} offered The views that make sense now. */
export function offerViews(offered) {
  play();
  for (const input of find("#views").querySelectorAll("input")) {
    /** @type {HTMLElement} */ (input.parentElement).hidden = !offered.includes(input.value);
  }
  find("#views").hidden = !offered.length;
  if (!offered.includes(view())) find("#views input", HTMLInputElement).checked = true;
  applyView();
  setZoom(false);
}

/** @param {string} left @param {string} right */
export function captionPair(left, right) {
  find("#rival figcaption").textContent = left;
  find("#canvas figcaption").textContent = right;
}

/** @param {HTMLElement} wipe */
export function enableWipe(wipe) {
  const slider = /** @type {HTMLInputElement} */ (wipe.querySelector("input"));
  const follow = () => wipe.style.setProperty("--split", `${slider.value}%`);
  slider.oninput = follow;
  // On touch screens a slider moves only by its thumb, which here is invisible.
  slider.onpointerdown = slider.onpointermove = (event) => {
    if (!event.buttons) return;
    slider.valueAsNumber = (100 * event.offsetX) / slider.clientWidth;
    follow();
  };
  follow();
}

function applyView() {
  stage.dataset.view = view();
  find("#rival").hidden = view() !== "methods";
  zoom.hidden = view() === "methods"; // zoomed in, only one of the two would be in sight
  if (zoom.hidden) setZoom(false);
}

/** @param {boolean} zoomed */
function setZoom(zoomed) {
  zoom.ariaPressed = String(zoomed);
  stage.classList.toggle("zoomed", zoomed);
  stage.scrollTo((stage.scrollWidth - stage.clientWidth) / 2, (stage.scrollHeight - stage.clientHeight) / 2);
}

enableWipe(find("#canvas .wipe"));
find("#views").addEventListener("change", applyView);
zoom.onclick = () => setZoom(!isZoomed());
stage.ondragstart = () => false;
stage.onpointermove = (event) => {
  const isOnPicture = !(event.target instanceof HTMLInputElement || event.target instanceof HTMLCanvasElement);
  if (event.buttons && event.pointerType === "mouse" && isOnPicture) stage.scrollBy(-event.movementX, -event.movementY);
};
