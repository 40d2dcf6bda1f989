/** The settings form, made from /v1/methods. The few that matter most come first, and the rest are folded away. */
/** @import { Setting } from "../types.js" */

import { find, make } from "../dom.js";
import { counted, inWords, listed } from "../words.js";
import * as methods from "./methods.js";
import { listPrintSizes, USUAL_DPI } from "./print.js";
import { state, update } from "./state.js";

const RESULT_SIZES = [
  ["", "Same as the photo"],
  ["2048", "Screen, 2048 px"],
  ["4096", "Large, 4096 px"],
  ["6600", "Very large, 6600 px"],
];
const FIRST = ["style_weight", "subject", "layers", "output_size", "print_size", "dpi"];
const MAX_SLIDER_RANGE = 2000;

const form = find("#settings", HTMLFormElement);
/** @type {Map<string, {setting: Setting, row: HTMLElement, input: HTMLInputElement | HTMLSelectElement}>} */
const controls = new Map();
for (const [name, setting] of methods.offered.methods.flatMap(({ settings }) => Object.entries(settings))) {
  const byRegions = setting.type === "array" && !setting.maxItems;
  if (!controls.has(name) && !byRegions) controls.set(name, control(name, { ...setting, ...setting.anyOf?.[0] }));
}
const radios = methods.offered.methods.map((method) => {
  const onchange = () => update({ method: method.name });
  const input = make("input", { type: "radio", name: "method", value: method.name, onchange });
  return { method, input, label: make("label", {}, input, method.title) };
});
const videoSize = find("#video-size select", HTMLSelectElement);

find("#methods").append(...radios.map(({ label }) => label));
find("#first-settings").append(...FIRST.flatMap((name) => controls.get(name)?.row ?? []));
find("#other-settings").append(...[...controls].flatMap(([name, { row }]) => (FIRST.includes(name) ? [] : row)));
const showPrintSize = listPrintSizes(find("#settings [name=print_size]", HTMLInputElement));

export function showSettings() {
  showMethods();
  for (const [name, { setting, row, input }] of controls) {
    const value = methods.valueOf(name) ?? (name === "dpi" ? USUAL_DPI : "");
    if (input instanceof HTMLSelectElement) showOptions(name, input);
    if (input.type === "checkbox") Object.assign(input, { checked: value === true });
    else if (input.type !== "file") input.value = String(value);
    else if (!(value instanceof Blob)) input.value = "";
    const readout = row.querySelector(".heading span + span");
    if (readout) readout.textContent = input.ariaValueText = inWords(setting, value);
    const problem = problemWith(name);
    input.ariaInvalid = problem ? "true" : null;
    const kept = value instanceof File ? `Using ${value.name}. ` : "";
    Object.assign(row.lastChild ?? {}, { textContent: problem || kept + setting.description });
    row.hidden = !methods.applies(name, methods.method()) || (input instanceof HTMLSelectElement && input.length < 2);
  }
  showPrintSize();
  find("#video-size").hidden = !methods.video();
  videoSize.replaceChildren(...methods.videoSizes().map(([value, { label }]) => make("option", { value }, label)));
  videoSize.value = state.videoSize?.name ?? "same";
}

/** Return what is wrong with the first setting that has a value out of its range, or "". */
export const firstProblem = () => [...controls.keys()].map(problemWith).find(Boolean) ?? "";

/** @param {string} name */
function problemWith(name) {
  const { title, type, minimum = -Infinity, maximum = Infinity } = controls.get(name)?.setting ?? {};
  const text = String(state.settings[name] ?? "").trim();
  if (!text || !["integer", "number"].includes(type ?? "") || !methods.applies(name, methods.method())) return "";
  const isNumber = (type === "integer" ? /^\d+$/ : /^\d*\.?\d+$/).test(text);
  if (isNumber && Number(text) >= minimum && Number(text) <= maximum) return "";
  const range = `${minimum.toLocaleString("en")} to ${maximum.toLocaleString("en")}`;
  return `${title} must be a ${type === "integer" ? "whole " : ""}number from ${range}.`;
}

