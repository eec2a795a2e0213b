// Keeping up with the server, which other tabs and scripts may change too, and which may be away.

import { request } from "./api.js";
import { $ } from "./dom.js";
import { state, until, update, watch } from "./state.js";

const MOST_TRIES = 3;
let last = Promise.resolve();

const get = async (path) => (await request("GET", path)).json();
const stamp = (status) => JSON.stringify([status?.revision, status?.undo, status?.redo]);

async function fetchState(afresh) {
  let news;
  try {
    news = { connection: "ok", status: await get("status") };
    news.compiling = news.status.compiling;
    if (afresh || !state.status || stamp(news.status) !== stamp(state.status)) {
      [news.objects, news.lessons, news.labels] = await Promise.all(["objects", "lessons", "photos"].map(get));
    }
  } catch (error) {
    news = { connection: error.status === 401 ? "locked" : "down" };
  }
  update(news);
}

/** One at a time, so that a slow old answer cannot replace a newer one. */
export const sync = (afresh = false) => (last = last.then(() => fetchState(afresh)));

/** As `request`, but it waits for a studio that is away or wants its token, and tries again. */
export async function ask(...what) {
  const model = state.status?.model;
  for (let tries = 1; ; tries++) {
    try {
      return await request(...what);
    } catch (error) {
      if (![0, 401].includes(error.status) || tries >= MOST_TRIES) throw error;
    }
    await sync();
    if (state.connection !== "ok") tries = 0;
    await until(["connection"], () => state.connection === "ok");
    if (model && model !== state.status.model) throw new Error("the studio has opened another model");
  }
}

export function startSync() {
  watch(["connection"], () => ($("offline").hidden = state.connection !== "down"));
  let due = 0;
  (async function poll() {
    const busy = state.connection === "ok" && (state.changes.length || state.status?.work);
    if (busy || (!document.hidden && Date.now() >= due)) {
      await sync();
      due = Date.now() + (state.connection === "down" ? 500 : 2000);
    }
    setTimeout(poll, 250);
  })();
}
