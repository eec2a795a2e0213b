// The counts at a line on the live picture.

import { title } from "./colours.js";
import { restartCounting } from "./detecting.js";
import { $, element } from "./dom.js";
import { state, update, watch } from "./state.js";

const ARROWS = "→↘↓↙←↖↑↗";

function show() {
  const { line, counts, mode, objects } = state;
  $("counting").hidden = !line || mode !== "try";
  if (!line) return;
  // For a line that is drawn from top to bottom, forward is from left to right.
  const eighths = Math.round(Math.atan2(line[0] - line[2], line[3] - line[1]) / (Math.PI / 4));
  $("forward").textContent = `Forward ${ARROWS.at(eighths)}`;
  $("back").textContent = `Back ${ARROWS.at((eighths + 4) % 8)}`;
  const { seen, lines: [{ forward, back }] } = counts ?? { seen: {}, lines: [{ forward: {}, back: {} }] };
  const cell = (name) => (tally) => element("td", {}, `${Object.hasOwn(tally, name) ? tally[name] : 0}`);
  const row = (name) => element("tr", {}, element("th", { scope: "row" }, title({ name })), ...[seen, forward, back].map(cell(name)));
  const names = Object.keys(seen);
  $("counts").replaceChildren(...(names.length ? names : objects.slice(0, 3).map(({ name }) => name)).map(row));
}

export function startCounting() {
  $("place-line").onclick = () => {
    const middle = Math.round(state.picture.width / 2);
    update({ line: [middle, 0, middle, state.picture.height] });
  };
  $("recount").onclick = restartCounting;
  $("drop-line").onclick = () => (update({ line: null }), $("place-line").focus());
  watch(["picture"], () => update({ line: null }));
  watch(["line", "counts", "mode", "objects"], show);
}
