/** The front page's addresses: `/` welcomes, `#studio` edits, `#sending.KEY` sends, and `#JOB.TOKEN` is a painting. */

import "../layout.js";
import { apiKey, call } from "../api.js";
import { find } from "../dom.js";
import { entryOf, remember } from "../jobs.js";
import { attempt, clear, onClick, tell } from "../notice.js";
import { go, replace, startRouter } from "../router.js";
import { balance } from "../session.js";
import { listed } from "../words.js";
import { mayPaint, showEstimate } from "./estimate.js";
import { showLearning } from "./learning.js";
import { applyLook } from "./look.js";
import { dropImpossibleChoices, method, settingsFor, video } from "./methods.js";
import { addOwnPainting, showOwnStyleTools } from "./own_styles.js";
import { revealTicked, showPalette } from "./palette.js";
import { preparePhoto } from "./photos.js";
import { preview, previewWhileDragging, stopPreview } from "./preview.js";
import { followView, showRegions } from "./regions.js";
import { fieldsOf, paintingFields } from "./request.js";
import { say, showJob, showSending, STUDIO } from "./result.js";
import { showSettings } from "./settings.js";
import * as stage from "./stage.js";
import { onChange, startOver, state, update } from "./state.js";
import { dropMissingStyles, loadStyles, stylesInUse } from "./styles.js";
import { onFileChosen, onPhoto } from "./welcome.js";

const OPENING_MS = 500;

let visit = new AbortController();
let openings = 0;
const inStudio = () => location.hash === "#studio" && Boolean(state.photo);

/** @param {File} file */
async function choosePhoto(file) {
  call("/v1/jobs/wake", { method: "POST" }).catch(() => {}); // only a head start
  const [opening, slow] = [++openings, setTimeout(() => tell("opening", `Opening ${file.name}…`), OPENING_MS)];
  const photo = await preparePhoto(file).finally(() => (clearTimeout(slow), clear("opening")));
  if (opening !== openings) return;
  const { depth, ...settings } = state.settings; // a depth map belongs to one photo
  const videoSize = state.videoSize?.automatic ? undefined : state.videoSize;
  update({ photo, settings, videoSize, regions: undefined, lastJob: undefined }, true);
  clear("look");
  stage.blank();
  go(STUDIO);
}

/** Draw the studio from its state. Where a choice cannot work, the visitor is told what replaces it. */
function showStudio() {
  if (!inStudio()) return;
  attempt("regions", followView);
  const missing = dropMissingStyles().map((name) => `The style ${name} is no longer here.`);
  const changes = [...missing, ...dropImpossibleChoices()];
  if (changes.length) tell("method", changes.join(" "));
  if (state.photo?.video && !video()) tell("video", "Whole videos need credits here, so this is its first frame.");
  else clear("video");
  showPalette();
  showOwnStyleTools();
  showLearning();
  showRegions();
  showSettings();
  showEstimate();
  preview();
}

/** @param {"welcome" | "studio" | "result"} screen */
function enter(screen) {
  visit.abort();
  stopPreview();
  clear("preview", "result", "publication", "video", "download", "publish", "withdraw", "delete");
  stage.setCaveat("");
  find("#welcome").hidden = screen !== "welcome";
  find("#studio").hidden = screen === "welcome";
  find("#palette").hidden = find("#controls").hidden = screen !== "studio";
  find("#result").hidden = screen !== "result";
  scrollTo(0, 0);
  if (screen !== "welcome") find(screen === "studio" ? "#studio h1" : "#result-heading").focus({ preventScroll: true });
  return (visit = new AbortController()).signal;
}

