/** The settings form, made from /v1/methods. */
/** @import { Catalogue, Method, Setting, Values } from "../types.js" */

import { find, make } from "../dom.js";
import { inWords } from "../wall.js";
import { listPrintSizes, USUAL_DPI } from "./print.js";

const RESULT_SIZES = {
  "": "Same as the photo",
  2048: "Screen, 2048 px",
  4096: "Large, 4096 px",
  6600: "Very large, 6600 px",
};
const FIRST_SETTINGS = ["subject", "layers"];
const PRINT_SETTINGS = ["print_size", "dpi"];
const LONGEST_SLIDER = 2000;
/** @type {Record<string, string>} */
const NEEDS = { bank: "a built-in or learned style", painting: "a picture of your own as the style" };

const form = find("#settings", HTMLFormElement);
/** @type {Method[]} */
let methods = [];
/** @type {Map<string, {setting: Setting, row: HTMLElement, input: HTMLInputElement | HTMLSelectElement}>} */
const controls = new Map();
let followPrintSize = () => {};
let moving = false;

export const method = () =>
  /** @type {Method} */ (
    methods.find(({ name }) => name === find("#settings [name=method]:checked", HTMLInputElement).value)
  );

/** @param {Catalogue} catalogue */
export function offerSettings(catalogue) {
  methods = catalogue.methods.filter(({ tiers }) => tiers.some((tier) => tier.keyless));
  methods.splice(0, 2, ...methods.slice(0, 2).toSorted((a, b) => a.title.localeCompare(b.title)));
  const radios = methods.map(({ name, title }) =>
    make(
      "label",
      {},
      make("input", { type: "radio", name: "method", value: name, defaultChecked: name === catalogue.default }),
      title,
    ),
  );
  const picker = make("fieldset", { className: "segments", ariaLabel: "Method" }, ...radios);
  for (const [name, setting] of methods.flatMap(({ settings }) => Object.entries(settings))) {
    const byRegions = setting.type === "array" && !setting.maxItems;
    if (!controls.has(name) && !byRegions) controls.set(name, control(name, setting));
  }
  /** @param {(string | undefined)[]} types */
  const rows = (...types) =>
    types.flatMap((type) => [...controls.values()].filter((each) => each.setting.type === type)).map(({ row }) => row);
  const [first, print] = [FIRST_SETTINGS, PRINT_SETTINGS].map((names) =>
    names.flatMap((name) => controls.get(name)?.row ?? []),
  );
  const others = rows(undefined, "integer", "string", "array").filter((row) => ![...first, ...print].includes(row));
  form.replaceChildren(
    ...first,
    ...rows("number", "boolean"),
    make(
      "div",
      {},
      picker,
      make("p", { id: "method-summary", className: "hint" }),
      make("p", { id: "method-limits", className: "hint" }),
    ),
    ...print,
    make("details", {}, make("summary", {}, "More settings"), make("div", {}, ...others)),
  );
  followPrintSize = listPrintSizes(find("#settings [name=print_size]", HTMLInputElement));
  refresh();
}

/** @param {Record<string, string>} values Names that are not settings are passed over. */
export function setValues(values) {
  for (const radio of form.querySelectorAll("input")) {
    if (radio.name === "method" && radio.value === values.method) radio.checked = true;
  }
  for (const [name, { input }] of controls) {
    if (!(name in values) || input.type === "file") continue;
    if (input.type === "checkbox") Object.assign(input, { checked: values[name] === "true" });
    else input.value = values[name];
  }
  refresh();
}

/**
 * Offer only the methods that can paint these styles, and a video if it is one.
 * @param {{offers: string[]}[]} styles
 * @param {boolean} video
 */
export function limitMethods(styles, video) {
  const radios = [...form.querySelectorAll("input")].filter(({ name }) => name === "method");
  const reasons = new Map();
  moving = video;
  radios.forEach((radio, index) => {
    const { title, needs, tiers } = methods[index];
    const served = styles.every(({ offers }) => offers.includes(needs));
    radio.disabled = !served || (video && !tiers.some((tier) => tier.video));
    if (!served && !video) reasons.set(needs, [...(reasons.get(needs) ?? []), title]);
  });
  if (radios.some((radio) => radio.checked && radio.disabled))
    for (const radio of radios) radio.checked = radio.defaultChecked;
  const list = new Intl.ListFormat("en");
  find("#method-limits").textContent = [...reasons]
    .map(([needs, titles]) => `For ${list.format(titles)}, choose ${NEEDS[needs]}.`)
    .join(" ");
  refresh();
}

