// Messages under the picture. Good news gives way to the next; an error stays until it is dismissed.

import { $, button, element, sentence } from "./dom.js";

const MOST_ERRORS = 3;

function show(text, kind, action) {
  clearNews();
  const notice = element("div", { className: `notice ${kind}` }, element("p", {}, text));
  const close = () => (notice.remove(), $("messages").focus({ preventScroll: true }));
  const offer = (word, label, act) => notice.append(button(word, label, () => (close(), act?.()), "quiet small"));
  if (action) offer(action.text, action.text, action.act);
  offer("✕", "Dismiss");
  $("notices").prepend(notice);
  return notice;
}

export const clearNews = () => $("notices").querySelector(".news")?.remove();

export const tell = (text, action) => show(text, "news", action);

export function complain(text, action) {
  const notice = show(sentence(text), "error", action);
  notice.setAttribute("role", "alert");
  notice.scrollIntoView({ block: "nearest" });
  $("notices").querySelectorAll(".error")[MOST_ERRORS]?.remove();
}
