/** The choice of a print's size: a list of the usual ones, which fills in the setting's own text field. */

import { make } from "../dom.js";

export const USUAL_DPI = 300;
const OTHER = "other";
const inUnit = (/** @type {string} */ unit, /** @type {string} */ sizes) => sizes.split(" ").map((each) => each + unit);
const USUAL = {
  Inches: inUnit("in", "4x6 5x7 8x10 8.5x11 11x14 12x12 12x18 16x20 18x24"),
  Centimetres: inUnit("cm", "10x15 13x18 20x30 30x30 30x40 40x50 40x60"),
  Paper: ["A5", "A4", "A3", "A2"],
};

/** `16x20in` as `16 × 20 in`. @param {string} size */
export const printInWords = (size) => size.replace("x", " × ").replace(/(\d)(?=[a-z])/g, "$1 ");

/**
 * Put the list in the place of a text field, which then shows only for another size.
 * @param {HTMLInputElement} input
 * @returns {() => void} Makes the list follow a value that was given to the field.
 */
export function listPrintSizes(input) {
  const groups = Object.entries(USUAL).map(([label, sizes]) =>
    make("optgroup", { label }, ...sizes.map((value) => make("option", { value }, printInWords(value)))),
  );
  const [none, other] = [make("option", { value: "" }, "No print"), make("option", { value: OTHER }, "Another size…")];
  const list = make("select", {}, none, ...groups, other);
  list.setAttribute("aria-describedby", input.getAttribute("aria-describedby") ?? "");
  list.onchange = () => {
    input.hidden = list.value !== OTHER;
    if (!input.hidden) return (input.focus(), input.select());
    input.value = list.value;
    input.dispatchEvent(new Event("change"));
  };
  Object.assign(input, { ariaLabel: "Width, height and unit", placeholder: "24 x 30 cm", autocomplete: "off" });
  input.before(list);
  return () => {
    if (list.value !== OTHER || (!input.value && input !== document.activeElement)) list.value = input.value;
    if (list.selectedIndex < 0) list.value = OTHER;
    input.hidden = list.value !== OTHER;
  };
}
