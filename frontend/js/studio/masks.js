/** Masks, as arrays with a byte for each pixel: found in a photo by the server, drawn by a brush, or sent as files. */
/** @import { Regions } from "./state.js" */

import { callJson, formOf, persistently } from "../api.js";

const AREAS = 9;

/** @typedef {{width: number, height: number, subject?: Uint8Array, areas: Uint8Array[]}} Found */

/** @type {WeakMap<Blob, Found>} */
const found = new WeakMap();

/** Return a photo's subject, if it has one, and its areas of like colour. @param {Blob} photo */
export async function findMasks(photo) {
  const known = found.get(photo);
  if (known) return known;
  /** @param {string} path @param {[string, string][]} fields */
  const ask = (path, ...fields) => persistently(() => callJson(path, { body: formOf([["photo", photo], ...fields]) }));
  /** @type {[string, string[]]} */
  const urls = await Promise.all([ask("/v1/previews/subject"), ask("/v1/previews/regions", ["count", String(AREAS)])]);
  const images = urls.flat().map((src) => Object.assign(new Image(), { src }));
  await Promise.all(images.map((image) => image.decode()));
  const { width, height } = images[1];
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true })
  );
  const [subject, ...areas] = images.map((image) => {
    context.drawImage(image, 0, 0, width, height);
    const { data } = context.getImageData(0, 0, width, height);
    return new Uint8Array(width * height).map((_, pixel) => Number(data[4 * pixel] > 127));
  });
  const masks = { width, height, areas, subject: subject.includes(1) && subject.includes(0) ? subject : undefined };
  found.set(photo, masks);
  return masks;
}

/** @typedef {{x: number, y: number}} Point */

/**
 * Give a region every pixel within a radius of the line between two points.
 * @param {Regions} regions Its `owners` are changed in place.
 * @param {Point} from @param {Point} to @param {number} radius
 */
export function drawLine({ width, height, owners, selected }, from, to, radius) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const [top, bottom] = [Math.min(from.y, to.y) - radius, Math.max(from.y, to.y) + radius];
  for (let y = Math.max(0, Math.floor(top)); y < Math.min(height, bottom); y++) {
    for (let x = 0; x < width; x++) {
      const along = ((x - from.x) * across + (y - from.y) * down) / (across ** 2 + down ** 2 || 1);
      const share = Math.min(Math.max(along, 0), 1);
      const distance = Math.hypot(x - from.x - share * across, y - from.y - share * down);
      if (distance < radius) owners[y * width + x] = selected;
    }
  }
}

/** @param {Regions} regions @param {(pixel: number) => number} colourOf As 0xAABBGGRR. */
export function imageOf({ width, height }, colourOf) {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let pixel = 0; pixel < pixels.length; pixel++) pixels[pixel] = colourOf(pixel);
  return image;
}

/** Return a PNG that is opaque where a style applies. @param {Regions} regions @param {string} style */
export function maskOf(regions, style) {
  const canvas = new OffscreenCanvas(regions.width, regions.height);
  const image = imageOf(regions, (pixel) => (regions.list[regions.owners[pixel]].style === style ? 0xffffffff : 0));
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas.convertToBlob();
}
