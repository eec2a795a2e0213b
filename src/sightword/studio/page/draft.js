// Drawing and adjusting a box, by mouse, finger or keyboard.

import { $ } from "./dom.js";
import { position } from "./stage.js";
import { state, update, watch } from "./state.js";

const SMALLEST = 8; // pixels, on the screen and in the photo
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const frame = $("frame");

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const spanning = ([ax, ay], [bx, by]) => [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];

function pointAt({ clientX, clientY }) {
  const { left, top, width, height } = frame.getBoundingClientRect();
  return [
    clamp((clientX - left) / width, 0, 1) * state.photo.width,
    clamp((clientY - top) / height, 0, 1) * state.photo.height,
  ];
}

function moved([x0, y0, x1, y1], dx, dy) {
  dx = clamp(dx, -x0, state.photo.width - x1);
  dy = clamp(dy, -y0, state.photo.height - y1);
  return [x0 + dx, y0 + dy, x1 + dx, y1 + dy];
}

function resized([x0, y0, x1, y1], dx, dy) {
  const { width, height } = state.photo;
  return [x0, y0, clamp(x1 + dx, x0 + SMALLEST, width), clamp(y1 + dy, y0 + SMALLEST, height)];
}

/** How the box follows the pointer, by what was pressed: a corner, the box, or the photo. */
function follower(target, start, box) {
  if (target.dataset.corner) {
    const opposite = target.dataset.corner.split(" ").map((side) => box[(+side + 2) % 4]);
    return (point) => spanning(opposite, point);
  }
  if (target === $("draft")) return ([x, y]) => moved(box, x - start[0], y - start[1]);
  return (point) => spanning(start, point);
}

function press(down) {
  if (!state.photo || down.button !== 0 || !down.isPrimary) return;
  const { draft: before, photo } = state;
  const follow = follower(down.target, pointAt(down), before);
  const drag = new AbortController();
  const listen = (type, react) => {
    const ours = (event) => event.pointerId === down.pointerId && state.photo === photo && react(event);
    frame.addEventListener(type, ours, { signal: drag.signal });
  };
  frame.setPointerCapture(down.pointerId);
  frame.addEventListener("lostpointercapture", () => drag.abort(), { signal: drag.signal });
  listen("pointermove", (event) => update({ draft: follow(pointAt(event)) }));
  listen("pointercancel", () => update({ draft: before }));
  listen("pointerup", (event) => {
    const box = follow(pointAt(event));
    const least = SMALLEST * Math.max(1, photo.width / frame.clientWidth);
    if (Math.min(box[2] - box[0], box[3] - box[1]) < least) return update({ draft: before });
    update({ draft: box });
    // On a phone, the keyboard would cover the box before it is adjusted.
    if (event.pointerType !== "touch") editName();
  });
}

function editName() {
  $("name").focus();
  $("name").select();
}

function nudge(event) {
  if (event.key === "Enter") {
    editName();
  } else if (event.key in ARROWS) {
    const step = Math.max(state.photo.width, state.photo.height) / 100;
    const [dx, dy] = ARROWS[event.key].map((direction) => direction * step);
    update({ draft: (event.shiftKey ? resized : moved)(state.draft, dx, dy) });
  } else {
    return;
  }
  event.preventDefault();
}

export function placeDraft(xyxy) {
  update({ draft: xyxy });
  $("draft").focus();
}

export function startDraft() {
  frame.onpointerdown = press;
  $("draft").onkeydown = nudge;
  $("place").onclick = () => {
    const { width, height } = state.photo;
    placeDraft([0.35 * width, 0.35 * height, 0.65 * width, 0.65 * height]);
  };
  watch(["photo"], () => update({ draft: null, kept: [] }));
  watch(["draft"], () => {
    $("draft").hidden = !state.draft;
    if (state.draft) position($("draft"), state.draft, state.photo);
  });
}
