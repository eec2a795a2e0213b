// Asking what is in the photo, or in one live frame after another.

import { form, uniqueId } from "./api.js";
import { grab, nextFrame } from "./live.js";
import { fileOf } from "./photos.js";
import { state, update, watch } from "./state.js";
import { ask } from "./sync.js";

const LOWEST_SCORE = 0.05; // all that the slider can show, so that moving it needs no request
let latest = 0;
let stream = uniqueId();

/** Masks are slow and tracks would follow weak candidates, so those ask only for what is shown. */
const isExact = () => state.mode === "try" && (state.masks || Boolean(state.picture?.live));

async function detect(picture) {
  const query = isExact() ? `min_score=${state.minScore}&masks=${state.masks}` : `min_score=${LOWEST_SCORE}`;
  const line = state.line && Math.hypot(state.line[2] - state.line[0], state.line[3] - state.line[1]) >= 1 && `${state.line}`;
  const time = `${picture.time ?? performance.now() / 1000}`;
  const fields = picture.live ? { image: grab(), stream, time, line } : { image: await fileOf(picture) };
  return (await ask("POST", `detect?${query}`, form(fields))).json();
}

async function search() {
  const run = ++latest;
  const { picture, mode, objects } = state;
  if (!picture || (picture.live && mode !== "try")) return;
  let pace = 0;
  do {
    const [started, asked] = [performance.now(), stream];
    try {
      const { detections, counts = null } = objects.length ? await detect(picture) : { detections: [] };
      if (run !== latest) return;
      const took = performance.now() - started;
      pace = pace ? 0.8 * pace + 0.2 * took : took;
      const rate = picture.camera ? `${(1000 / pace).toFixed(1)} frames/s` : `${Math.round(pace)} ms`;
      update({ found: detections, counts: asked === stream ? counts : null, failure: null, rate: objects.length ? rate : "" });
    } catch (error) {
      if (run !== latest) return;
      update({ found: null, failure: error.message, rate: "" });
      if (picture.live) await new Promise((done) => setTimeout(done, 1500));
    }
    if (!picture.camera && !state.playing) return;
    if (!(await nextFrame()) && run === latest) return update({ playing: false });
  } while (run === latest);
}

export function restartCounting() {
  stream = uniqueId();
  update({ counts: null });
}

export function startDetecting() {
  watch(["picture", "line"], restartCounting);
  watch(["mode", "picture", "objects"], () => {
    update({ found: null, failure: null, rate: "" });
    search();
  });
  watch(["masks"], search);
  watch(["minScore"], () => isExact() && search());
  watch(["playing"], () => state.playing && search());
}
