// Naming the drawn boxes, and sending them to be learned.

import { teach } from "./changes.js";
import { $, element } from "./dom.js";
import { state, update, watch } from "./state.js";

/** The kept boxes and the draft, or null if the draft still needs its name. */
function named() {
  const name = $("name").value.trim();
  if (!state.draft) return state.kept;
  if (name) return [...state.kept, { name, xyxy: state.draft }];
  $("name").setCustomValidity("Type a name for this object.");
  $("name").reportValidity();
  $("name").oninput = $("name").onblur = () => $("name").setCustomValidity("");
  return null;
}

function finish(kept) {
  update({ draft: null, kept });
  $("place").focus({ preventScroll: true });
}

export function startNaming() {
  $("label").onsubmit = (event) => {
    event.preventDefault();
    const boxes = named();
    if (!boxes) return;
    teach(state.photo, boxes);
    finish([]);
  };
  $("another").onclick = () => {
    const boxes = named();
    if (boxes) finish(boxes);
  };
  $("cancel").onclick = () => finish(state.draft ? state.kept : []);
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && !$("label").hidden && !document.querySelector("dialog[open]")) $("cancel").click();
  });
  watch(["draft", "kept"], () => {
    $("label").hidden = !state.draft && !state.kept.length;
    $("name").disabled = $("another").disabled = !state.draft;
  });
  watch(["objects"], () =>
    $("names").replaceChildren(...state.objects.map(({ name }) => element("option", { value: name }))),
  );
}
