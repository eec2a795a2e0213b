// The list of the picture's boxes, with the ways to accept and correct them.

import { BOX_KEYS, draftsOn, isEditable, shownBoxes, taughtOn, twin, wording } from "./boxes.js";
import { reject, teach } from "./changes.js";
import { title } from "./colours.js";
import { $, button, element, enable, refill, say, sentence } from "./dom.js";
import { addDraft } from "./drafts.js";
import { light } from "./overlay.js";
import { COMPILING, keepsLessons, state, update, watch } from "./state.js";
import { reveal } from "./viewport.js";

function select(box) {
  update({ selected: box.key });
  reveal(box.xyxy);
  $("stage").scrollIntoView({ block: "nearest" });
  if (isEditable(box)) $("selection").focus({ preventScroll: true });
}

function accept(boxes) {
  boxes.forEach(addDraft);
  update({ selected: null });
  $("learn").focus({ preventScroll: true });
}

/** The words and deeds that a guess offers. */
function corrections(box) {
  const { picture: photo } = state;
  const falseAlarm = keepsLessons() && box.score !== undefined ? [["False alarm", () => reject(photo, box)]] : [];
  if (box.role === "offer") return [["Accept", () => accept([box])], ...falseAlarm];
  if (box.role !== "found" || photo.live || twin(box, draftsOn(photo))) return [];
  const taught = twin(box, taughtOn(photo));
  if (taught) return keepsLessons() ? [["Edit the taught box", () => (update({ mode: "teach" }), select(taught))]] : [];
  return [["Confirm", () => teach(photo, [addDraft(box)])], ["Redraw", () => select(addDraft(box))], ...falseAlarm];
}

function remark({ role, score, angle, sending, replaces }) {
  if (role === "taught") return "learned";
  if (role === "draft") return sending ? "learning" : replaces ? "changed" : "not learned yet";
  if (score === undefined) return "forgotten";
  return score.toFixed(2) + (angle === null || role === "offer" ? "" : ` · turned ${Math.round(angle)}°`);
}

function row(box) {
  const which = `box ${box.number}, ${wording(box)}`;
  const pick = button(title({ ...box, text: wording(box) }, remark(box)), `Select ${which}`, () => select(box), "pick small");
  // The guesses are about to be replaced by those of the changed model.
  const settled = !state.changes.some((change) => change.photo === state.picture);
  const buttons = corrections(box).map(([words, act]) => enable(button(words, `${words}: ${which}`, act), settled));
  const item = element("li", { className: "row" }, pick, ...buttons);
  item.dataset.key = box.key;
  for (const type of ["pointerenter", "focusin"]) item.addEventListener(type, () => update({ pointed: box.key }));
  for (const type of ["pointerleave", "focusout"]) item.addEventListener(type, () => update({ pointed: null }));
  return item;
}

function whyEmpty() {
  const { mode, objects, failure, found } = state;
  if (failure) return sentence(`Cannot search: ${failure}`);
  if (state.compiling && objects.length && !found) return COMPILING;
  if (mode === "teach") return objects.length && !found ? "Looking for what it knows…" : "None yet.";
  if (!objects.length) return "It knows no objects yet. Drag a box around one to teach it.";
  if (!found) return "Looking…";
  if (!found.length) return "Nothing found. If an object is here, teach this view of it.";
  return `Nothing found. The nearest is ${found[0].name}: raise the sensitivity to see it.`;
}

const offers = () => shownBoxes().filter(({ role }) => role === "offer");

function show() {
  const { picture, mode, minScore, rate } = state;
  const [boxes, trying] = [shownBoxes(), mode === "try"];
  $("results").hidden = !picture || Boolean(picture.live && !trying);
  if ($("results").hidden) return;
  for (const part of document.querySelectorAll(".trying")) part.hidden = !trying;
  $("results-title").textContent = trying ? "Found" : "Boxes";
  $("rate").textContent = trying ? rate : "";
  $("floor").value = `score ≥ ${minScore.toFixed(2)}`;
  $("accept-all").hidden = offers().length < 2;
  refill($("findings"), boxes.map(row));
  say($("nothing"), boxes.length ? "" : whyEmpty());
  light();
}

/** Only the list scrolls, since the page must not move under a pointer that draws. */
function scrollToSelected() {
  const list = $("findings");
  const item = [...list.children].find(({ dataset }) => dataset.key === state.selected);
  if (!item) return;
  const [inner, outer] = [item, list].map((node) => node.getBoundingClientRect());
  list.scrollTop += Math.min(0, inner.top - outer.top) + Math.max(0, inner.bottom - outer.bottom);
}

export function startFindings() {
  $("sensitivity").oninput = ({ target }) => update({ minScore: (100 - target.value) / 100 });
  $("masks").onchange = ({ target }) => update({ masks: target.checked });
  $("accept-all").onclick = () => accept(offers());
  watch([...BOX_KEYS, "failure", "objects", "changes", "compiling"], show);
  watch(["selected"], scrollToSelected);
}
