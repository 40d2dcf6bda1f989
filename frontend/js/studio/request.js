/** What the studio's choices come to, as the fields of a request. */
/** @import { Fields } from "../api.js" */
/** @import { Method, Values } from "../types.js" */

import { maskOf } from "./masks.js";
import { state } from "./state.js";
import { blend, findStyle, stylesInUse } from "./styles.js";

/** @param {Values} values @returns {Fields} */
export const fieldsOf = (values) =>
  Object.entries(values).map(([name, value]) => [name, value instanceof Blob ? value : String(value)]);

/** Return how many masks the regions need. If they all have one style, they need none. */
export function maskCount() {
  const { regions } = state;
  const keepsPhoto = regions?.list.some(({ style }, index) => !style && regions.owners.includes(index));
  return keepsPhoto || (regions && stylesInUse().length > 1) ? stylesInUse().length : 0;
}

/** Return the fields of a painting, all but its photo. @param {Method} by @param {Values} settings */
export async function paintingFields(by, settings) {
  const [{ regions }, styles] = [state, stylesInUse()];
  const fields = fieldsOf({ method: by.name, ...settings, ...(!styles.length && { style_weight: 0 }) });
  // If every region keeps the photo, a request still needs a style.
  for (const style of styles.length ? styles : [findStyle(blend()[0].name)])
    fields.push(["style", style?.source ?? ""]);
  if (regions && maskCount()) {
    for (const { name } of styles) fields.push(["mask", await maskOf(regions, name)]);
  } else if (styles.length > 1) {
    const weightOf = (/** @type {string} */ name) =>
      blend().reduce((sum, part) => sum + (part.name === name ? part.weight : 0), 0);
    fields.push(["blend", styles.map(({ name }) => weightOf(name)).join()]);
  }
  return fields;
}
