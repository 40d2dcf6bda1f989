/** The account page: signing in and out, the balance, keys and usage. */
/** @import { Key, Usage } from "./types.js" */

import "./layout.js";
import { apiKey, call, callJson, catalogue, persistently } from "./api.js";
import { collectPurchases, newKeys, offerPacks } from "./buying.js";
import { ask, cell, find, make } from "./dom.js";
import { attempt, onClick } from "./notice.js";
import { isSignedIn, loadAccount, signIn, signOut } from "./session.js";
import { counted, dated } from "./words.js";

/** @type {Record<string, string>} */
const KINDS = { charge: "Job", refund: "Refund", grant: "Gift", purchase: "Purchase", reversal: "Payment reversed" };

const keyInput = find("#key", HTMLInputElement);

async function show() {
  find("#signing-in").hidden = isSignedIn();
  for (const part of document.querySelectorAll("[data-signed-in]")) part.toggleAttribute("hidden", !isSignedIn());
  await offerPacks();
  if (!isSignedIn()) return;
  const { credits, keys } = await persistently(loadAccount);
  find("#balance").textContent = counted(credits, "credit");
  find("#keys").replaceChildren(...keys.map(keyRow));
  await showUsage();
}

/** @param {Key} key */
function keyRow({ id, hint, created_at }) {
  const inUse = apiKey.get().startsWith(hint);
  const revoke = onClick(make("button", { className: "link", ariaLabel: `Revoke ${hint}` }, "Revoke"), async () => {
    if (!(await ask(find("#revoking", HTMLDialogElement)))) return;
    await call(`/v1/account/keys/${id}`, { method: "DELETE" });
    newKeys.set(newKeys.get().filter((key) => !key.startsWith(hint)));
    await (inUse ? signOut() : show());
  });
  const name = make("code", {}, `${hint}…${inUse ? " (signed in)" : ""}`);
  return make("tr", {}, cell(name), cell(dated(created_at)), cell(revoke, "number"));
}

/** @param {number} [cursor] Without one, the list starts again. */
async function showUsage(cursor) {
  /** @type {{items: Usage[], next: number | null}} */
  const { items, next } = await persistently(() => callJson(`/v1/account/usage${cursor ? `?cursor=${cursor}` : ""}`));
  const { methods } = await catalogue();
  const rows = items.map(({ created_at, kind, credits, reference, method }) => {
    const title = methods.find(({ name }) => name === method)?.title ?? method ?? "";
    const isJob = reference.startsWith("job_");
    const name = `${KINDS[kind]}${isJob ? ` …${reference.slice(-6)}` : ""}`;
    const what = method && method !== "learning" ? make("a", { href: `/#${reference}.` }, name) : name;
    const amount = credits.toLocaleString("en", { signDisplay: "exceptZero" });
    const how = isJob && !method ? "deleted" : title;
    return make("tr", { title: reference }, cell(dated(created_at)), cell(what), cell(how), cell(amount, "number"));
  });
  find("#usage")[cursor ? "append" : "replaceChildren"](...rows);
  onClick(find("#older"), () => showUsage(next ?? undefined)).hidden = !next;
}

find("#signing-in form").onsubmit = (event) => {
  event.preventDefault();
  attempt("sign in", () => signIn(keyInput.value).then(() => (keyInput.value = "")));
};
find("#sign-out").onclick = signOut;
onClick(find("#make-key"), async () => {
  const { key } = await callJson("/v1/account/keys", { json: {} });
  newKeys.set([...newKeys.get(), key]);
  find("#new-keys").scrollIntoView({ block: "center" });
  await show();
});
apiKey.onChange(() => attempt("account", show));

const returned = new URLSearchParams(location.search).get("checkout");
await Promise.all([attempt("account", show), collectPurchases(returned)]);
if (returned) history.replaceState(null, "", "/account"); // the checkout's id would sign anyone in
if (!find("#thanks").hidden) await attempt("account", show);
