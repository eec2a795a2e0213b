// The form under the picture: naming the selected box, deleting it, and learning the drafts.

import { BOX_KEYS, boxInHand, draftsOn, taughtOn } from "./boxes.js";
import { forget, teach } from "./changes.js";
import { collect } from "./collecting.js";
import { $, counted, element, refuse } from "./dom.js";
import { alterDrafts, dropDrafts, edit } from "./drafts.js";
import { keepsLessons, state, update, watch } from "./state.js";
import { reveal } from "./viewport.js";

const field = $("name");
const waiting = () => draftsOn(state.picture).filter(({ sending }) => !sending);
const unnamed = () => waiting().filter(({ name }) => !name.trim());

/** The object that a name means: the studio takes "Chips" for a known "chips". */
export function knownAs(typed) {
  const [names, name] = [state.objects.map((known) => known.name), typed.trim()];
  return names.includes(name) ? name : names.find((known) => known.toLowerCase() === name.toLowerCase());
}

export function editName() {
  field.focus({ preventScroll: true });
  field.select();
}

function learn() {
  const nameless = unnamed().find(({ key }) => key === state.selected) ?? unnamed()[0];
  if (nameless) {
    update({ selected: nameless.key });
    reveal(nameless.xyxy);
    return refuse(field, "Type a name for this box, or delete it.");
  }
  if (waiting().length) teach(state.picture, waiting());
  putDown();
}

function putDown() {
  update({ selected: null });
  $("place").focus({ preventScroll: true });
}

function deleteBox() {
  const box = boxInHand();
  const lesson = box.lesson ?? box.replaces;
  dropDrafts([box.key]);
  if (lesson) forget({ ...box, id: lesson });
  putDown();
}

function show() {
  const { picture, mode } = state;
  if (!picture) return;
  const [box, count] = [boxInHand(), waiting().length];
  const counting = picture.live && mode === "try";
  const shown = {
    name: box,
    learn: count,
    same: box?.name.trim() && unnamed().length,
    revert: box?.replaces,
    delete: box,
    snap: picture.live,
    place: !counting && !box,
    "place-line": counting,
    "drop-photo": !picture.live && !box && (keepsLessons() || !taughtOn(picture).length),
  };
  for (const [id, on] of Object.entries(shown)) $(id).hidden = !on;
  $("learn").textContent = picture.live ? "Collect views" : count > 1 ? `Learn ${counted(count, "box", "boxes")}` : "Learn";
  $("same").textContent = `Name ${unnamed().length} more the same`;
  if (box && field.value !== box.name) field.value = box.name;
}

export function startNaming() {
  field.oninput = () => edit(boxInHand(), { name: field.value });
  // So that typing replaces the name, also on a phone, where a tap would only put the caret in it.
  field.onpointerdown = () => document.activeElement !== field && field.addEventListener("click", editName, { once: true });
  $("label").onsubmit = (event) => {
    event.preventDefault();
    if (state.picture.live) collect(waiting()[0]);
    else learn();
  };
  $("same").onclick = () => {
    alterDrafts(unnamed().map(({ key }) => key), { name: boxInHand().name });
    $("learn").focus();
  };
  $("revert").onclick = () => (dropDrafts([state.selected]), putDown());
  $("delete").onclick = deleteBox;
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && state.selected && !document.querySelector("dialog[open]")) putDown();
  });
  watch([...BOX_KEYS, "selected"], show);
  watch(["objects"], () => $("names").replaceChildren(...state.objects.map(({ name }) => element("option", { value: name }))));
}
