// Showing the picture, and saying what to do next.

import { BOX_KEYS, boxInHand, draftsOn, shownBoxes } from "./boxes.js";
import { $, say } from "./dom.js";
import { knownAs } from "./naming.js";
import { complain } from "./notices.js";
import { addressOf } from "./photos.js";
import { keepsLessons, state, update, watch } from "./state.js";

const WELCOME = {
  teach: ["Teach it something of yours", "One photo is enough to start. It learns in seconds."],
  try: ["See what it finds", "Use a photo that it was not taught from, a clip, or the live webcam."],
};
let loaded = {};

function showPicture() {
  const { picture, mode } = state;
  for (const name of ["teach", "try"]) $(`mode-${name}`).setAttribute("aria-pressed", mode === name);
  [$("welcome-title").textContent, $("welcome-text").textContent] = WELCOME[mode];
  $("welcome").hidden = Boolean(picture);
  $("stage").hidden = $("zoom").hidden = !picture;
  $("photo").hidden = Boolean(picture?.live);
  $("video").hidden = !picture?.live;
  if (picture) $("stage").style.setProperty("--aspect", picture.width / picture.height);
}

/** Its preview, and every pixel once the zoom calls for more. */
async function loadPhoto() {
  const { picture: photo, view } = state;
  if (!photo || photo.live) return;
  const whole = view.scale * photo.width > (photo.preview?.width ?? Infinity) && photo.preview.width < photo.width;
  if (loaded.photo === photo && (loaded.whole || !whole)) return;
  if (loaded.photo !== photo) $("photo").removeAttribute("src"); // never one photo under another's boxes
  const wanted = (loaded = { photo, whole });
  try {
    const src = await addressOf(photo, whole);
    if (loaded === wanted) Object.assign($("photo"), { src, alt: photo.name });
  } catch (error) {
    complain(`Cannot show ${photo.name}: ${error.message}`);
  }
}

function hint() {
  const { picture, mode } = state;
  const box = boxInHand();
  if (picture.live && mode === "try") return "Drag a line to count what crosses it. Freeze a frame to correct it.";
  if (picture.live && box) return "Fit the box tightly, then collect views while the object turns slowly.";
  if (picture.live) return "Drag a box around an object to collect its views as it turns, or take a photo.";
  if (box?.kind === "rejection") return "This is a false alarm. Its name says what it is not.";
  const known = box && knownAs(box.name);
  const staysKnown = !keepsLessons() || state.lessons.some(({ id, name, kind }) => name === known && kind === "view" && id !== box.replaces);
  if (known && known !== box.name.trim() && staysKnown) return `This will be learned as “${known}”, which is known already.`;
  if (box?.role === "taught") return "Drag the box or its corners, or change its name.";
  if (box) return "Fit it tightly and name it. Then drag the next box, or press Learn.";
  if (draftsOn(picture).some(({ sending }) => !sending)) return "Dashed boxes are not learned yet. Drag the next, or press Learn.";
  if (mode === "try") return "Something missed? Drag a box around it.";
  if (shownBoxes().some(({ role }) => role === "offer")) return "Dotted boxes are its guesses. Accept those that are right, and drag any others.";
  return `Drag a box around every copy of your objects${keepsLessons() ? ", or press a box to change it" : ""}.`;
}

export function startStage() {
  for (const mode of ["teach", "try"]) $(`mode-${mode}`).onclick = () => update({ mode });
  watch(["picture", "mode"], showPicture);
  watch(["view"], loadPhoto);
  watch([...BOX_KEYS, "selected"], () => {
    $("controls").hidden = !state.picture || Boolean(state.picture.live && state.collection && state.mode === "teach");
    if (state.picture) say($("hint"), hint());
  });
}
