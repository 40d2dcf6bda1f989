/** What the studio's choices come to, as the fields of a request. */
/** @import { Method, Values } from "../types.js" */

import { blending } from "./palette.js";
import { baseStyle, regionStyles } from "./regions.js";

export function stylesInUse() {
  const [regions, blend] = [regionStyles(), blending()];
  return regions?.length ? regions.map(([style]) => style) : [...(blend ? [blend.first] : []), baseStyle()];
}

/** @param {Method} by @param {Values} settings */
export function order(by, settings) {
  const [form, regions, blend] = [new FormData(), regionStyles(), blending()];
  for (const [name, value] of Object.entries(/** @type {Values} */ ({ method: by.name, ...settings }))) {
    form.set(name, value instanceof Blob ? value : String(value));
  }
  for (const { source } of stylesInUse()) form.append("style", source);
  for (const [, mask] of regions ?? []) form.append("mask", mask);
  if (regions?.length === 0) form.set("style_weight", "0"); // all of it is kept as the photo
  if (blend && !regions) form.set("blend", `${100 - blend.percent},${blend.percent}`);
  return form;
}
