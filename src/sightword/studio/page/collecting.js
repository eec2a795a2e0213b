// Teaching from a clip or the webcam: the studio follows one box, and keeps the views that are new.

import { form } from "./api.js";
import { submit, tryIt } from "./changes.js";
import { $, button, counted, element, enable, refill, refuse, say, sentence } from "./dom.js";
import { dropDrafts } from "./drafts.js";
import { grab, nextFrame } from "./live.js";
import { complain } from "./notices.js";
import { state, update, watch } from "./state.js";
import { ask } from "./sync.js";
import { thumbnail } from "./thumbnails.js";

const field = $("collection-name");
let listed = "";

const alter = (values) => update({ collection: { ...state.collection, ...values } });
const stop = (why) => state.collection?.following && alter({ following: false, why });
const chosen = () => state.collection.views.filter((frame) => !state.collection.dropped.includes(frame));

const send = async (path, fields) => (await ask("POST", path, form({ image: grab(), ...fields }))).json();

export async function collect(draft) {
  const { picture } = state;
  if (!draft || $("learn").ariaDisabled === "true") return;
  enable($("learn"), false);
  try {
    const begun = await send("collections", { xyxy: JSON.stringify(draft.xyxy) });
    if (state.picture !== picture || state.mode !== "teach") return;
    dropDrafts([draft.key]);
    field.value = draft.name;
    update({ collection: { ...begun, name: draft.name, dropped: [], following: true } });
    field.focus({ preventScroll: true });
    follow(begun.id);
  } catch (error) {
    complain(`Cannot follow it: ${error.message}`);
  } finally {
    enable($("learn"), true);
  }
}

async function follow(id) {
  const isOurs = () => state.collection?.id === id;
  try {
    while (isOurs() && state.collection.following) {
      const more = await nextFrame();
      if (!isOurs() || !state.collection.following) return;
      if (!more) return stop("The clip has ended.");
      const news = await send(`collections/${id}/frames`);
      if (isOurs()) alter(news);
      if (isOurs() && news.lost) stop("The object was lost from sight.");
    }
  } catch (error) {
    if (isOurs()) stop(sentence(error.message));
  }
}

/** The last frame may still be on its way, and may take the place of a kept one. */
function learn() {
  const name = field.value.trim();
  if (!name) return refuse(field, "Type a name for this object.");
  stop("");
  alter({ sending: true });
  let views = chosen();
  submit({
    doing: `Learning ${name}`,
    async request() {
      const path = `collections/${state.collection.id}`;
      const kept = (await (await ask("GET", path)).json()).views;
      views = views.filter((frame) => kept.includes(frame));
      return ["POST", `${path}/teach`, { name, views }];
    },
    failed: () => alter({ sending: false }),
    done: () => (close(), [`Learned ${name} from ${counted(views.length, "view")}.`, tryIt()]),
  });
}

function close() {
  const focused = $("collection").contains(document.activeElement);
  update({ collection: null });
  if (focused) $("stage").focus({ preventScroll: true });
}

function tile(frame, i) {
  const { id, dropped } = state.collection;
  const kept = !dropped.includes(frame);
  const toggle = () => alter({ dropped: kept ? [...dropped, frame] : dropped.filter((other) => other !== frame) });
  const made = button(thumbnail(`collections/${id}/views/${frame}`), `Keep view ${i + 1}`, toggle, "");
  made.setAttribute("aria-pressed", kept);
  made.append(element("span", {}, kept ? "✕" : "↺"));
  return element("li", {}, enable(made, !state.collection.sending));
}

function show() {
  const { collection } = state;
  $("collection").hidden = $("collected").hidden = !collection;
  if (!collection) return;
  const { id, views, dropped, following, sending, why } = collection;
  $("collection-stop").hidden = !following;
  enable($("collection-learn"), chosen().length > 0 && !sending).textContent = `Learn ${counted(chosen().length, "view")}`;
  enable($("collection-discard"), !sending);
  say($("collection-state"), `${following ? "Collecting views as the object turns." : why} Press a view to drop it.`);
  // Not on every frame: a button that is replaced while it is pressed loses the click.
  const listing = JSON.stringify([id, views, dropped, sending]);
  if (listing !== listed) refill($("collected"), views.map(tile));
  listed = listing;
}

export function startCollecting() {
  field.oninput = () => alter({ name: field.value });
  $("collection").onsubmit = (event) => (event.preventDefault(), learn());
  $("collection-stop").onclick = () => (stop(""), field.focus());
  $("collection-discard").onclick = close;
  watch(["picture", "mode"], () => stop(""));
  watch(["collection"], show);
}
