// Which boxes the picture has. Its drawing and its list both come from here, so they agree.
//
// A box has a key, a number, a name, corners and a role: "taught", "draft" (drawn or changed, and
// not yet learned), "offer" (to accept) or "found". A false alarm has the kind "rejection".

import { iou } from "./geometry.js";
import { keepsLessons, state } from "./state.js";

const THRESHOLD = 0.5;
const SAME_THING = 0.5; // an overlap

export const BOX_KEYS = ["picture", "mode", "labels", "drafts", "found", "minScore", "collection"];

export const labelOf = (photo) => state.labels.find(({ id }) => id === photo.id);

export const draftsOn = (picture) => state.drafts.filter((draft) => draft.picture === picture);

export function taughtOn(photo) {
  const { boxes = [], false_alarms: alarms = [] } = labelOf(photo) ?? {};
  const taught = (kind) => (box, i) => ({ ...box, kind, role: "taught", key: box.lesson ?? `taught-${i}` });
  return [...boxes.map(taught("view")), ...alarms.map(taught("rejection"))];
}

/** The one among `boxes` that marks the same copy of the same object. */
export const twin = (box, boxes) =>
  boxes.find(({ name, kind, xyxy }) => name === box.name && kind === "view" && iou(xyxy, box.xyxy) > SAME_THING);

const detected = (role, floor) =>
  (state.found ?? []).map((box, i) => ({ ...box, role, key: `found-${i}` })).filter(({ score }) => score >= floor);

function offers(photo, marked) {
  const forgotten = (labelOf(photo)?.forgotten ?? []).map((box, i) => ({ ...box, role: "offer", key: `forgotten-${i}` }));
  const fresh = [];
  for (const box of [...forgotten, ...detected("offer", THRESHOLD)]) {
    if ([...marked, ...fresh].every(({ xyxy }) => iou(xyxy, box.xyxy) <= SAME_THING)) fresh.push(box);
  }
  return fresh;
}

function listed() {
  const { picture, mode, minScore, collection } = state;
  if (!picture) return [];
  if (collection?.following) return [{ key: "followed", role: "found", name: collection.name, xyxy: collection.xyxy }];
  const drafts = draftsOn(picture);
  if (mode === "try") return [...detected("found", minScore), ...drafts];
  // A changed box has its lesson's key, and keeps its place in the list.
  const marked = [...new Map([...taughtOn(picture), ...drafts].map((box) => [box.key, box])).values()];
  return [...marked, ...offers(picture, marked)];
}

export const shownBoxes = () => listed().map((box, i) => ({ ...box, number: box.track ?? i + 1 }));

export const isEditable = (box) => (box.role === "draft" && !box.sending) || (box.role === "taught" && keepsLessons());

/** The selected box, if it can be changed. */
export const boxInHand = () => shownBoxes().find((box) => box.key === state.selected && isEditable(box));

export const wording = ({ name, kind }) => (kind === "rejection" ? `not ${name}` : name || "no name");
