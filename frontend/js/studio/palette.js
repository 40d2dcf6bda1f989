/** The style picker: presets, the visitor's own painting, and blends of two. */
/** @import { Style } from "../types.js" */

import { callJson } from "../api.js";
import { find, make } from "../dom.js";
import { preparePhoto } from "./photos.js";

const OWN = " own"; // no style's name has a space

/** @typedef {Style & {source: string | Blob, label: HTMLElement, input: HTMLInputElement, image: HTMLImageElement}} Choice */

const swatches = find("#swatches");
const blend = find("#blend", HTMLInputElement);
const mix = find("#mix input", HTMLInputElement);
/** @type {Map<string, Choice>} */
const choices = new Map();
/** @type {Set<string>} */
const taken = new Set();
/** @type {Choice | undefined} While blending, the first style stays put and the picker chooses the second. */
let pinned;

export const chosen = () => /** @type {Choice} */ ([...choices.values()].find(({ input }) => input.checked));

/** @param {Style[]} styles */
export function offerStyles(styles) {
  for (const medium of new Set(styles.map((style) => style.medium))) {
    const title = medium ?? "yours";
    const labels = styles.filter((style) => style.medium === medium).map((style) => add(style, style.name).label);
    const group = make("div", { role: "group", ariaLabel: title }, make("h3", {}, title), ...labels);
    swatches.append(group);
    find("#media").append(make("button", { className: "link", onclick: () => scrollTo(group, 16) }, title));
  }
  [...choices.values()][0].input.checked = true;
  describe();
}

/** @param {string[]} named One or two of `name` or `name:weight`. */
export function chooseStyles(named) {
  const parts = named.map((each) => each.split(":")).filter(([name]) => choices.has(name));
  const [first, second] = parts.map(([name, weight]) => ({ choice: choices.get(name), weight: Number(weight ?? 1) }));
  const last = (second ?? first)?.choice;
  if (!last) return;
  last.input.checked = true;
  blend.checked = Boolean(second);
  pinned = second && first.choice;
  if (second) mix.valueAsNumber = (100 * second.weight) / (first.weight + second.weight) || 50;
  describe();
}

/** @param {File} file */
export async function addOwnPainting(file) {
  const { proxy } = await preparePhoto(file);
  choices.get(OWN)?.label.remove();
  const choice = add(
    { name: OWN, title: file.name, artist: null, year: null, offers: ["description", "painting"] },
    proxy,
  );
  if (pinned?.name === OWN) pinned = choice;
  choice.image.src = URL.createObjectURL(proxy);
  find("#swatches legend").after(choice.label);
  choice.input.checked = true;
  swatches.scrollLeft = 0;
  describe();
}

/** @param {Blob} proxy @param {AbortSignal} signal */
export async function paintSwatches(proxy, signal) {
  const body = new FormData();
  body.set("photo", proxy);
  const pictures = await callJson("/v1/previews/styles", { method: "POST", body, signal });
  for (const [name, { image }] of choices) if (name in pictures) image.src = pictures[name];
}

/** @param {Blob} proxy @param {AbortSignal} signal */
export async function suggestStyles(proxy, signal) {
  const body = new FormData();
  body.set("photo", proxy);
  /** @type {string[]} */
  const names = await callJson("/v1/previews/suggestions", { method: "POST", body, signal });
  const button = (/** @type {string} */ name) =>
    make(
      "button",
      { className: "small", onclick: () => (choices.get(name)?.input.click(), revealChosen()) },
      choices.get(name)?.title ?? name,
    );
  find("#suggested").replaceChildren(make("span", {}, "Suggested for this photo"), ...names.map(button));
}

/** @param {string} name */
export function choose(name) {
  const choice = choices.get(name);
  if (choice) choice.input.checked = true;
  describe();
}

export function stopBlending() {
  blend.checked = false;
  pinned = undefined;
  describe();
}

/** A name for a learned style, which replaces none. @param {string} title */
export function freeName(title) {
  const words = title
    .replace(/\.\w+$/, "")
    .normalize()
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? ["style"];
  const stem = words.join("-").slice(0, 50);
  let name = stem;
  for (let number = 2; choices.has(name) || taken.has(name); number++) name = `${stem}-${number}`;
  taken.add(name);
  return name;
}

export function revealChosen() {
  scrollTo(chosen().label, 100);
}

/** @param {HTMLElement} element @param {number} inset In pixels, from the left of the swatches. */
function scrollTo(element, inset) {
  swatches.scrollLeft += element.getBoundingClientRect().left - swatches.getBoundingClientRect().left - inset;
}

/** The pinned style and the share of the chosen one, while blending. */
export const blending = () => pinned && { first: pinned, percent: mix.valueAsNumber };

/** @param {Style} style @param {string | Blob} source */
function add(style, source) {
  const input = make("input", { type: "radio", name: "style", value: style.name });
  const image = make("img", { alt: "" });
  const choice = {
    ...style,
    source,
    input,
    image,
    label: make("label", { title: style.title }, input, image, make("span", {}, style.title)),
  };
  choices.set(style.name, choice);
  return choice;
}

function describe() {
  const { title, artist, year, credit } = chosen();
  const waiting = pinned === chosen();
  find("#credit").textContent = waiting
    ? "Now choose a second style"
    : artist
      ? [`${artist}, ${year}`, title, credit].filter(Boolean).join(" · ")
      : title;
  find("#mix").hidden = !pinned || waiting;
  find("#mix :first-child").textContent = pinned?.title ?? "";
  find("#mix :last-child").textContent = title;
  for (const choice of choices.values()) choice.label.classList.toggle("pinned", choice === pinned);
}

blend.oninput = () => (pinned = blend.checked ? chosen() : undefined);
find("#palette").addEventListener("input", describe);
