// What the page knows. Each part watches the keys that it draws.

export const state = {
  // As the server last told it.
  connection: "ok", // or "down", or "locked" for want of the token
  status: null,
  compiling: false, // apart from the status, which is new at every poll
  objects: [],
  lessons: [],
  labels: [], // the kept photos, with their boxes

  mode: "teach",
  photos: [], // { id, name, width, height }, and the file and its preview if it was added here
  clip: null, // the last one that was opened
  picture: null, // the one shown: a photo, or the clip or camera, which are `live`
  playing: false,
  view: null, // where the picture lies on the stage: { left, top, scale }
  drafts: [], // boxes that are drawn or changed, and not yet learned, on any picture
  selected: null, // the key of a box
  pointed: null, // likewise
  found: null, // the candidates in the picture, or null until they are known
  failure: null, // why they are not known
  rate: "",
  minScore: 0.5,
  masks: false,
  line: null, // where to count
  counts: null,
  collection: null, // the views being collected from a live picture
  changes: [], // ours that are not finished, oldest first
};

const watchers = new Set();

export function watch(keys, react) {
  watchers.add({ keys, react });
  react();
}

export function update(values) {
  const changed = Object.keys(values).filter((key) => state[key] !== values[key]);
  Object.assign(state, values);
  for (const { keys, react } of watchers) {
    if (keys.some((key) => changed.includes(key))) react();
  }
}

/** Resolves as soon as `holds` does, which depends on these keys. */
export const until = (keys, holds) =>
  new Promise((resolve) => {
    const watcher = { keys, react: () => holds() && (watchers.delete(watcher), resolve()) };
    watchers.add(watcher);
    watcher.react();
  });

/** A `paper` model cannot take a box back, nor learn from a false alarm. */
export const keepsLessons = () => state.status?.preset !== "paper";

export const COMPILING = "Compiling for this processor, this once. It takes a minute or so.";
