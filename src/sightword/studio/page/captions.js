// Captions, each beside its box, inside the stage, and clear of the others.

import { wording } from "./boxes.js";
import { painted } from "./colours.js";
import { $, element } from "./dom.js";
import { clamp, shared } from "./geometry.js";
import { toStage } from "./viewport.js";

function text(box) {
  const detail = box.role === "offer" ? "?" : box.score === undefined ? "" : ` ${box.score.toFixed(2)}`;
  return `${box.number} · ${wording(box)}${detail}`;
}

function caption(box, words) {
  const node = painted(element("span", { className: "caption" }, words), box.name);
  node.dataset.key = box.key;
  return node;
}

/** Above the box, else below it, else inside; at either end. */
function spots([x0, y0, x1, y1], [width, height], [, , right, bottom]) {
  const corners = [y0 - height, y1, y0, y1 - height].flatMap((y) => [[x0, y], [x1 - width, y]]);
  return corners.map(([x, y]) => {
    const [left, top] = [clamp(x, 0, right - width), clamp(y, 0, bottom - height)];
    return [left, top, left + width, top + height];
  });
}

/** Where there is no room for a whole caption, the number stands for it. */
export function showCaptions(boxes) {
  const layer = $("captions");
  const choices = boxes.map((box) => [caption(box, text(box)), caption(box, `${box.number}`)]);
  layer.replaceChildren(...choices.flat());
  const room = [0, 0, layer.clientWidth, layer.clientHeight];
  const sizes = new Map(choices.flat().map((node) => [node, [node.offsetWidth + 1, node.offsetHeight + 1]]));
  const places = boxes.map(({ xyxy }) => [...toStage(xyxy.slice(0, 2)), ...toStage(xyxy.slice(2))]);
  const placed = new Map();
  const isFree = (spot) => [...placed.values()].every((other) => !shared(spot, other));
  places.forEach((place, i) => {
    if (!shared(place, room)) return;
    // A caption that lies on a neighbour could be taken for that one's.
    const crowding = (spot) => places.filter((other) => other !== place && shared(spot, other)).length;
    const narrow = boxes.length > 6 && sizes.get(choices[i][0])[0] > 2 * (place[2] - place[0]);
    for (const node of choices[i].slice(narrow ? 1 : 0)) {
      const [spot] = spots(place, sizes.get(node), room).filter(isFree).sort((a, b) => crowding(a) - crowding(b));
      if (spot) return placed.set(node, spot);
    }
  });
  for (const [node, [left, top]] of placed) Object.assign(node.style, { left: `${left}px`, top: `${top}px` });
  layer.replaceChildren(...placed.keys());
}
