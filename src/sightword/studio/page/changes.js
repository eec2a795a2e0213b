// Changes to the model. They queue, so that labelling goes on while the last box is learned.

import { request, upload } from "./api.js";
import { $ } from "./dom.js";
import { clearNews, complain, tell } from "./notices.js";
import { state, update, watch } from "./state.js";
import { sync } from "./sync.js";

let queue = Promise.resolve();

function submit(change) {
  update({ changes: [...state.changes, change] });
  queue = queue.then(async () => {
    try {
      await change.send();
      await sync();
      tell(change.done, change.next?.());
    } catch (error) {
      const passing = error.status === 0 || error.status >= 500;
      const retry = passing && { text: "Retry", act: () => submit(change) };
      complain(`${change.doing} failed: ${error.message}`, retry);
    }
    update({ changes: state.changes.filter((other) => other !== change) });
  });
}

export function teach(photo, boxes) {
  const names = [...new Set(boxes.map(({ name }) => name))].join(", ");
  submit({
    photo,
    boxes,
    doing: `Learning ${names}`,
    done: `Learned ${names}.`,
    send: () => upload("teach", photo.file, { boxes: JSON.stringify(boxes) }),
    next: () => state.mode === "teach" && { text: "Try it", act: () => update({ mode: "try" }) },
  });
}

export const reject = (photo, { name, xyxy }) =>
  submit({
    photo,
    doing: `Learning what is not ${name}`,
    done: `Learned that this is not ${name}.`,
    send: () => upload("reject", photo.file, { name, xyxy: JSON.stringify(xyxy) }),
  });

export const rename = (name, newName) =>
  submit({
    doing: `Renaming ${name}`,
    done: `Renamed ${name} to ${newName}.`,
    send: () => request("POST", "rename", { name, new_name: newName }),
  });

export const remove = (name) =>
  submit({
    doing: `Removing ${name}`,
    done: `Removed ${name}. Undo brings it back.`,
    send: () => request("DELETE", `objects?${new URLSearchParams({ name })}`),
  });

function showProgress() {
  const { changes, status } = state;
  const work = status?.work;
  const busy = Boolean(changes.length || work);
  $("undo").disabled = busy || !status?.undo;
  $("undo").title = status?.undo ? `Undo: ${status.undo}` : "Nothing to undo";
  $("progress").hidden = !busy;
  if (!busy) return;
  const waiting = changes.length > 1 ? ` (${changes.length - 1} more waiting)` : "";
  const action = (changes[0]?.doing ?? work.action) + waiting;
  // A screen reader would repeat the same words on every write.
  if ($("progress-action").textContent !== action) $("progress-action").textContent = action;
  $("progress-stage").textContent = work?.stage ?? "";
  if (work?.total) $("progress-bar").value = work.done / work.total;
  else $("progress-bar").removeAttribute("value");
}

export function startChanges() {
  $("undo").onclick = () =>
    submit({ doing: "Undoing", done: `Undone: ${state.status.undo}.`, send: () => request("POST", "undo") });
  addEventListener("beforeunload", (event) => state.changes.length > 1 && event.preventDefault());
  watch(["changes", "status"], showProgress);
  watch(["mode"], clearNews); // its offer was for the other mode
}
