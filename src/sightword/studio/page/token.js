// Asking for the token of a studio that has one.

import { keepToken } from "./api.js";
import { $, say } from "./dom.js";
import { state, watch } from "./state.js";
import { sync } from "./sync.js";

const WRONG = "That is not the token.";
const NOTES = { locked: WRONG, down: "The studio is not answering. The token will be tried when it is back." };
let tried = false;

function show() {
  const { connection } = state;
  if (connection === "ok") $("locked").close();
  else if (connection === "locked" && !$("locked").open) $("locked").showModal();
  tried &&= connection !== "ok";
  say($("token-note"), tried ? NOTES[connection] : "");
}

export function startToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    keepToken(given);
    history.replaceState(null, "", "/");
  }
  $("unlock").onsubmit = async (event) => {
    event.preventDefault();
    const token = $("token").value.trim();
    if (!/^[!-~]+$/.test(token)) return say($("token-note"), WRONG); // no header could carry it
    keepToken(token);
    await sync();
    tried = true;
    show();
  };
  $("locked").onclose = show; // Escape must not leave a page that can do nothing
  watch(["connection"], show);
}
