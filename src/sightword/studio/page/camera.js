// The webcam.

import { $, element } from "./dom.js";
import { complain } from "./notices.js";
import { addPhotos } from "./photos.js";
import { state, update, watch } from "./state.js";

const CAUSES = {
  NotAllowedError: "The camera is blocked. Allow it for this page in the browser's address bar",
  NotFoundError: "No camera was found. Connect one, or add photos instead",
  NotReadableError: "The camera cannot start. Another program may be using it",
};
const video = $("video");
const canvas = element("canvas");
const size = () => ({ width: video.videoWidth, height: video.videoHeight });

/** The present frame, as a JPEG file. */
export function grab() {
  Object.assign(canvas, size()).getContext("2d").drawImage(video, 0, 0);
  // Not toBlob, which waits for the browser to be idle, and so holds up live detection.
  const text = atob(canvas.toDataURL("image/jpeg", 0.9).split(",")[1]);
  return new File([new Uint8Array(text.length).map((_, i) => text.charCodeAt(i))], "webcam.jpg");
}

async function start() {
  if (!navigator.mediaDevices) {
    return complain("Browsers allow the camera only on localhost or over HTTPS. Add photos instead");
  }
  $("camera").disabled = true;
  try {
    const wanted = { video: { facingMode: "environment", width: { ideal: 960 } } };
    video.srcObject = await navigator.mediaDevices.getUserMedia(wanted);
    video.srcObject.getVideoTracks()[0].onended = () => {
      update({ camera: null });
      complain("The camera was disconnected");
    };
    await video.play();
    update({ camera: size(), photo: null });
  } catch (error) {
    release();
    complain(CAUSES[error.name] ?? `The camera cannot start: ${error.message}`);
  }
  $("camera").disabled = false;
  $("snap").focus();
}

function release() {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  video.srcObject = null;
}

export function startCamera() {
  const stop = () => update({ camera: null, photo: state.photos.at(-1) ?? null });
  $("camera").onclick = () => (state.camera ? stop() : start());
  $("snap").onclick = async () => {
    await addPhotos([grab()]);
    $("place").focus();
  };
  video.onresize = () => state.camera && update({ camera: size() }); // a phone was turned
  watch(["camera"], () => {
    $("camera").textContent = state.camera ? "Stop webcam" : "Webcam";
    if (!state.camera) release();
  });
}
