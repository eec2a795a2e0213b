// Drawing the boxes, masks, outlines, centres and the counting line over the picture.

import { BOX_KEYS, boxInHand, shownBoxes } from "./boxes.js";
import { showCaptions } from "./captions.js";
import { painted } from "./colours.js";
import { $, element } from "./dom.js";
import { state, watch } from "./state.js";

function position(node, [x0, y0, x1, y1]) {
  const { width, height } = state.picture;
  const shares = { left: x0 / width, top: y0 / height, width: (x1 - x0) / width, height: (y1 - y0) / height };
  for (const [side, share] of Object.entries(shares)) node.style[side] = `${100 * share}%`;
  return node;
}

function rectangle({ key, role, kind = "", name, xyxy, outline }) {
  const node = element("div", { className: `box ${role} ${kind}` });
  node.classList.toggle("outlined", role === "found" && Boolean(outline));
  node.dataset.key = key;
  return painted(position(node, xyxy), name);
}

function path(className, d, name) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", "path");
  node.setAttribute("class", className);
  node.setAttribute("d", d);
  return painted(node, name);
}

const polygon = (corners) => `M${corners.join("L")}Z`;

function shapes({ name, polygons, outline, centre }) {
  return [
    polygons && path("mask", polygons.map(polygon).join(""), name),
    ...(outline ? ["edge", "outline"] : []).map((part) => path(part, polygon(outline), name)),
    ...(centre ? ["rim", "centre"] : []).map((part) => path(part, `M${centre}h0`, name)),
  ].filter(Boolean);
}

/** With an arrowhead that points forward. */
function countingLine([x0, y0, x1, y1]) {
  const size = 12 / state.view.scale / (Math.hypot(x1 - x0, y1 - y0) || 1);
  const [x, y, dx, dy] = [(x0 + x1) / 2, (y0 + y1) / 2, (x1 - x0) * size, (y1 - y0) * size];
  const d = `M${x0},${y0}L${x1},${y1}${polygon([[x - dx, y - dy], [x + dy, y - dx], [x + dx, y + dy]])}`;
  return [path("line rim", d), path("line", d)];
}

function showBoxes() {
  const { picture, line, mode } = state;
  if (!picture) return;
  const boxes = shownBoxes();
  $("boxes").replaceChildren(...boxes.map(rectangle));
  $("shapes").setAttribute("viewBox", `0 0 ${picture.width} ${picture.height}`);
  $("shapes").replaceChildren(
    ...boxes.filter(({ role }) => role === "found").flatMap(shapes),
    ...(line && mode === "try" ? countingLine(line) : []),
  );
  showCaptions(boxes);
  light();
}

function showSelection() {
  const box = boxInHand();
  if (!box && document.activeElement === $("selection")) $("stage").focus({ preventScroll: true });
  $("selection").hidden = !box;
  if (box) position($("selection"), box.xyxy);
}

/** A box, its caption and its row light up together. */
export function light() {
  for (const node of document.querySelectorAll("[data-key]")) {
    node.classList.toggle("lit", [state.selected, state.pointed].includes(node.dataset.key));
  }
}

export function startOverlay() {
  watch([...BOX_KEYS, "view", "line", "objects"], showBoxes);
  watch([...BOX_KEYS, "selected"], showSelection);
  watch(["selected", "pointed"], light);
}
