// Bringing photos in, and choosing among them. The server keeps only those that are taught from.

import { request, upload } from "./api.js";
import { $, button, element, refill } from "./dom.js";
import { complain } from "./notices.js";
import { state, update, watch } from "./state.js";

let samples = 0;

export const taughtBoxes = (photo) => state.labels.find(({ id }) => id === photo.id)?.boxes ?? [];

/** The server decodes it, so that we show exactly the upright pixels that boxes refer to. */
async function opened(file) {
  const limit = state.status?.most_bytes;
  if (file.size > limit) throw new Error(`it is over the limit of ${limit / 1e6} MB`);
  const response = await upload("preview", file);
  const [id, width, height] = ["Id", "Width", "Height"].map((key) => response.headers.get(`Photo-${key}`));
  const known = state.photos.find((photo) => photo.id === id);
  return known ?? { id, file, url: URL.createObjectURL(await response.blob()), width: +width, height: +height };
}

const select = (photo) => update({ photo, camera: null });

export async function addPhotos(files) {
  let first = true;
  for (const file of files) {
    try {
      const photo = await opened(file);
      update({ photos: [...new Set([...state.photos, photo])] });
      if (first) select(photo);
      first = false;
    } catch (error) {
      complain(`Cannot open ${file.name}: ${error.message.replace(/^image: /, "")}`);
    }
  }
}

async function addSample() {
  const number = samples++;
  try {
    const scene = await (await request("GET", `sample?number=${number}`)).blob();
    await addPhotos([new File([scene], `sample-${number + 1}.jpg`)]);
  } catch (error) {
    complain(error.message);
  }
}

function thumbnail(photo) {
  const pick = button(element("img", { src: photo.url, alt: "" }), photo.file.name, () => select(photo), "");
  pick.setAttribute("aria-current", photo === state.photo);
  if (taughtBoxes(photo).length) pick.append(element("span", { title: "Taught from" }, "✓"));
  return element("li", {}, pick);
}

export function startPhotos() {
  $("choose").onclick = $("welcome-choose").onclick = () => $("files").click();
  $("sample").onclick = addSample;
  $("files").onchange = ({ target }) => {
    addPhotos([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  };
  const highlight = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => (event.preventDefault(), highlight(true)));
  addEventListener("dragleave", () => highlight(false));
  addEventListener("drop", (event) => {
    event.preventDefault();
    highlight(false);
    addPhotos([...event.dataTransfer.files]);
  });
  addEventListener("paste", (event) => addPhotos([...event.clipboardData.files]));
  watch(["photos", "photo", "labels"], () => {
    $("strip").hidden = !state.photos.length;
    refill($("strip"), state.photos.map(thumbnail));
  });
}
