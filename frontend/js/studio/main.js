/** The front page's three states: no photo yet, the studio, and a painting at full size, whose link is the hash. */
/** @import { Job } from "../types.js" */
/** @import { Photo } from "./photos.js" */

import "../layout.js";
import { call, callJson, catalogue, withPhoto } from "../api.js";
import { find } from "../dom.js";
import { attempt, clearNotice, tell } from "../notice.js";
import { offerLearning } from "./learning.js";
import { keepPhoto, keptPhoto, updatePainting } from "./memory.js";
import { order, stylesInUse } from "./order.js";
import { addOwnPainting, chooseStyles, offerStyles, paintSwatches, revealChosen, suggestStyles } from "./palette.js";
import { preparePhoto, PROXY_SIDE } from "./photos.js";
import { preview, previewWhileDragging, stopPreview } from "./preview.js";
import { clearRegions, syncRegions } from "./regions.js";
import { followJob, linkTo, say } from "./result.js";
import { clearFiles, limitMethods, method, offerSettings, resetValues, setValues, values } from "./settings.js";
import * as stage from "./stage.js";
import { listMyPaintings, onFileChosen, onPhoto } from "./welcome.js";

const ENLARGED_SIDE = "2048"; // a small photo makes a better painting larger than itself

/** @type {Photo | undefined} */
let photo;
/** @type {Promise<void> | undefined} */
let furnished;
let visit = new AbortController();
let swatching = new AbortController();

/** Fill the studio with styles and settings, once, starting from the look that the address names. */
function furnish() {
  return (furnished ??= Promise.all([callJson("/v1/styles"), catalogue()]).then(
    ([styles, methods]) => {
      const look = new URLSearchParams(location.search);
      offerStyles(styles);
      offerSettings(methods);
      chooseStyles(look.getAll("style"));
      setValues(Object.fromEntries(look));
    },
    (error) => {
      furnished = undefined;
      throw error;
    },
  ));
}

/** @param {File} file */
async function usePhoto(file) {
  swatching.abort();
  const { signal } = (swatching = new AbortController());
  const [prepared] = await Promise.all([preparePhoto(file), furnish()]);
  if (signal.aborted) return;
  photo = prepared;
  if (photo.video && !(await catalogue()).video.keyless) {
    photo = { ...photo, video: undefined, file: new File([photo.proxy], file.name) };
  }
  clearRegions();
  clearFiles();
  find("#paint").textContent = photo.video ? "Paint the video" : "Paint at full size";
  const size = find("#settings [name=output_size]", HTMLSelectElement).value || ENLARGED_SIDE;
  if (size === ENLARGED_SIDE) setValues({ output_size: photo.side < PROXY_SIDE && !photo.video ? ENLARGED_SIDE : "" });
  await stage.show(stage.original, photo.proxy);
  return signal;
}

/** @param {File} file */
async function choosePhoto(file) {
  call("/v1/jobs/wake", { method: "POST", quiet: true }).catch(() => {}); // only a head start
  const slow = setTimeout(() => tell(`Opening ${file.name}…`), 500);
  const signal = await usePhoto(file).finally(() => clearTimeout(slow));
  if (!signal || !photo) return;
  const { proxy } = photo;
  clearNotice();
  keepPhoto(file);
  await stage.show(stage.painting, proxy);
  await navigate("");
  if (photo.file !== file) tell("Here, whole videos need an API key, so this is its first frame.");
  await attempt(() => showStyles(proxy, signal));
}

/** @param {Blob} proxy @param {AbortSignal} signal */
async function showStyles(proxy, signal) {
  await suggestStyles(proxy, signal);
  await paintSwatches(proxy, signal);
}

/** Bring the controls into line with each other, and then the preview. */
function repaint() {
  return attempt(async () => {
    if (!photo || !find("#result").hidden) return;
    await syncRegions(photo.proxy);
    limitMethods(stylesInUse(), Boolean(photo.video));
    offerLearning((await catalogue()).learning.keyless);
    await preview(photo.proxy);
  });
}

/** @param {"welcome" | "studio" | "result"} state */
function enter(state) {
  visit.abort();
  stopPreview();
  find("#welcome").hidden = state !== "welcome";
  find("#studio").hidden = state === "welcome";
  find("#palette").hidden = find("#controls").hidden = state !== "studio";
  find("#result").hidden = state !== "result";
  scrollTo(0, 0);
  if (state !== "welcome") find(state === "studio" ? "#studio h1" : "#result-heading").focus({ preventScroll: true });
  return (visit = new AbortController()).signal;
}

/** @param {string} hash */
function navigate(hash) {
  if (hash !== location.hash) history.pushState(null, "", hash || location.pathname + location.search);
  return route();
}

async function route() {
  const link = location.hash;
  if (/^#job_\w+\.\w*$/.test(link)) {
    const signal = enter("result");
    // Only a painting made from the photo at hand can be compared with it.
    stage.offerViews(
      photo && sessionStorage.getItem(link) === sessionStorage.getItem("photo") ? ["painting", "wipe"] : ["painting"],
    );
    say("Fetching it…", "", ["working", "afterwards"]);
    await attempt(() => followJob(link, signal, () => navigate("")));
  } else if (photo) {
    enter("studio");
    stage.offerViews(["painting", "wipe", "methods", ...(photo.video ? [] : ["regions"])]);
    revealChosen();
    await repaint();
  } else {
    enter("welcome");
    listMyPaintings();
  }
}

function paintFullSize() {
  if (!photo) return;
  const { file, video } = photo;
  const headers = { "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-") };
  const form = order(method(), { ...values(method()), ...(video && { video }) });
  attempt(async () => {
    enter("result");
    say("Painting…", "Sending it…", ["working"]);
    /** @type {Job} */
    const job = await withPhoto(file, form, (options) => callJson("/v1/jobs", { ...options, headers })).catch(
      (error) => {
        enter("studio");
        throw error;
      },
    );
    updatePainting(linkTo(job), { link: linkTo(job), name: file.name, made: Date.now() });
    sessionStorage.setItem(linkTo(job), sessionStorage.getItem("photo") ?? "");
    await navigate(linkTo(job));
  });
}

for (const part of ["#settings", "#palette"]) {
  find(part).addEventListener("input", ({ target }) => {
    if (photo && target instanceof HTMLInputElement && target.type === "range") previewWhileDragging(photo.proxy);
  });
  find(part).addEventListener("change", repaint);
}
find("#views").addEventListener("change", repaint);
find("#reset").onclick = () => (resetValues(), repaint());
find("#paint").onclick = paintFullSize;
find("#back").onclick = () => navigate("");
addEventListener("hashchange", route);
onPhoto(choosePhoto);
onFileChosen("#style-input", (file) => addOwnPainting(file).then(() => void repaint()));

// A reload, a painting's link or a look from the gallery goes on with this tab's photo. The bare address starts afresh.
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
const kept = await keptPhoto();
if (kept && (location.search || location.hash || arrival.type !== "navigate")) {
  await attempt(async () => {
    const signal = await usePhoto(kept);
    if (signal && photo) attempt(showStyles.bind(null, photo.proxy, signal));
  });
} else if (location.search.includes("style=")) {
  tell("That look is ready. Now choose a photo to paint with it.");
}
if (photo || location.hash) route();
else listMyPaintings();
