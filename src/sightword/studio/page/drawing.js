// Drawing, selecting and adjusting boxes, and drawing a line to count at, by mouse, finger or keys.

import { boxInHand, shownBoxes } from "./boxes.js";
import { $ } from "./dom.js";
import { addDraft, edit } from "./drafts.js";
import { area, clamp, contains, spanning } from "./geometry.js";
import { editName } from "./naming.js";
import { tell } from "./notices.js";
import { state, update, watch } from "./state.js";
import { ARROWS, isPanning, pointAt, visible } from "./viewport.js";

const SMALLEST = 8; // pixels of the picture
const STEADY = 5; // pixels of the screen, by which a click may slip
const stage = $("stage");

const isLarge = ([x0, y0, x1, y1]) => Math.min(x1 - x0, y1 - y0) >= SMALLEST;

function moved([x0, y0, x1, y1], dx, dy) {
  dx = clamp(dx, -x0, state.picture.width - x1);
  dy = clamp(dy, -y0, state.picture.height - y1);
  return [x0 + dx, y0 + dy, x1 + dx, y1 + dy];
}

function resized([x0, y0, x1, y1], dx, dy) {
  const { width, height } = state.picture;
  return [x0, y0, clamp(x1 + dx, x0 + SMALLEST, width), clamp(y1 + dy, y0 + SMALLEST, height)];
}

/** The smallest, so that a box inside another can be reached. */
function keyAt(event) {
  const under = shownBoxes().filter(({ xyxy }) => contains(xyxy, pointAt(event)));
  return under.sort((a, b) => area(a.xyxy) - area(b.xyxy))[0]?.key ?? null;
}

// Each kind of drag has a `step` for every point, and an `end` that says whether it stands.

function lineDrag(start) {
  const end = () => Math.hypot(state.line[2] - start[0], state.line[3] - start[1]) >= SMALLEST;
  return { step: (point) => update({ line: [...start, ...point].map(Math.round) }), end };
}

function boxDrag(start, target, byTouch) {
  let box = target.closest("#selection") && boxInHand();
  const opposite = box && target.dataset.corner?.split(" ").map((side) => box.xyxy[(+side + 2) % 4]);
  const from = opposite ?? (box ? null : start);
  let xyxy;
  return {
    step([x, y]) {
      xyxy = from ? spanning(from, [x, y]) : moved(box.xyxy, x - start[0], y - start[1]);
      box ||= addDraft({ xyxy });
      edit(box, { xyxy });
    },
    end() {
      if (!isLarge(xyxy)) {
        tell(`A box must cover ${SMALLEST} pixels of the picture each way.`);
        return false;
      }
      // On a phone, the keyboard would cover the box before it is adjusted.
      if (!byTouch) editName();
      return true;
    },
  };
}

function press(down) {
  if (isPanning(down) || (state.picture.live && state.mode === "teach" && state.collection)) return;
  const { picture, drafts, selected, line } = state;
  const counting = picture.live && state.mode === "try";
  const drag = counting ? lineDrag(pointAt(down)) : boxDrag(pointAt(down), down.target, down.pointerType === "touch");
  const listening = new AbortController();
  const listen = (type, react) => addEventListener(type, react, { signal: listening.signal, capture: true });
  let dragged = false;

  function cancel() {
    listening.abort();
    // Only this box is put back, since others may have been learned meanwhile.
    const key = state.selected;
    const before = drafts.filter((draft) => draft.key === key);
    if (dragged) update({ line, selected, drafts: state.drafts.flatMap((draft) => (draft.key === key ? before : draft)) });
  }

  listen("pointermove", (event) => {
    if (state.picture !== picture) return listening.abort();
    if (event.pointerId !== down.pointerId) return;
    dragged ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > STEADY;
    if (dragged) drag.step(pointAt(event));
  });
  listen("pointerup", (event) => {
    listening.abort();
    if (state.picture !== picture) return;
    if (!dragged) update({ selected: keyAt(event) });
    else if (!drag.end()) cancel();
    if (!dragged && boxInHand()) $("selection").focus({ preventScroll: true });
  });
  listen("pointerdown", cancel); // a second finger: a pinch
  listen("pointercancel", cancel);
  listen("keydown", ({ key }) => key === "Escape" && cancel());
}

function nudge(event) {
  const box = boxInHand();
  if (event.key === "Enter") {
    editName();
  } else if (["Delete", "Backspace"].includes(event.key)) {
    $("delete").click();
  } else if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key].map((direction) => (direction * STEADY) / state.view.scale);
    edit(box, { xyxy: (event.shiftKey ? resized : moved)(box.xyxy, dx, dy) });
  } else {
    return;
  }
  event.preventDefault();
}

export function startDrawing() {
  stage.addEventListener("pointerdown", press);
  stage.addEventListener("pointermove", (event) => update({ pointed: event.buttons ? null : keyAt(event) }));
  stage.addEventListener("pointerleave", () => update({ pointed: null }));
  $("selection").onkeydown = nudge;
  $("place").onclick = () => {
    const [x0, y0, x1, y1] = visible();
    const at = (share) => [x0 + share * (x1 - x0), y0 + share * (y1 - y0)];
    addDraft({ xyxy: [...at(0.35), ...at(0.65)] });
    $("selection").focus();
  };
  // New results have the keys of the old ones.
  watch(["found"], () => state.selected?.startsWith("found") && update({ selected: null }));
}