function showMethods() {
  const current = methods.method();
  for (const { method, input, label } of radios) {
    Object.assign(input, { checked: method === current, disabled: Boolean(methods.objectionTo(method)) });
    label.classList.toggle("locked", method.tiers.every(methods.isLocked));
  }
  const caveat = current.tiers.some((tier) => tier.previews)
    ? "The preview only approximates these settings."
    : "It has no preview: paint to see it.";
  find("#method-summary").textContent = methods.tier()?.previews ? current.summary : `${current.summary} ${caveat}`;
  const [locked, open] = [true, false].map((wanted) =>
    methods.offered.methods.filter(({ tiers }) => tiers.every(methods.isLocked) === wanted),
  );
  const objections = open.flatMap((each) =>
    methods.objectionTo(each) ? `${each.title} ${methods.objectionTo(each)}.` : [],
  );
  find("#method-limits").textContent = objections.join(" ");
  const prices = locked.map(({ title, tiers }) => `${title} (${counted(tiers[0].phone_photo_credits, "credit")})`);
  find("#locked span").textContent = `${listed(prices)}: paid, at these prices for a phone photo.`;
  find("#locked").hidden = !locked.length;
}

/** @param {string} name @param {HTMLSelectElement} select */
function showOptions(name, select) {
  if (name === "output_size") return;
  for (const option of select.options) {
    const objection = methods.objectionToValue(name, option.value);
    Object.assign(option, { disabled: Boolean(objection), text: option.value + (objection && ` (${objection})`) });
  }
}

/** @param {string} name @param {Setting} setting */
function control(name, setting) {
  const input = Object.assign(inputFor(name, setting), { name });
  const readout = input.type === "range" ? make("span", { ariaHidden: "true" }) : "";
  const heading = make("span", { className: "heading" }, make("span", {}, setting.title), readout);
  const label =
    input.type === "checkbox"
      ? make("label", { className: "switch" }, input, setting.title)
      : make("label", { className: "field" }, heading, input);
  input.setAttribute("aria-describedby", `${name}-hint`);

  // While a slider moves, its value is shown and stored. The rest follows on its release.
  input.oninput = input.onchange = ({ type }) => {
    const { checked, files, value } = /** @type {HTMLInputElement} */ (input);
    const chosen = input.type === "checkbox" ? checked : (files?.[0] ?? value);
    update({ settings: { ...state.settings, [name]: chosen } }, type === "input");
    if (type === "input" && input.type === "range") showSettings();
  };
  return { setting, input, row: make("div", {}, label, make("p", { id: `${name}-hint`, className: "hint" })) };
}

/** @param {string} name @param {Setting} setting */
function inputFor(name, { type, minimum = 0, maximum = 0, enum: names }) {
  const choices = name === "output_size" ? RESULT_SIZES : names?.map((each) => [each, each]);
  if (choices) return make("select", {}, ...choices.map(([value, text]) => make("option", { value }, text)));
  if (type === "array") return make("input", { type: "file", accept: "image/*" });
  if (type === "boolean") return make("input", { type: "checkbox", role: "switch" });
  if (type === "string") return make("input", { type: "text", spellcheck: false });
  if (maximum - minimum > MAX_SLIDER_RANGE) return make("input", { type: "text", inputMode: "numeric" });
  const step = type === "integer" ? "1" : "0.05";
  return make("input", { type: "range", min: String(minimum), max: String(maximum), step });
}

videoSize.onchange = () => update({ videoSize: { name: videoSize.value, automatic: false } });
form.onsubmit = () => false;
find("#reset").onclick = () => update({ settings: {}, method: undefined, videoSize: undefined });
find("#to-settings").onclick = () => find("#controls").scrollIntoView({ behavior: "smooth" });
