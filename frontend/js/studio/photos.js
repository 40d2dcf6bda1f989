/** From a file of any size and kind to a small copy that previews can use. */

import { persistently, readBlob, sendForm } from "../api.js";

const MAX_BYTES = 100_000_000;
export const PROXY_SIDE = 1280;

/**
 * @typedef {{format: string, frames: number}} Video `format` is the one to paint it to.
 * @typedef {{file: File, proxy: Blob, size: number[], video?: Video}} Photo `size` is the file's, upright.
 */

/** @param {File} file @returns {Promise<Photo>} */
export async function preparePhoto(file) {
  if (!file.size) throw new Error(`${file.name} is empty. Choose another picture.`);
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over 100 MB. Save a smaller copy, and choose that.`);
  const { bitmap, size, video } = await decodeHere(file).catch(() => decodeOnServer(file));
  const scale = Math.min(1, PROXY_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));

  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  const opaque = context.getImageData(0, 0, width, height).data.every((value, index) => index % 4 < 3 || value === 255);
  const proxy = await canvas.convertToBlob({ type: opaque ? "image/jpeg" : "image/webp", quality: 0.9 });
  // A file that was chosen is only a reference, which breaks if it is moved, so the browser is given a copy to keep.
  const copy = new File([await file.arrayBuffer()], file.name, { type: file.type });
  return { file: copy, proxy, size, video };
}

/** @param {File} file */
async function decodeHere(file) {
  const bitmap = await createImageBitmap(file);
  return { bitmap, size: [bitmap.width, bitmap.height], video: await animationOf(file) };
}

/** @param {File} file @returns {Promise<Video | undefined>} */
async function animationOf(file) {
  const format = /^image\/(gif|webp|a?png|avif)$/.exec(file.type)?.[1];
  if (!format || !("ImageDecoder" in window) || !(await ImageDecoder.isTypeSupported(file.type))) return undefined;
  const decoder = new ImageDecoder({ type: file.type, data: await file.arrayBuffer() });
  await decoder.tracks.ready.catch(() => {}); // The server may read a file that the browser cannot.
  const frames = decoder.tracks.selectedTrack?.frameCount ?? 1;
  decoder.close();
  return frames > 1 ? { format: format === "gif" ? "gif" : "webp", frames } : undefined;
}

/** Most browsers cannot decode HEIC or TIFF. A video gives its first frame. @param {File} file */
async function decodeOnServer(file) {
  try {
    const reply = await persistently(() => sendForm("/v1/previews/photo", [["photo", file]]));
    const [size, frames] = ["X-Size", "X-Frames"].map((name) => reply.headers.get(name)?.split(",").map(Number) ?? []);
    const video = frames.length ? { format: "mp4", frames: frames[0] } : undefined;
    return { bitmap: await createImageBitmap(await readBlob(reply)), size, video };
  } catch (error) {
    if (error instanceof Error && error.message.startsWith("The photo")) {
      error.message = `${file.name}${error.message.slice("The photo".length)}. Choose another picture.`;
    }
    throw error;
  }
}
