// Live pictures: the webcam, and a clip, which waits for each frame to be dealt with.

import { draftsOn } from "./boxes.js";
import { $, element, enable } from "./dom.js";
import { addDraft } from "./drafts.js";
import { complain } from "./notices.js";
import { addPhotos } from "./photos.js";
import { state, update, watch } from "./state.js";

const CAUSES = {
  NotAllowedError: "The camera is blocked. Allow it for this page in the browser's address bar",
  NotFoundError: "No camera was found. Connect one, or add photos instead",
  NotReadableError: "The camera cannot start. Another program may be using it",
};
const STEP = 1 / 15; // seconds of a clip
const LONGEST = 1920; // pixels of a frame that is sent
const video = $("video");
const canvas = element("canvas");

function size() {
  const zoom = Math.min(1, LONGEST / Math.max(video.videoWidth, video.videoHeight));
  return { width: Math.round(zoom * video.videoWidth), height: Math.round(zoom * video.videoHeight) };
}

/** Whether this event came before the video failed or was replaced. */
const happens = (type) =>
  new Promise((resolve) => {
    const listening = new AbortController();
    for (const each of [type, "error", "abort"]) {
      video.addEventListener(each, () => (listening.abort(), resolve(each === type)), { signal: listening.signal });
    }
  });

/** The present frame, as a JPEG file. */
export function grab() {
  const { width, height, name } = state.picture;
  Object.assign(canvas, { width, height }).getContext("2d").drawImage(video, 0, 0, width, height);
  // Not toBlob, which waits for the browser to be idle, and so holds up live detection.
  const text = atob(canvas.toDataURL("image/jpeg", 0.9).split(",")[1]);
  return new File([new Uint8Array(text.length).map((_, i) => text.charCodeAt(i))], name);
}

function seek(time) {
  video.pause();
  video.currentTime = $("position").value = state.clip.time = time;
  return happens("seeked");
}

/** Wait for the next frame. False at a clip's end. */
export async function nextFrame() {
  const { picture } = state;
  await new Promise(requestAnimationFrame); // rests while the tab is hidden
  if (picture !== state.clip || picture !== state.picture) return true;
  const goal = picture.time + STEP;
  if (goal >= video.duration || video.error) return false;
  // Playing on is far quicker than seeking, which decodes again from the last key frame.
  await video.play().catch(() => null);
  while (video.currentTime < goal && !video.paused) await new Promise((done) => setTimeout(done, 4));
  if (picture !== state.picture || video.seeking) return true;
  video.pause();
  if (Math.abs(video.currentTime - goal) > STEP / 2) await seek(goal);
  else $("position").value = picture.time = video.currentTime;
  return true;
}

function release() {
  if (!video.srcObject) return; // setting it would load a clip afresh
  video.srcObject.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
}

export function openClip(file) {
  if (state.clip) URL.revokeObjectURL(state.clip.url);
  update({ clip: { live: true, name: file.name, url: URL.createObjectURL(file), time: 0 } });
  showClip();
}

export async function showClip() {
  const { clip } = state;
  if (state.picture === clip) return;
  if (state.picture?.live) update({ picture: null });
  video.src = clip.url;
  await new Promise((done) => video.addEventListener("loadstart", done, { once: true }));
  const readable = (await happens("loadeddata")) && video.videoWidth;
  if (state.clip !== clip) return;
  if (!readable) {
    update({ clip: null });
    return complain(`This browser cannot play ${clip.name}. Save it as an MP4 in H.264, or as a WebM`);
  }
  // A recording made by a browser states no length until its end has been sought.
  if (video.duration === Infinity) await ((video.currentTime = 1e9), happens("seeked"));
  $("position").max = video.duration;
  await seek(clip.time);
  update({ picture: Object.assign(clip, size()) });
}

async function startCamera() {
  if (!navigator.mediaDevices) {
    return complain("Browsers allow the camera only on localhost or over HTTPS. Add photos instead");
  }
  enable($("camera"), false);
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment", width: { ideal: 960 } } });
    if (state.picture?.live) update({ picture: null });
    video.srcObject = stream;
    stream.getVideoTracks()[0].onended = () => (stopCamera(), complain("The camera was disconnected"));
    await video.play();
    showCamera();
    $("snap").focus({ preventScroll: true });
  } catch (error) {
    release();
    complain(CAUSES[error.name] ?? `The camera cannot start: ${error.message}`);
  }
  enable($("camera"), true);
}

const showCamera = () => update({ picture: { live: true, camera: true, name: "webcam.jpg", ...size() } });
const stopCamera = () => update({ picture: state.photos.at(-1) ?? null });

async function takePhoto() {
  const [draft] = draftsOn(state.picture);
  if (!(await addPhotos([grab()]))) return;
  if (draft) addDraft(draft);
  $("place").focus({ preventScroll: true });
}

/** Counts and tracks do not carry over a jump, so it makes the clip a new picture. */
async function jump(time, playing) {
  update({ playing: false });
  await seek(time);
  if (state.picture !== state.clip) return;
  const clip = { ...state.clip };
  const [{ line }, drafts] = [state, draftsOn(state.picture)];
  update({ clip, picture: clip });
  update({ line, playing });
  drafts.forEach(addDraft);
}

export function startLive() {
  $("camera").onclick = () => (state.picture?.camera ? stopCamera() : startCamera());
  $("snap").onclick = takePhoto;
  $("position").oninput = ({ target }) => jump(+target.value, false);
  $("play").onclick = () => {
    if (!state.playing && state.clip.time + STEP >= video.duration) jump(0, true);
    else update({ playing: !state.playing });
  };
  video.onresize = () => state.picture?.camera && size().width !== state.picture.width && showCamera(); // a phone was turned
  watch(["picture", "mode"], () => {
    const { picture, clip, mode } = state;
    $("camera").setAttribute("aria-pressed", Boolean(picture?.camera));
    $("snap").textContent = mode === "try" ? "Freeze" : "Take photo";
    $("position").hidden = !clip || picture !== clip;
    $("play").hidden = $("position").hidden || mode !== "try";
    if (!picture?.camera) {
      release();
      video.pause();
    }
    update({ playing: false });
  });
  watch(["playing"], () => ($("play").textContent = state.playing ? "Pause" : "Play"));
}
