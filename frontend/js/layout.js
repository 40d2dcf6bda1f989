/** The header and footer of every page. */

import { make } from "./dom.js";

const PAGES = { "/": "Studio", "/gallery.html": "Gallery", "/developers.html": "API" };
const here = location.pathname.replace("index.html", "");
const links = Object.entries(PAGES).map(([href, name]) =>
  make("a", { href, ariaCurrent: href === here ? "page" : null }, name),
);
const icon = make("img", { src: "/pictures/icon.svg", alt: "", width: 24, height: 24 });

document.body.prepend(
  make("header", {}, make("a", { className: "brand", href: "/" }, icon, "DeepConvArt"), make("nav", {}, ...links)),
);
document.body.append(
  make(
    "footer",
    {},
    make("span", {}, "Private unless you publish it."),
    make("a", { href: "/privacy.html" }, "Privacy"),
  ),
);
