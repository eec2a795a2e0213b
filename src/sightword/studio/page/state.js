// What the page knows. Each part watches the keys that it draws.

export const state = {
  mode: "teach",
  photos: [], // { id, file, url, width, height }
  photo: null,
  camera: null, // { width, height } while it runs
  draft: null, // the box being drawn, in the photo's pixels
  kept: [], // named boxes that will be learned together with it
  found: null, // the candidates in the picture, or null until they are known
  failure: null, // why they are not known
  rate: "",
  minScore: 0.5,
  objects: [],
  labels: [],
  status: null,
  changes: [], // ours that are not finished, oldest first
};

const watchers = [];

export function watch(keys, react) {
  watchers.push({ keys, react });
  react();
}

export function update(values) {
  const changed = Object.keys(values).filter((key) => state[key] !== values[key]);
  Object.assign(state, values);
  for (const { keys, react } of watchers) {
    if (keys.some((key) => changed.includes(key))) react();
  }
}

export const shownDetections = () =>
  (state.found ?? []).filter(({ score }) => score >= state.minScore);