/** A depth map belongs to one photo. */
export function clearFiles() {
  for (const { input } of controls.values()) if (input.type === "file") input.value = "";
}

export function resetValues() {
  form.reset();
  refresh();
}

/**
 * The settings that a method has. A wrong dpi is kept, to be refused, since it would not show in the preview.
 * @param {Method} of
 * @returns {Values}
 */
export function values(of) {
  const own = [...controls].filter(
    ([name, { input }]) => applies(name, of) && input.value.trim() !== "" && (input.validity.valid || name === "dpi"),
  );
  return Object.fromEntries(
    own.map(([name, { input }]) => [
      name,
      "checked" in input && input.type === "checkbox"
        ? input.checked
        : ("files" in input && input.files?.[0]) || input.value,
    ]),
  );
}

/** Those settings, less any that would make a preview too heavy. @param {Method} of */
export function previewValues(of) {
  const heavy = of.tiers.filter((tier) => !tier.previews).flatMap((tier) => Object.keys(tier.when));
  return Object.fromEntries(Object.entries(values(of)).filter(([name]) => !heavy.includes(name)));
}

/** A print's size takes the place of the result's, and a video has none. @param {string} name @param {Method} to */
function applies(name, to) {
  const printing = !moving && Boolean(controls.get("print_size")?.input.value.trim());
  return name in to.settings && ({ print_size: !moving, dpi: printing, output_size: !printing }[name] ?? true);
}

function refresh() {
  followPrintSize();
  const { summary, tiers } = method();
  const current = values(method());
  const tier = tiers.find(({ when }) => Object.entries(when).every(([name, value]) => current[name] === value));
  const caveat = tiers.some((each) => each.previews)
    ? "The preview only approximates these settings."
    : "It has no preview: paint to see it.";
  find("#method-summary").textContent = tier?.previews ? summary : `${summary} ${caveat}`;
  for (const [name, { setting, row, input }] of controls) {
    const readout = row.querySelector(".heading span + span");
    if (readout) readout.textContent = input.ariaValueText = inWords(setting, input.value);
    const options = [...row.querySelectorAll("option")];
    for (const option of options)
      option.disabled = tiers.some(({ when, keyless }) => !keyless && when[name] === option.value);
    if (options.some((option) => option.disabled && option.selected)) input.value = String(setting.default);
    row.hidden = !applies(name, method()) || options.filter((option) => !option.disabled).length === 1;
  }
}

/** @param {string} name @param {Setting} setting */
function control(name, setting) {
  const input = Object.assign(inputFor(name, setting), { name });
  const readout = input.type === "range" ? make("span", { ariaHidden: "true" }) : "";
  const label =
    input.type === "checkbox"
      ? make("label", { className: "switch" }, input, setting.title)
      : make(
          "label",
          { className: "field" },
          make("span", { className: "heading" }, make("span", {}, setting.title), readout),
          input,
        );
  input.setAttribute("aria-describedby", `${name}-hint`);
  return {
    setting,
    input,
    row: make("div", {}, label, make("p", { id: `${name}-hint`, className: "hint" }, setting.description)),
  };
}

/** @param {string} name @param {Setting} setting */
function inputFor(name, setting) {
  const { type, minimum = 0, maximum = 0, default: usual, enum: names } = { ...setting, ...setting.anyOf?.[0] };
  if (type === "array") return make("input", { type: "file", accept: "image/*" });
  const choices = name === "output_size" ? Object.entries(RESULT_SIZES).toSorted() : names?.map((each) => [each, each]);
  if (choices) {
    return make(
      "select",
      {},
      ...choices.map(([value, text]) => make("option", { value, defaultSelected: value === (usual ?? "") }, text)),
    );
  }
  if (type === "string") return make("input", { type: "text", spellcheck: false });
  if (type === "boolean") return make("input", { type: "checkbox", role: "switch", defaultChecked: Boolean(usual) });
  const limits = { min: String(minimum), max: String(maximum), step: type === "integer" ? "1" : "0.05" };
  return make("input", {
    type: maximum - minimum > LONGEST_SLIDER ? "number" : "range",
    ...limits,
    defaultValue: String(usual ?? (name === "dpi" ? USUAL_DPI : "")),
  });
}

form.addEventListener("input", refresh);
form.onsubmit = () => false;
