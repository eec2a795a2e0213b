// Asking what is in the photo, or in one webcam frame after another.

import { upload } from "./api.js";
import { grab } from "./camera.js";
import { state, update, watch } from "./state.js";

const LOWEST_SCORE = 0.05; // all that the slider can show, so that moving it needs no request
let latest = 0;

async function search() {
  const run = ++latest;
  update({ found: null, failure: null, rate: "" });
  const { mode, photo, camera, objects } = state;
  if (mode !== "try" || !(photo || camera) || !objects.length) return;
  let pace = 0;
  while (run === latest) {
    if (camera) await new Promise(requestAnimationFrame); // rests while the tab is hidden
    const started = performance.now();
    try {
      const response = await upload(`detect?min_score=${LOWEST_SCORE}`, camera ? grab() : photo.file);
      const { detections } = await response.json();
      if (run !== latest) return;
      const took = performance.now() - started;
      pace = pace ? 0.8 * pace + 0.2 * took : took;
      const rate = camera ? `${(1000 / pace).toFixed(1)} frames/s` : `${Math.round(took)} ms`;
      update({ found: detections, failure: null, rate });
      if (!camera) return;
    } catch (error) {
      if (run !== latest) return;
      update({ found: null, failure: error.message, rate: "" });
      if (!camera && error.status !== 0) return;
      await new Promise((done) => setTimeout(done, 1500));
    }
  }
}

export const startDetecting = () => watch(["mode", "photo", "camera", "objects"], search);
