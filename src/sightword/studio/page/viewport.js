// Zooming and panning, by wheel, buttons, keys or two fingers.

import { $, enable } from "./dom.js";
import { clamp, contains } from "./geometry.js";
import { state, update, watch } from "./state.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 1.6;
const LARGEST = 8; // screen pixels for one of the picture
const stage = $("stage");
const pointers = new Map();
let zoom = 1;

export const toStage = ([x, y]) => [state.view.left + x * state.view.scale, state.view.top + y * state.view.scale];

function onStage({ clientX, clientY }) {
  const { left, top } = stage.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

const fromStage = ([x, y]) => [(x - state.view.left) / state.view.scale, (y - state.view.top) / state.view.scale];
const middle = () => [stage.clientWidth / 2, stage.clientHeight / 2];

/** The nearest point of the picture to a pointer. */
export function pointAt(event) {
  const [x, y] = fromStage(onStage(event));
  return [clamp(x, 0, state.picture.width), clamp(y, 0, state.picture.height)];
}

/** The corners of what the stage shows. */
export function visible() {
  const { width, height } = state.picture;
  const corners = [...fromStage([0, 0]), ...fromStage([stage.clientWidth, stage.clientHeight])];
  return corners.map((value, i) => clamp(value, 0, i % 2 ? height : width));
}

/** Put a point of the picture at a point of the stage, as far as the edges allow. */
function place(wanted, [x, y], [stageX, stageY]) {
  if (!state.picture) return;
  const { width, height } = state.picture;
  const fit = Math.min(stage.clientWidth / width, stage.clientHeight / height);
  zoom = clamp(wanted, 1, Math.max(2, LARGEST / fit));
  const scale = fit * zoom;
  const within = (offset, spare) => (spare >= 0 ? spare / 2 : clamp(offset, spare, 0));
  const left = within(stageX - x * scale, stage.clientWidth - width * scale);
  const top = within(stageY - y * scale, stage.clientHeight - height * scale);
  for (const [side, pixels] of Object.entries({ left, top, width: width * scale, height: height * scale })) {
    $("frame").style[side] = `${pixels}px`;
  }
  if (zoom === 1) setPanning(false);
  for (const id of ["zoom-out", "zoom-fit", "pan"]) enable($(id), zoom > 1);
  update({ view: { left, top, scale } });
}

const move = (factor, from = middle(), to = from) => place(zoom * factor, fromStage(from), to);
const showAll = () => place(1, [0, 0], [0, 0]);

export function reveal([x0, y0, x1, y1]) {
  const centre = [(x0 + x1) / 2, (y0 + y1) / 2];
  if (!contains(visible(), centre)) place(zoom, centre, middle());
}

function setPanning(on) {
  $("pan").setAttribute("aria-pressed", on);
  stage.classList.toggle("panning", on);
}

/** Whether a press moves the picture, and so draws nothing. */
export const isPanning = (down) => down.button !== 0 || !down.isPrimary || stage.classList.contains("panning");

function follow(event) {
  const pointer = pointers.get(event.pointerId);
  if (!pointer) return;
  const [from, to] = [pointer.at, onStage(event)];
  const other = [...pointers.values()].find((each) => each !== pointer)?.at;
  pointer.at = to;
  if (other) {
    const gap = ([x, y]) => Math.max(1, Math.hypot(x - other[0], y - other[1]));
    move(gap(to) / gap(from), ...[from, to].map(([x, y]) => [(x + other[0]) / 2, (y + other[1]) / 2]));
  } else if (pointer.pans) {
    move(1, from, to);
  }
}

function turnWheel(event) {
  if (zoom === 1 && event.deltaY >= 0) return; // the page scrolls
  event.preventDefault();
  // A pinch on a touchpad comes as small steps with Ctrl.
  move(STEP ** clamp(-event.deltaY / (event.ctrlKey ? 40 : 120), -1, 1), onStage(event));
}

function pressKey(event) {
  const [factor, arrow] = [{ "+": STEP, "=": STEP, "-": 1 / STEP }[event.key], ARROWS[event.key]];
  if (event.ctrlKey || event.metaKey) return;
  if (factor) move(factor);
  else if (arrow && zoom > 1 && event.target === stage) move(1, [60 * arrow[0], 60 * arrow[1]], [0, 0]);
  else return;
  event.preventDefault();
}

export function startViewport() {
  $("zoom-in").onclick = () => move(STEP);
  $("zoom-out").onclick = () => move(1 / STEP);
  $("zoom-fit").onclick = showAll;
  $("pan").onclick = () => setPanning(!stage.classList.contains("panning"));
  stage.addEventListener("wheel", turnWheel, { passive: false });
  stage.addEventListener("keydown", pressKey);
  stage.addEventListener("contextmenu", (event) => event.preventDefault());
  stage.addEventListener("pointerdown", (down) => {
    stage.setPointerCapture(down.pointerId);
    pointers.set(down.pointerId, { at: onStage(down), pans: isPanning(down) });
  });
  stage.addEventListener("pointermove", follow);
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, ({ pointerId }) => pointers.delete(pointerId));
  watch(["picture"], showAll);
  new ResizeObserver(() => state.picture && move(1)).observe(stage);
}
