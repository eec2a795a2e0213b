// The list of known objects, with every view and false alarm that each was taught.

import { taughtOn } from "./boxes.js";
import { forget, remove, rename } from "./changes.js";
import { title } from "./colours.js";
import { $, button, counted, element, refill, sentence } from "./dom.js";
import { knownAs } from "./naming.js";
import { keepsLessons, state, update, watch } from "./state.js";
import { thumbnail } from "./thumbnails.js";

const USUAL_VIEWS = 9;
const unfolded = new Set();

function askName(name) {
  const typed = () => $("new-name").value.trim();
  const merges = () => typed() !== name && knownAs(typed()) === typed() && keepsLessons();
  $("new-name").value = name;
  $("new-name").oninput = () => {
    const other = knownAs(typed());
    const apart = other && other !== name && other !== typed() ? `It will stay apart from “${other}”.` : "";
    $("rename-note").textContent = merges() ? `It will become one object with “${other}”.` : apart;
    $("do-rename").textContent = merges() ? "Merge" : "Rename";
  };
  $("new-name").oninput();
  $("rename").onsubmit = (event) => {
    event.preventDefault();
    $("renaming").close();
    if (typed() !== name) rename(name, typed(), merges());
  };
  $("renaming").showModal();
  $("new-name").select();
}

function open(lesson, what) {
  const photo = state.photos.find(({ id }) => id === lesson.photo);
  if (photo) {
    update({ mode: "teach", picture: photo });
    update({ selected: taughtOn(photo).find((box) => box.lesson === lesson.id)?.key ?? null });
    $("stage").scrollIntoView({ block: "nearest" });
    return $("selection").focus({ preventScroll: true });
  }
  $("lesson-title").textContent = what;
  $("lesson-picture").replaceChildren(thumbnail(`lessons/${lesson.id}?enlarged`));
  $("forget").onclick = () => forget(lesson);
  $("lesson").showModal();
}

function gallery(name, lessons) {
  const folded = lessons.length > USUAL_VIEWS + 1 && !unfolded.has(name);
  const tiles = (folded ? lessons.slice(0, USUAL_VIEWS) : lessons).map((lesson, i) => {
    const what = `${lesson.kind === "view" ? "View" : "False alarm"} ${i + 1} of ${name}`;
    return button(thumbnail(`lessons/${lesson.id}`), what, () => open(lesson, what), lesson.kind);
  });
  const more = folded && button(`+${lessons.length - USUAL_VIEWS}`, `Show all of ${name}`, () => (unfolded.add(name), show()));
  return lessons.length && element("div", { className: "views" }, ...tiles, more);
}

function card({ name, views, quality, found, advice }, lessons) {
  const basis = `Found ${Math.round(100 * found)}% of the time when it was tried after learning`;
  const badge = quality && element("span", { className: `quality ${quality}`, title: basis }, quality);
  const alarms = lessons.filter(({ kind }) => kind === "rejection").length;
  return element(
    "li",
    {},
    element("div", { className: "row" }, title({ name }), badge),
    gallery(name, lessons),
    advice && element("p", { className: "muted small" }, sentence(advice)),
    element(
      "div",
      { className: "row" },
      element("span", { className: "small" }, counted(views, "view"), alarms && `, ${counted(alarms, "false alarm")}`),
      button("Rename", `Rename ${name}`, () => askName(name), "quiet small"),
      button("Remove", `Remove ${name}`, () => remove(name), "quiet small"),
    ),
  );
}

function show() {
  const { lessons } = state;
  const objects = state.objects.toSorted((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  $("count").textContent = objects.length || "";
  $("steps").hidden = objects.length > 0;
  refill($("objects"), objects.map((known) => card(known, lessons.filter(({ name }) => name === known.name))));
}

export function startObjects() {
  $("keep-name").onclick = () => $("renaming").close();
  watch(["objects", "lessons"], show);
}
