/** The visitor's own styles: adding a painting, and renaming or removing a style. */

import { call } from "../api.js";
import { ask, find } from "../dom.js";
import { onClick } from "../notice.js";
import { randomId } from "../storage.js";
import { preparePhoto } from "./photos.js";
import { state, update } from "./state.js";
import { choices, chooseStyle, defaultStyle, loadStyles, replaceStyle, ticked } from "./styles.js";

/** @param {File} file */
export async function addOwnPainting(file) {
  const { proxy } = await preparePhoto(file);
  const name = `own ${randomId()}`; // no name on the server has a space
  update({ own: [{ name, title: file.name, file: proxy, picture: proxy }, ...state.own] }, true);
  chooseStyle(name);
}

export const showOwnStyleTools = () => (find("#own-tools").hidden = !ticked()?.keeper);

/** @param {string} method @param {unknown} [json] */
function callForTicked(method, json) {
  const { name = "", keeper } = ticked() ?? {};
  const url = `/v1/account/styles/${encodeURIComponent(name)}`;
  return call(url, { method, json, ...(keeper === "studio" && { key: "" }) });
}

onClick(find("#rename-style"), async () => {
  const [style, input] = [ticked(), find("#style-name", HTMLInputElement)];
  input.value = style?.title ?? "";
  if (!style || !(await ask(find("#renaming", HTMLDialogElement)))) return;
  const title = input.value.trim();
  if (title === style.title) return;
  if (style.keeper === "browser") {
    return update({ own: state.own.map((each) => (each.name === style.name ? { ...each, title } : each)) });
  }
  const before = choices().map(({ name }) => name);
  await callForTicked("PATCH", { name: title });
  await loadStyles();
  replaceStyle(style.name, choices().find(({ name }) => !before.includes(name))?.name ?? style.name);
  update({});
});

onClick(find("#remove-style"), async () => {
  const style = ticked();
  if (!style || !(await ask(find("#removing", HTMLDialogElement)))) return;
  if (style.keeper !== "browser") await callForTicked("DELETE").then(loadStyles);
  replaceStyle(style.name, defaultStyle().name);
  update({ own: state.own.filter(({ name }) => name !== style.name) });
});
