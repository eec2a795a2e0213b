// Changes to the model. They queue, so that labelling goes on while the last box is learned.

import { form, uniqueId } from "./api.js";
import { taughtOn, wording } from "./boxes.js";
import { $, enable, say } from "./dom.js";
import { alterDrafts, dropDrafts } from "./drafts.js";
import { clearNews, complain, tell } from "./notices.js";
import { fileOf } from "./photos.js";
import { COMPILING, state, update, watch } from "./state.js";
import { ask, sync } from "./sync.js";

let queue = Promise.resolve();

/**
 * `request` gives the method, path and body. It is sent with the same key however often, so a lost
 * reply does no harm. `done` gives the words for success and perhaps an offer; `failed` cleans up.
 */
export function submit(change, key = uniqueId()) {
  if (change.once && state.changes.some(({ once }) => once === change.once)) return;
  clearNews();
  update({ changes: [...state.changes, change] });
  queue = queue.then(async () => {
    try {
      const [method, path, body] = await change.request();
      await ask(method, path, body, key);
      await sync(true);
      tell(...change.done());
    } catch (error) {
      change.failed?.();
      // Boxes come back as drafts, and Learn sends them again.
      const passing = !change.failed && (error.status === 0 || error.status >= 500);
      const outcome = error.status === 0 ? "may not be done" : "failed";
      complain(`${change.doing} ${outcome}: ${error.message}`, passing && { text: "Retry", act: () => submit(change, key) });
    }
    update({ changes: state.changes.filter((other) => other !== change) });
  });
}

const listing = (boxes) => [...new Set(boxes.map(wording))].join(", ");

export const tryIt = () => state.mode === "teach" && { text: "Try it", act: () => update({ mode: "try" }) };

/** Learn boxes. Those that are drafts wait on the picture, and are there again if it fails. */
export function teach(photo, boxes) {
  const keys = boxes.map(({ key }) => key);
  const sent = boxes.map(({ name, kind, xyxy, replaces }) => ({ name, kind, xyxy, replaces }));
  let before;
  alterDrafts(keys, { sending: true });
  submit({
    photo,
    doing: `Learning ${listing(boxes)}`,
    async request() {
      before = taughtOn(photo);
      return ["POST", "teach", form({ image: await fileOf(photo), boxes: JSON.stringify(sent) })];
    },
    failed: () => alterDrafts(keys, { sending: false }),
    done() {
      dropDrafts(keys);
      const missingFrom = (others) => (box) => !others.some(({ key, name }) => key === box.key && name === box.name);
      const learned = taughtOn(photo).filter(missingFrom(before));
      const replaced = before.filter(missingFrom(taughtOn(photo))).filter(({ key }) => !keys.includes(key));
      if (!learned.length) return [`Learned ${listing(boxes)}.`];
      const others = replaced.filter((old) => old.kind === "view" && learned.every(({ name }) => name !== old.name));
      if (!others.length) return [`Learned ${listing(learned)}.`, tryIt()];
      const both = { text: "Keep both", act: () => teach(photo, [...others, ...learned]) };
      return [`Learned ${listing(learned)}, in place of ${listing(others)}.`, both];
    },
  });
}

export const reject = (photo, { name, xyxy }) =>
  submit({
    photo,
    doing: `Learning what is not ${name}`,
    request: async () => ["POST", "reject", form({ image: await fileOf(photo), name, xyxy: JSON.stringify(xyxy) })],
    done: () => [`Learned that this is not ${name}.`],
  });

export function forget(lesson) {
  const gone = () => (state.objects.some(({ name }) => name === lesson.name) ? "" : " It was the object's last.");
  submit({
    once: lesson.id,
    doing: `Deleting a box of ${lesson.name}`,
    request: () => ["DELETE", `lessons/${lesson.id}`],
    done: () => [`Deleted a box of ${lesson.name}.${gone()} Undo brings it back.`],
  });
}

export const rename = (name, newName, merge) =>
  submit({
    doing: `Renaming ${name}`,
    request: () => ["POST", "rename", { name, new_name: newName, merge }],
    done: () => [merge ? `Merged ${name} into ${newName}.` : `Renamed ${name} to ${newName}.`],
  });

export const remove = (name) =>
  submit({
    once: "remove",
    doing: `Removing ${name}`,
    request: () => ["DELETE", `objects?${new URLSearchParams({ name })}`],
    done: () => [`Removed ${name}. Undo brings it back.`],
  });

function showProgress() {
  const { changes, status, connection } = state;
  const work = connection === "ok" ? status?.work : null;
  const busy = Boolean(changes.length || work);
  for (const [way, word] of [["undo", "Undo"], ["redo", "Redo"]]) {
    enable($(way), !busy && Boolean(status?.[way])).title = status?.[way] ? `${word}: ${status[way]}` : `Nothing to ${way}`;
  }
  $("progress").hidden = !busy;
  if (!busy) return;
  const waiting = changes.length > 1 ? ` (${changes.length - 1} more waiting)` : "";
  say($("progress-action"), (changes[0]?.doing ?? work.action) + waiting);
  const stage = state.compiling ? COMPILING : (work?.stage ?? "");
  $("progress-stage").textContent = connection === "ok" ? stage : "Waiting for the studio";
  if (work?.total && !state.compiling) $("progress-bar").value = work.done / work.total;
  else $("progress-bar").removeAttribute("value");
}

function step(way, doing, done) {
  const action = state.status[way];
  submit({ doing, request: () => ["POST", way], done: () => [`${done}: ${action}.`] });
}

export function startChanges() {
  $("undo").onclick = () => step("undo", "Undoing", "Undone");
  $("redo").onclick = () => step("redo", "Redoing", "Redone");
  addEventListener("keydown", (event) => {
    const typing = event.target.matches("input") || document.querySelector("dialog[open]");
    if (typing || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
    event.preventDefault();
    $(event.shiftKey ? "redo" : "undo").click();
  });
  watch(["changes", "status", "connection"], showProgress);
  watch(["mode", "picture"], clearNews); // its offer was for what was shown
}
