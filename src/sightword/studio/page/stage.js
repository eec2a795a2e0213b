// Showing the picture, its boxes, and what to do next.

import { painted } from "./colours.js";
import { $, element } from "./dom.js";
import { taughtBoxes } from "./photos.js";
import { shownDetections, state, update, watch } from "./state.js";

const WELCOME = {
  teach: ["Teach it something of yours", "One photo is enough to start. It learns in seconds."],
  try: ["See what it finds", "Use a photo that it was not taught from, or the live webcam."],
};

export function position(node, [x0, y0, x1, y1], { width, height }) {
  const percent = (part, whole) => `${(100 * part) / whole}%`;
  node.style.left = percent(x0, width);
  node.style.top = percent(y0, height);
  node.style.width = percent(x1 - x0, width);
  node.style.height = percent(y1 - y0, height);
}

function drawn({ name, score, xyxy }, picture, waiting) {
  const caption = score === undefined ? name : `${name} ${score.toFixed(2)}`;
  const box = element("div", { className: "box" }, element("span", {}, caption));
  box.classList.toggle("waiting", waiting);
  // Keep the caption inside the picture.
  box.classList.toggle("high", xyxy[1] < 0.08 * picture.height);
  box.classList.toggle("right", xyxy[0] > 0.6 * picture.width);
  position(box, xyxy, picture);
  return painted(box, name);
}

function showBoxes() {
  const { photo, camera, mode, kept, changes } = state;
  const picture = camera ?? photo;
  if (!picture) return $("boxes").replaceChildren();
  const settled = mode === "try" ? shownDetections() : photo ? taughtBoxes(photo) : [];
  const queued = changes.filter((change) => change.photo === photo).flatMap(({ boxes }) => boxes ?? []);
  $("boxes").replaceChildren(
    ...settled.map((box) => drawn(box, picture, false)),
    ...[...kept, ...queued].map((box) => drawn(box, picture, true)),
  );
}

function showPicture() {
  const { photo, camera, mode } = state;
  const picture = camera ?? photo;
  for (const name of ["teach", "try"]) $(`mode-${name}`).setAttribute("aria-pressed", mode === name);
  [$("welcome-title").textContent, $("welcome-text").textContent] = WELCOME[mode];
  $("welcome").hidden = Boolean(picture);
  $("frame").hidden = $("guide").hidden = !picture;
  $("photo").hidden = !photo;
  $("video").hidden = $("snap").hidden = !camera;
  $("snap").textContent = mode === "try" ? "Freeze" : "Take photo";
  $("frame").classList.toggle("drawable", Boolean(photo));
  if (picture) $("frame").style.setProperty("--aspect", picture.width / picture.height);
  if (photo) Object.assign($("photo"), { src: photo.url, alt: photo.file.name });
}

function hint() {
  const { camera, mode, draft, kept } = state;
  if (camera) return mode === "try" ? "Freeze a frame to correct it." : "Show the object, and take a photo.";
  if (draft && matchMedia("(pointer: coarse)").matches) return "Fit the corners tightly, then name it.";
  if (draft) return "Fit it tightly, then name it. Arrow keys move it; with Shift they resize it.";
  if (kept.length) return "Drag the next box, or press Learn.";
  return mode === "try" ? "Something missed? Drag a box around it." : "Drag a box around an object.";
}

export function startStage() {
  for (const mode of ["teach", "try"]) $(`mode-${mode}`).onclick = () => update({ mode });
  watch(["photo", "camera", "mode"], showPicture);
  watch(["photo", "camera", "mode", "found", "minScore", "kept", "changes", "labels"], showBoxes);
  watch(["camera", "mode", "draft", "kept"], () => ($("hint").textContent = hint()));
  watch(["photo", "draft"], () => ($("place").hidden = !state.photo || Boolean(state.draft)));
  watch(["rate"], () => Object.assign($("rate"), { textContent: state.rate, hidden: !state.rate }));
}
