// Keeping up with the server, which other tabs and scripts may change too.

import { get, keepToken } from "./api.js";
import { $ } from "./dom.js";
import { state, update } from "./state.js";

let last = Promise.resolve();

async function fetchState() {
  try {
    const status = await get("status");
    if (status.revision === state.status?.revision) {
      update({ status });
    } else {
      const [objects, labels] = await Promise.all([get("objects?thumbnails=true"), get("photos")]);
      const opening = !state.status && objects.length && !state.photo;
      update({ status, objects, labels, mode: opening ? "try" : state.mode });
    }
    $("offline").hidden = true;
    $("locked").close();
  } catch (error) {
    $("offline").hidden = error.status === 401;
    if (error.status === 401 && !$("locked").open) $("locked").showModal();
  }
}

/** One at a time, so that a slow old answer cannot replace a newer one. */
export const sync = () => (last = last.then(fetchState));

export function startSync() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    keepToken(token);
    history.replaceState(null, "", "/");
  }
  $("token").oninput = () => $("token").setCustomValidity("");
  $("unlock").onsubmit = async (event) => {
    event.preventDefault();
    keepToken($("token").value);
    await sync();
    if (!$("locked").open) return;
    $("token").setCustomValidity("That is not the token.");
    $("token").reportValidity();
  };
  let due = 0;
  (async function poll() {
    if (state.changes.length || state.status?.work || (!document.hidden && Date.now() >= due)) {
      await sync();
      due = Date.now() + 2000;
    }
    setTimeout(poll, 250);
  })();
}
