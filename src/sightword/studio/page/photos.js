// Bringing photos in, and choosing among them. The server keeps only those that are taught from.

import { form } from "./api.js";
import { draftsOn, labelOf, taughtOn } from "./boxes.js";
import { submit } from "./changes.js";
import { $, button, counted, element, refill } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { openClip, showClip } from "./live.js";
import { complain } from "./notices.js";
import { state, until, update, watch } from "./state.js";
import { ask } from "./sync.js";
import { thumbnail } from "./thumbnails.js";

let samples = 0;

const blobOf = async (...what) => (await ask(...what)).blob();

/** The file that was added here, or else the server's own, which it knows again. */
export const fileOf = async (photo) => (photo.file ??= await blobOf("GET", `photos/${photo.id}`));

/** Where an <img> finds it. The server decodes it, so we show the pixels that boxes refer to. */
export async function addressOf(photo, whole) {
  if (photo.preview && !whole) return photo.preview.url;
  const path = `preview?side=${Math.max(photo.width, photo.height)}`;
  photo.url ??= URL.createObjectURL(await (photo.preview ? blobOf("POST", path, form({ image: photo.file })) : fileOf(photo)));
  return photo.url;
}

async function opened(file) {
  const limit = state.status?.most_bytes;
  if (file.size > limit) throw new Error(`it is over the limit of ${limit / 1e6} MB`);
  const response = await ask("POST", "preview", form({ image: file }));
  const [id, width, height] = ["Id", "Width", "Height"].map((key) => response.headers.get(`Photo-${key}`));
  const image = element("img", { src: URL.createObjectURL(await response.blob()), alt: "" });
  await image.decode();
  const photo = state.photos.find((known) => known.id === id) ?? { id, width: +width, height: +height };
  return Object.assign(photo, { name: file.name, file, preview: { image, url: image.src, width: image.naturalWidth } });
}

/** Shows the first, and gives it. */
export async function addPhotos(files) {
  let first;
  for (const file of files) {
    try {
      const photo = await opened(file);
      update({ photos: [...new Set([...state.photos, photo])], picture: first ? state.picture : photo });
      first ??= photo;
    } catch (error) {
      complain(`Cannot open ${file.name}: ${error.message}`);
    }
  }
  return first;
}

function addFiles(files) {
  const clip = files.find(({ type }) => type.startsWith("video/"));
  if (clip) openClip(clip);
  addPhotos(files.filter(({ type }) => !type.startsWith("video/")));
}

async function addSample() {
  const number = samples++;
  try {
    await addPhotos([new File([await blobOf("GET", `sample?number=${number}`)], `sample-${number + 1}.jpg`)]);
  } catch (error) {
    complain(error.message);
  }
}

/** The kept photos join the page's own, and leave again unless there is work on them. */
function takeUpKept() {
  const stays = (photo) => photo.preview || labelOf(photo) || photo === state.picture || draftsOn(photo).length;
  const fresh = state.labels
    .map(({ id, width, height }, i) => ({ id, width, height, name: `Taught photo ${i + 1}` }))
    .filter(({ id }) => !state.photos.some((photo) => photo.id === id));
  update({ photos: [...state.photos.filter(stays), ...fresh] });
}

function removePhoto() {
  const photo = state.picture;
  const close = () => {
    dropDrafts(draftsOn(photo).map(({ key }) => key));
    const photos = state.photos.filter((other) => other !== photo);
    update({ photos, picture: state.picture === photo ? (photos.at(-1) ?? null) : state.picture });
  };
  const unlearned = draftsOn(photo).length;
  if (unlearned && !confirm(`Remove this photo, with ${counted(unlearned, "box", "boxes")} not yet learned?`)) return;
  if (!labelOf(photo) && !state.changes.some((change) => change.photo === photo)) return close();
  submit({
    once: photo.id,
    doing: "Removing a photo",
    request: () => ["DELETE", `photos/${photo.id}`],
    done: () => (close(), ["Removed the photo, and what was learned from it. Undo brings it back."]),
  });
}

function tile(photo) {
  const image = photo.preview?.image ?? thumbnail(`photos/${photo.id}?side=144`);
  const pick = button(image, photo.name, () => update({ picture: photo }), "");
  const [taught, unlearned] = [taughtOn(photo).length, draftsOn(photo).length];
  pick.setAttribute("aria-current", photo === state.picture);
  if (taught) pick.append(element("span", { title: "Learned boxes" }, `✓ ${taught}`));
  if (unlearned) pick.append(element("span", { className: "unlearned", title: "Not learned yet" }, `${unlearned} new`));
  return element("li", {}, pick);
}

function showStrip() {
  const { photos, clip, picture, collection } = state;
  const back = clip && button("▶ Clip", clip.name, showClip, "clip small");
  back?.setAttribute("aria-current", clip === picture);
  $("strip").hidden = !(photos.length || clip) || Boolean(collection && picture?.live);
  refill($("strip"), [...(back ? [element("li", {}, back)] : []), ...photos.map(tile)]);
}

/** A reload comes back to the same photo. */
async function resume() {
  const [mode, id] = JSON.parse(sessionStorage.getItem("place")) ?? [];
  await until(["status"], () => state.status);
  const picture = state.photos.find((photo) => photo.id === id) ?? null;
  if (!state.picture && state.objects.length) update({ mode: mode ?? "try", picture });
  watch(["mode", "picture"], () => sessionStorage.setItem("place", JSON.stringify([state.mode, state.picture?.id])));
}

export function startPhotos() {
  $("choose").onclick = $("welcome-choose").onclick = () => $("files").click();
  $("clip").onclick = () => $("clip-file").click();
  $("sample").onclick = addSample;
  $("drop-photo").onclick = removePhoto;
  for (const [id, take] of [["files", addFiles], ["clip-file", ([file]) => file && openClip(file)]]) {
    $(id).onchange = ({ target }) => {
      take([...target.files]);
      target.value = ""; // so that the same file can be chosen again
    };
  }
  const highlight = (on) => document.body.classList.toggle("dropping", on);
  addEventListener("dragover", (event) => (event.preventDefault(), highlight(true)));
  addEventListener("dragleave", () => highlight(false));
  addEventListener("drop", (event) => {
    event.preventDefault();
    highlight(false);
    addFiles([...event.dataTransfer.files]);
  });
  addEventListener("paste", (event) => addFiles([...event.clipboardData.files]));
  watch(["labels"], takeUpKept);
  watch(["photos", "clip", "picture", "labels", "drafts", "collection"], showStrip);
  watch(["picture"], () => {
    const current = $("strip").querySelector('[aria-current="true"]');
    if (current) $("strip").scrollLeft = current.offsetLeft - $("strip").offsetLeft - $("strip").clientWidth / 2;
  });
  resume();
}
