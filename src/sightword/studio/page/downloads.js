// Saving the model and the labelled photos.

import { request } from "./api.js";
import { $, element } from "./dom.js";
import { complain } from "./notices.js";
import { state, watch } from "./state.js";

/** Fetched rather than linked to, because a link cannot carry the token. */
async function save(path, download) {
  try {
    const href = URL.createObjectURL(await (await request("GET", path)).blob());
    element("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    complain(`Cannot download ${download}: ${error.message}`);
  }
}

export function startDownloads() {
  $("get-model").onclick = () => save("model", state.status.model);
  $("get-coco").onclick = () => save("coco", `${state.status.model.replace(/\.sightword$/, "")}-coco.zip`);
  watch(["objects", "labels"], () => {
    $("get-model").disabled = !state.objects.length;
    $("get-coco").disabled = !state.labels.length;
  });
}
