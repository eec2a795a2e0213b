// Each object's colour, which is the one it has in the library's own drawings.

import { element } from "./dom.js";
import { state } from "./state.js";

export function painted(node, name) {
  node.style.setProperty("--colour", state.objects.find((known) => known.name === name)?.colour ?? "#fff");
  return node;
}

/** A name after its colour, with the number of its box if it has one, and a remark. */
export function title({ name, number, text = name }, remark) {
  const dot = painted(element("span", { className: "dot" }, number && `${number}`), name);
  const aside = remark && element("span", { className: "muted small" }, remark);
  return element("span", { className: "title" }, dot, element("strong", { dir: "auto" }, text), aside);
}