async function route() {
  const [{ hash }, { photo }] = [location, state];
  if (/^#(job_|sending\.)/.test(hash)) return showPainting(hash);
  if (hash && !inStudio()) return replace("/");
  const signal = enter(hash ? "studio" : "welcome");
  find("#resume").hidden = !photo;
  find("#resume a").textContent = `Go on with ${photo?.file.name}`;
  if (!photo || !hash) return;
  stage.offerViews(["painting", "wipe", "methods", ...(photo.video ? [] : ["regions"])]);
  const images = [stage.original, ...(stage.painting.src ? [] : [stage.painting])];
  await Promise.all(images.map((image) => stage.show(image, photo.proxy, signal)));
  showStudio();
  revealTicked();
}

/** @param {string} hash */
async function showPainting(hash) {
  const signal = enter("result");
  const key = /^#sending\.(secret_\w{32})$/.exec(hash)?.[1];
  // Only the last painting of the photo at hand can be compared with it, and has the preview as its stand-in.
  const photo = state.lastJob && state.lastJob === (key ?? entryOf(hash)?.key) ? state.photo : undefined;
  stage.offerViews(photo ? ["painting", "wipe"] : ["painting"]);
  if (photo) stage.show(stage.original, photo.proxy, signal);
  if (!photo) stage.blank();
  if (stage.painting.src) stage.setCaveat("Preview");
  if (key) await showSending(key, signal);
  else if (/^#job_[0-9a-f]{38}\.\w*$/.test(hash)) await attempt("result", () => showJob(hash, signal));
  else say("It is not here", "This link is incomplete. Copy all of it, or look under “Your paintings”.");
}

async function paint() {
  const { photo } = state;
  if (!photo || !(await mayPaint())) return;
  // Without the right to paint a video, its first frame is painted.
  const source = photo.video && !video() ? photo.proxy : photo.file;
  const fields = [
    ...fieldsOf({ photo: source, ...(video() && { video: video()?.format }) }),
    ...(await paintingFields(method(), settingsFor(method()))),
  ];
  const style = listed(stylesInUse().map(({ title }) => title));
  const key = remember({ name: photo.file.name, style, thumbnail: stage.thumbnail() });
  await update({ sending: { key, url: "/v1/jobs", method: "POST", fields }, lastJob: key }, true);
  clear("paint", "look", "method");
  go(`/#sending.${key}`);
}

/** Let the studio open while offline. The files that came before the worker are cached here. */
async function prepareForOffline() {
  if (!navigator.serviceWorker || navigator.serviceWorker.controller) return;
  if (!(await navigator.serviceWorker.register("/offline.js"))) return;
  const paths = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
  const files = paths.filter((path) => /^\/(js|css|fonts)\//.test(path));
  await (await caches.open("site")).addAll([...new Set(["/", "/v1/methods", "/v1/styles", ...files])]);
}

await loadStyles();
onChange(showStudio);
find("#views").addEventListener("change", showStudio);
find("#zoom").addEventListener("click", showStudio);
find("#studio").addEventListener("input", ({ target }) => {
  if (target instanceof HTMLElement && target.matches(":is(#settings, #mix) [type=range]")) previewWhileDragging();
});
// What the visitor chooses next makes a notice about their last choice stale.
for (const part of ["#methods", "#swatches"])
  find(part).addEventListener("change", () => clear("method", "look"), true);
onClick(find("#paint"), paint);
for (const button of document.querySelectorAll("[data-starts-over]")) {
  onClick(/** @type {HTMLElement} */ (button), () => startOver().then(() => (stage.blank(), replace("/"))));
}
onFileChosen("#style-input", addOwnPainting);
apiKey.onChange(() => attempt("styles", () => loadStyles().then(inStudio() ? showStudio : route)));
balance.onChange(() => inStudio() && showEstimate());

if (location.search.includes("style=")) {
  const differences = applyLook(new URLSearchParams(location.search));
  if (!state.photo) tell("look", "That look is ready. Now choose a photo to paint with it.");
  if (differences.length) tell("method", `The look will differ. ${differences.join(" ")}`);
  history.replaceState(null, "", state.photo ? STUDIO : "/");
}
startRouter(route);
onPhoto(choosePhoto);
prepareForOffline().catch(() => {}); // storage may be blocked
