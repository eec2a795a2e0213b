// Boxes that are drawn or changed. They stay with their picture until they are learned or deleted.

import { taughtOn } from "./boxes.js";
import { state, update, watch } from "./state.js";

let made = 0;

export function addDraft({ name = "", xyxy }) {
  const draft = { key: `draft-${made++}`, role: "draft", kind: "view", picture: state.picture, name, xyxy };
  // Only one thing is followed on a live picture.
  const others = state.drafts.filter(({ picture }) => !picture.live);
  update({ drafts: [...others, draft], selected: draft.key });
  return draft;
}

export const dropDrafts = (keys) => update({ drafts: state.drafts.filter(({ key }) => !keys.includes(key)) });

export const alterDrafts = (keys, values) =>
  update({ drafts: state.drafts.map((draft) => (keys.includes(draft.key) ? { ...draft, ...values } : draft)) });

/** Change a box's name or corners. A taught box becomes a draft that will replace it. */
export function edit(box, values) {
  const { key } = box;
  const { name, kind, xyxy } = { ...box, ...values };
  const taught = taughtOn(state.picture).find((other) => other.key === key);
  if (taught && name === taught.name && `${xyxy}` === `${taught.xyxy}`) return dropDrafts([key]);
  if (state.drafts.some((draft) => draft.key === key)) return alterDrafts([key], values);
  const draft = { key, role: "draft", picture: state.picture, name, kind, xyxy, replaces: taught?.lesson };
  update({ drafts: [...state.drafts, draft] });
}

export function startDrafts() {
  watch(["picture", "mode"], () => {
    const stale = ({ picture }) => picture.live && (picture !== state.picture || state.mode === "try");
    update({ selected: null, pointed: null, drafts: state.drafts.filter((draft) => !stale(draft)) });
  });
  // Undo or another tab may take away the lesson that a draft was to replace.
  watch(["lessons"], () => {
    const orphans = state.drafts.filter(({ replaces }) => replaces && !state.lessons.some(({ id }) => id === replaces));
    if (orphans.length) alterDrafts(orphans.map(({ key }) => key), { replaces: undefined });
  });
  addEventListener("beforeunload", (event) => {
    if (state.drafts.length || state.collection || state.changes.length > 1) event.preventDefault();
  });
}
