// The list of known objects.

import { remove, rename } from "./changes.js";
import { title } from "./colours.js";
import { $, button, counted, element, refill, sentence } from "./dom.js";
import { state, watch } from "./state.js";

function askName(name) {
  $("new-name").value = name;
  $("rename").onsubmit = (event) => {
    event.preventDefault();
    $("renaming").close();
    const newName = $("new-name").value.trim();
    if (newName !== name) rename(name, newName);
  };
  $("renaming").showModal();
  $("new-name").select();
}

function card({ name, views, quality, found, advice, thumbnails }) {
  const basis = `Found ${Math.round(100 * found)}% of the time in practice scenes made from its views`;
  const badge = quality && element("span", { className: `quality ${quality}`, title: basis }, quality);
  const pictures = thumbnails.map((src, i) => element("img", { src, alt: `View ${i + 1} of ${name}` }));
  return element(
    "li",
    {},
    element("div", { className: "row" }, title(name), badge),
    element("div", { className: "views" }, ...pictures),
    advice && element("p", { className: "muted small" }, sentence(advice)),
    element(
      "div",
      { className: "row" },
      element("span", { className: "small" }, counted(views, "view")),
      button("Rename", `Rename ${name}`, () => askName(name), "quiet small"),
      button("Remove", `Remove ${name}`, () => remove(name), "quiet small"),
    ),
  );
}

export function startObjects() {
  $("keep-name").onclick = () => $("renaming").close();
  watch(["objects"], () => {
    $("count").textContent = state.objects.length || "";
    $("steps").hidden = state.objects.length > 0;
    refill($("objects"), state.objects.map(card));
  });
}
