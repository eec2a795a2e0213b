// One colour for each object, light enough to carry dark text.

import { element } from "./dom.js";
import { state } from "./state.js";

export function painted(node, name) {
  const number = state.objects.findIndex((known) => known.name === name);
  // Steps of the golden angle keep any number of hues apart.
  const colour = number < 0 ? "#fff" : `hsl(${(175 + 137.5 * number) % 360} 90% 66%)`;
  node.style.setProperty("--colour", colour);
  return node;
}

export function title(name, ...more) {
  const dot = painted(element("span", { className: "dot" }), name);
  return element("span", { className: "title" }, dot, element("strong", { dir: "auto" }, name), ...more);
}
