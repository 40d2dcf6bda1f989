/** A look in the address, as the gallery links to it: `?style=NAME:WEIGHT&method=...&SETTING=...`. */

import { listed } from "../words.js";
import { defaultMethod, dropImpossibleChoices, findMethod } from "./methods.js";
import { state, update } from "./state.js";
import { findStyle } from "./styles.js";

const SIZES = ["output_size", "print_size", "dpi"]; // the visitor's own stay

/** Choose the look, and return a sentence for each way in which the result will differ. @param {URLSearchParams} look */
export function applyLook(look) {
  const parts = look.getAll("style").map((each) => each.split(":"));
  const styles = parts.flatMap(([name, weight = 1]) =>
    findStyle(name) && +weight > 0 ? { name, weight: +weight } : [],
  );
  const unknown = parts.map(([name]) => name).filter((name) => !findStyle(name));
  const method = look.get("method") ?? undefined;
  const settings = Object.entries((findMethod(method) ?? defaultMethod()).settings).flatMap(([name, { type }]) => {
    const value = look.get(name) ?? (SIZES.includes(name) ? state.settings[name] : undefined);
    return value === undefined || type === "array" ? [] : [[name, type === "boolean" ? value === "true" : value]];
  });
  update(
    { method, settings: Object.fromEntries(settings), regions: undefined, ...(styles.length && { styles }) },
    true,
  );
  return [...(unknown.length ? [`This site has no style named ${listed(unknown)}.`] : []), ...dropImpossibleChoices()];
}
