/** From a file of any size and kind to a small copy that previews can use. */

import { callBlob, withPhoto } from "../api.js";

const MOVIE = /\.(mp4|m4v|mov|webm|mkv|3gp|3g2|avi|mts|m2ts|m2t|ts|mpg|mpeg|vob|wmv|flv)$/i;
const MAX_BYTES = 100_000_000;
export const PROXY_SIDE = 1280;

/** @typedef {{file: File, proxy: Blob, side: number, video?: string}} Photo
 * `side` is the proxy's long side. If the file moves, `video` is the format to paint it to. */

/** @param {File} file @returns {Promise<Photo>} */
export async function preparePhoto(file) {
  if (!file.size) throw new Error(`${file.name} is empty. Choose another picture.`);
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over 100 MB. Save a smaller copy, and choose that.`);
  const bitmap = await createImageBitmap(file).catch(() => decodeOnServer(file));
  const scale = Math.min(1, PROXY_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.max(1, Math.round(side * scale)));

  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  const opaque = context.getImageData(0, 0, width, height).data.every((value, index) => index % 4 < 3 || value === 255);
  const proxy = await canvas.convertToBlob({ type: opaque ? "image/jpeg" : "image/webp", quality: 0.9 });
  return { file, proxy, side: Math.max(width, height), video: await videoFormat(file) };
}

/** @param {File} file */
async function videoFormat(file) {
  if (file.type.startsWith("video/") || MOVIE.test(file.name)) return "mp4";
  const format = /^image\/(gif|webp|a?png|avif)$/.exec(file.type)?.[1];
  if (!format || !("ImageDecoder" in window) || !(await ImageDecoder.isTypeSupported(file.type))) return undefined;
  const decoder = new ImageDecoder({ type: file.type, data: await file.arrayBuffer() });
  await decoder.tracks.ready.catch(() => {}); // The server may read a file that the browser cannot.
  const animated = (decoder.tracks.selectedTrack?.frameCount ?? 1) > 1;
  decoder.close();
  if (!animated) return undefined;
  return format === "gif" ? "gif" : "webp";
}

/** Most browsers cannot decode HEIC or TIFF. A video gives its first frame. @param {File} file */
async function decodeOnServer(file) {
  try {
    return await createImageBitmap(
      await withPhoto(file, new FormData(), (options) => callBlob("/v1/previews/photo", options)),
    );
  } catch (error) {
    if (error instanceof Error && error.message.startsWith("The photo")) {
      error.message = `${file.name}${error.message.slice("The photo".length)}. Choose another picture.`;
    }
    throw error;
  }
}
