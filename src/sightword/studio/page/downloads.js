// Saving the model and the labelled photos.

import { $, counted, element, enable, say } from "./dom.js";
import { complain } from "./notices.js";
import { state, until, watch } from "./state.js";
import { ask } from "./sync.js";

const waiting = new Set();

/** Fetched rather than linked to, because a link cannot carry the token. */
async function save(path, download) {
  waiting.add(path);
  show();
  try {
    await until(["changes"], () => !state.changes.length); // so that it holds what is being learned
    const href = URL.createObjectURL(await (await ask("GET", path)).blob());
    element("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    complain(`Cannot download ${download}: ${error.message}`);
  }
  waiting.delete(path);
  show();
}

function note() {
  const unlearned = state.drafts.filter(({ sending }) => !sending).length;
  const elsewhere = state.lessons.filter(({ kind, photo }) => kind === "view" && !photo).length;
  if (waiting.size && state.changes.length) return "The download will start when the learning is done.";
  if (unlearned) return `They lack ${counted(unlearned, "drawn box", "drawn boxes")}. Press Learn first.`;
  if (elsewhere) return `The photos lack ${counted(elsewhere, "view")} that the model learned elsewhere.`;
  return "Every change is saved already.";
}

function show() {
  $("downloads").hidden = !state.objects.length;
  enable($("get-model"), !waiting.has("model"));
  enable($("get-coco"), state.labels.some(({ boxes }) => boxes.length) && !waiting.has("coco"));
  say($("download-note"), note());
}

export function startDownloads() {
  $("get-model").onclick = () => save("model", state.status.model);
  $("get-coco").onclick = () => save("coco", `${state.status.model.replace(/\.sightword$/, "")}-coco.zip`);
  watch(["objects", "labels", "drafts", "changes"], show);
}
