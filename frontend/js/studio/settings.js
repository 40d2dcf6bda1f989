/** The settings form, made from /v1/methods. */
/** @import { Catalogue, Method, Setting, Values } from "../types.js" */

import { find, make } from "../dom.js";
import { inWords } from "../wall.js";

const RESULT_SIZES = {
  "": "Same as the photo",
  2048: "Screen, 2048 px",
  4096: "Print, 4096 px",
  6600: "Poster, 6600 px",
};
const LONGEST_SLIDER = 10_000;

const form = find("#settings", HTMLFormElement);
/** @type {Method[]} */
let methods = [];
/** @type {Map<string, {setting: Setting, row: HTMLElement, input: HTMLInputElement | HTMLSelectElement}>} */
const controls = new Map();

export const method = () =>
  /** @type {Method} */ (methods.find(({ name }) => name === new FormData(form).get("method")));

/** @param {Catalogue} catalogue */
export function offerSettings(catalogue) {
  methods = catalogue.methods.toSorted((a, b) => a.title.localeCompare(b.title));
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
    if (!controls.has(name)) controls.set(name, control(name, setting));
  }
  /** @param {(string | undefined)[]} types */
  const rows = (...types) =>
    types.flatMap((type) => [...controls.values()].filter((each) => each.setting.type === type)).map(({ row }) => row);
  form.replaceChildren(
    ...rows("number", "boolean"),
    make("div", {}, picker, make("p", { id: "method-summary", className: "hint" })),
    make("details", {}, make("summary", {}, "More settings"), make("div", {}, ...rows(undefined, "integer", "string"))),
  );
  refresh();
}

/** @param {Record<string, string>} values Names that are not settings are passed over. */
export function setValues(values) {
  for (const radio of form.querySelectorAll("input")) {
    if (radio.name === "method" && radio.value === values.method) radio.checked = true;
  }
  for (const [name, { input }] of controls) {
    if (!(name in values)) continue;
    if (input.type === "checkbox") Object.assign(input, { checked: values[name] === "true" });
    else input.value = values[name];
  }
  refresh();
}

export function resetValues() {
  form.reset();
  refresh();
}

/** The settings that a method has. @param {Method} of @returns {Values} */
export function values(of) {
  const own = [...controls].filter(
    ([name, { input }]) => name in of.settings && input.value !== "" && input.validity.valid,
  );
  return Object.fromEntries(
    own.map(([name, { input }]) => [
      name,
      "checked" in input && input.type === "checkbox" ? input.checked : input.value,
    ]),
  );
}

/** Those settings, less any that would make a preview too heavy. @param {Method} of */
export function previewValues(of) {
  const heavy = of.tiers.filter((tier) => !tier.previews).flatMap((tier) => Object.keys(tier.when));
  return Object.fromEntries(Object.entries(values(of)).filter(([name]) => !heavy.includes(name)));
}

function refresh() {
  const { settings, summary, tiers } = method();
  const current = values(method());
  const tier = tiers.find(({ when }) => Object.entries(when).every(([name, value]) => current[name] === value));
  find("#method-summary").textContent =
    summary + (tier?.previews ? "" : " The preview only approximates these settings.");
  for (const [name, { setting, row, input }] of controls) {
    const readout = row.querySelector(".heading span + span");
    if (readout) readout.textContent = input.ariaValueText = inWords(setting, input.value);
    const options = [...row.querySelectorAll("option")];
    for (const option of options)
      option.disabled = tiers.some(({ when, keyless }) => !keyless && when[name] === option.value);
    if (options.some((option) => option.disabled && option.selected)) input.value = String(setting.default);
    row.hidden = !(name in settings) || options.filter((option) => !option.disabled).length === 1;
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
function inputFor(name, { type, minimum = 0, maximum = 0, default: usual, enum: names }) {
  const choices = name === "output_size" ? Object.entries(RESULT_SIZES).toSorted() : names?.map((each) => [each, each]);
  if (choices) {
    return make(
      "select",
      {},
      ...choices.map(([value, text]) => make("option", { value, defaultSelected: value === (usual ?? "") }, text)),
    );
  }
  if (type === "boolean") return make("input", { type: "checkbox", role: "switch", defaultChecked: Boolean(usual) });
  const limits = { min: String(minimum), max: String(maximum), step: type === "integer" ? "1" : "0.05" };
  return make("input", {
    type: maximum - minimum > LONGEST_SLIDER ? "number" : "range",
    ...limits,
    defaultValue: String(usual),
  });
}

form.addEventListener("input", refresh);
form.onsubmit = () => false;
