// "Why?": what spoke for and against each thing found, and the near misses.

import { form } from "./api.js";
import { shownBoxes } from "./boxes.js";
import { title } from "./colours.js";
import { $, element, enable } from "./dom.js";
import { iou } from "./geometry.js";
import { grab } from "./live.js";
import { complain } from "./notices.js";
import { fileOf } from "./photos.js";
import { state, watch } from "./state.js";
import { ask } from "./sync.js";

const ABOUT = "Dots mark the parts that it recognised. Something is found when enough speaks for it.";
const NOTHING = "Nothing here looks like any taught view. If an object is here, teach this view of it.";

function card({ name, score, xyxy, found, picture, reasons_for: pros, reasons_against: cons }, boxes) {
  const { number } = (found && boxes.find((box) => box.role === "found" && box.name === name && iou(box.xyxy, xyxy) > 0.8)) || {};
  const line = (className, sign) => (words) => element("li", {}, element("span", { className }, sign), words);
  const reasons = element("ul", {}, ...pros.map(line("good", "+")), ...cons.map(line("poor", "−")));
  const heading = title({ name, number }, `${found ? "found" : "near miss"}, ${score.toFixed(2)}`);
  return element("li", {}, element("img", { src: picture, alt: "" }), element("div", {}, heading, reasons));
}

async function explain() {
  const [{ picture, minScore }, boxes] = [state, shownBoxes()];
  enable($("why"), false).textContent = "Asking…";
  try {
    const image = picture.live ? grab() : await fileOf(picture);
    const verdicts = await (await ask("POST", `reasons?min_score=${minScore}`, form({ image }))).json();
    $("reasons-about").textContent = verdicts.length ? ABOUT : NOTHING;
    $("verdicts").replaceChildren(...verdicts.map((verdict) => card(verdict, boxes)));
    $("reasons").showModal();
  } catch (error) {
    complain(`Cannot say why: ${error.message}`);
  }
  enable($("why"), true).textContent = "Why?";
}

export function startReasons() {
  $("why").onclick = explain;
  watch(["objects"], () => enable($("why"), state.objects.length > 0));
}
