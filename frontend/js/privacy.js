/** Fills in how long this site keeps things, which its operator decides. */

import "./layout.js";
import { catalogue } from "./api.js";
import { counted } from "./words.js";

const { limits } = await catalogue();
for (const span of document.querySelectorAll("[data-limit]")) {
  span.textContent = counted(limits[span.getAttribute("data-limit") ?? ""], "day");
}
