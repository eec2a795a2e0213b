// Small pictures from the API. They are fetched, since an <img> cannot carry the token.

import { element } from "./dom.js";
import { ask } from "./sync.js";

const made = new Map();

const nearby = new IntersectionObserver(
  (entries) => entries.filter(({ isIntersecting }) => isIntersecting).forEach(({ target }) => load(target)),
  { rootMargin: "200px" },
);

async function load(image) {
  nearby.unobserve(image);
  try {
    image.src = URL.createObjectURL(await (await ask("GET", image.dataset.path)).blob());
  } catch {
    made.delete(image.dataset.path); // it may be gone; if not, the next drawing tries again
  }
}

/** The same element every time, so that a list can be drawn again without flicker. */
export function thumbnail(path) {
  if (!made.has(path)) {
    const image = element("img", { alt: "" });
    image.dataset.path = path;
    made.set(path, image);
    nearby.observe(image);
  }
  return made.get(path);
}
