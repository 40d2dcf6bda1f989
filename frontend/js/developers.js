/** The developers' page: prices, buying credits, and an account's balance. */
/** @import { Pack } from "./types.js" */

import "./layout.js";
import { callJson, catalogue, Refusal } from "./api.js";
import { counted, find, make } from "./dom.js";
import { attempt, clearNotice } from "./notice.js";

const PENDING = "pending checkouts"; // kept from before paying until the key is shown, in case the tab is closed
const TIMED = ["gatys", "quilt"];
const keyInput = find("#key", HTMLInputElement);

const authorised = () => ({ Authorization: `Bearer ${encodeURIComponent(keyInput.value.trim())}` });
/** @returns {string[]} */
const pending = () => JSON.parse(localStorage.getItem(PENDING) ?? "[]");
/** @param {string[]} ids */
const setPending = (ids) => localStorage.setItem(PENDING, JSON.stringify([...new Set(ids)]));
/** @param {string} text */
const numberCell = (text) => make("td", { className: "number" }, text);

/** @param {number} cents In the currency's smallest unit. @param {string} currency @param {number} extraDigits */
function money(cents, currency, extraDigits = 0) {
  const digits =
    new Intl.NumberFormat("en", { style: "currency", currency }).resolvedOptions().maximumFractionDigits ?? 2;
  return (cents / 10 ** digits).toLocaleString("en", {
    style: "currency",
    currency,
    maximumFractionDigits: digits + extraDigits,
  });
}

async function showPrices() {
  const { methods, packs, video, learning } = await catalogue();
  const [pack] = packs;
  const rows = methods.flatMap(({ title, tiers }) =>
    tiers.toReversed().map(({ when, credits_per_megapixel: rate, phone_photo_credits: credits }) => {
      const name = [title, ...Object.entries(when).map(([setting, value]) => `${value} ${setting}`)].join(", ");
      const cost = pack ? money((credits * pack.cents) / pack.credits, pack.currency, 1) : counted(credits, "credit");
      return make("tr", {}, make("td", {}, name), numberCell(String(rate)), numberCell(cost));
    }),
  );
  find("#prices").replaceChildren(...rows);
  const timed = methods.filter(({ name }) => TIMED.includes(name)).map(({ title }) => title);
  find("#other-prices").textContent = [
    `Time is charged as well for ${timed.join(" and ")}.`,
    `A video costs ${counted(video.credits_per_megapixel, "credit")} a megapixel for every ten frames.`,
    learning.available ? `Teaching StyleBank a style costs ${counted(learning.credits_per_megapixel, "credit")}.` : "",
  ].join(" ");
  find("#packs").replaceChildren(...packs.map(buyButton));
  find("#selling").textContent = pack
    ? "Paying gives you a new key. To top up one that you have, enter it below first. Credits do not expire."
    : "This site does not sell credits. Its operator makes keys with “deepconvart keys create”.";
}

/** @param {Pack} pack */
function buyButton({ credits, cents, currency }) {
  async function buy() {
    const { id, url } = await callJson("/v1/checkout", {
      json: { credits },
      headers: keyInput.value ? authorised() : {},
    });
    setPending([...pending(), id]);
    location.assign(url);
  }
  return make(
    "button",
    { onclick: () => attempt(buy) },
    `Buy ${counted(credits, "credit")} for ${money(cents, currency)}`,
  );
}

/** @param {string} checkout @param {boolean} returning Whether the visitor has just come from paying. */
async function collect(checkout, returning) {
  const forget = () => setPending(pending().filter((id) => id !== checkout));
  let key;
  try {
    ({ key } = await callJson("/v1/checkout/key", { json: { checkout } }));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (["expired", "not_found"].includes(error.code)) forget();
    if (returning || error.passing) throw Object.assign(error, { passing: error.passing || error.code === "unpaid" });
    return;
  }
  find("#purchase").hidden = false;
  find("#purchase p").textContent = key
    ? "This is your API key. Store it now: we keep only its hash."
    : "The credits are in your account.";
  forget();
  if (!key) return;
  find("#new-key").append(`${key}\n`);
  keyInput.value = key;
  await showAccount();
}

async function showAccount() {
  find("#balance").textContent = "";
  find("#usage tbody").replaceChildren();
  const { credits } = await callJson("/v1/account", { headers: authorised() });
  find("#balance").textContent = counted(credits, "credit");
  await showUsage();
}

/** @param {number} [cursor] */
async function showUsage(cursor) {
  const { items, next } = await callJson(`/v1/account/usage${cursor ? `?cursor=${cursor}` : ""}`, {
    headers: authorised(),
  });
  for (const { created_at, kind, credits } of items) {
    const cells = [new Date(created_at).toLocaleString(), kind].map((text) => make("td", {}, text));
    find("#usage tbody").append(
      make("tr", {}, ...cells, numberCell(credits.toLocaleString("en", { signDisplay: "always" }))),
    );
  }
  find("#usage").hidden = false;
  Object.assign(find("#older"), { hidden: !next, onclick: () => attempt(() => showUsage(next)) });
}

const command = `curl -fL --retry 3 ${location.origin}/v1/jobs \\
  -H "Authorization: Bearer $KEY" -H "Accept: image/jpeg" \\
  -H "Idempotency-Key: $(date +%s)-$$-$RANDOM" \\
  -F photo=@me.jpg -F style=starry-night -o out.jpg`;
find("#curl").textContent = command;
find("#copy").hidden = !navigator.clipboard;
find("#copy").onclick = () =>
  attempt(async () => {
    await navigator.clipboard.writeText(command);
    find("#copy").textContent = "Copied";
  });
find("#lookup").onsubmit = (event) => {
  event.preventDefault();
  clearNotice();
  attempt(showAccount);
};

await attempt(showPrices);
const returned = new URLSearchParams(location.search).get("checkout");
for (const checkout of new Set([...pending(), ...(returned ? [returned] : [])])) {
  await attempt(() => collect(checkout, checkout === returned));
}
