// The list of what was found, with the ways to correct it and to ask why.

import { upload } from "./api.js";
import { grab } from "./camera.js";
import { reject, teach } from "./changes.js";
import { title } from "./colours.js";
import { $, button, element, refill, sentence } from "./dom.js";
import { placeDraft } from "./draft.js";
import { complain } from "./notices.js";
import { shownDetections, state, update, watch } from "./state.js";

function corrections({ name, xyxy }) {
  const { photo } = state;
  const redraw = () => {
    $("name").value = name;
    placeDraft(xyxy);
  };
  const buttons = [
    button("Confirm", `Confirm ${name}`, () => teach(photo, [{ name, xyxy }])),
    button("Redraw", `Redraw ${name}`, redraw),
    button("False alarm", `False alarm: ${name}`, () => reject(photo, { name, xyxy })),
  ];
  // These findings are about to be replaced, and a second press would teach the same thing twice.
  for (const each of buttons) each.disabled = state.changes.some((change) => change.photo === photo);
  return element("span", { className: "row" }, ...buttons);
}

function row(detection) {
  const { name, score, angle } = detection;
  const turn = angle === null ? "" : ` · turned ${Math.round(angle)}°`;
  const facts = element("span", { className: "muted small" }, score.toFixed(2) + turn);
  return element("li", { className: "row" }, title(name, facts), state.photo && corrections(detection));
}

function whyEmpty() {
  const { objects, failure, found } = state;
  if (!objects.length) return "It knows no objects yet. Drag a box around one to teach it.";
  if (failure) return sentence(`Cannot search: ${failure}`);
  if (!found) return "Looking…";
  if (!found.length) return "Nothing found. If an object is here, teach this view of it.";
  return `Nothing found. The nearest is ${found[0].name}: raise the sensitivity to see it.`;
}

function show() {
  const shown = shownDetections();
  $("results").hidden = state.mode !== "try" || !(state.photo || state.camera);
  $("floor").value = `score ≥ ${state.minScore.toFixed(2)}`;
  refill($("findings"), shown.map(row));
  const message = shown.length ? "" : whyEmpty();
  if ($("nothing").textContent !== message) $("nothing").textContent = message;
  $("why").disabled = !state.objects.length;
}

async function explain() {
  if ($("why").ariaBusy) return;
  Object.assign($("why"), { ariaBusy: "true", textContent: "Drawing…" });
  try {
    const response = await upload(`explain?min_score=${state.minScore}`, state.photo?.file ?? grab());
    URL.revokeObjectURL($("votes-picture").src);
    $("votes-picture").src = URL.createObjectURL(await response.blob());
    await $("votes-picture").decode();
    $("votes").showModal();
  } catch (error) {
    complain(`Cannot draw the votes: ${error.message}`);
  }
  Object.assign($("why"), { ariaBusy: null, textContent: "Why?" });
}

export function startFindings() {
  $("sensitivity").value = 100 - 100 * state.minScore; // a reload can restore the old position
  $("sensitivity").oninput = ({ target }) => update({ minScore: (100 - target.value) / 100 });
  $("why").onclick = explain;
  watch(["mode", "photo", "camera", "found", "failure", "minScore", "objects", "changes"], show);
}
