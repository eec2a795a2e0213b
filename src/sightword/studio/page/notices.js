// Messages in the corner. Good news leaves by itself; an error stays until it is dismissed.

import { $, button, element, sentence } from "./dom.js";

const MOST_ERRORS = 3;

function show(text, kind, action) {
  const notice = element("div", { className: `notice ${kind}` }, element("p", {}, text));
  const offer = (word, label, act) =>
    notice.append(button(word, label, () => (notice.remove(), act?.()), "quiet small"));
  if (action) offer(action.text, action.text, action.act);
  offer("✕", "Dismiss");
  $("notices").append(notice);
  return notice;
}

export const clearNews = () => $("notices").querySelector(".news")?.remove();

export function tell(text, action) {
  clearNews();
  const notice = show(text, "news", action);
  setTimeout(() => notice.remove(), 7000);
}

export function complain(text, action) {
  show(sentence(text), "error", action).setAttribute("role", "alert");
  const errors = $("notices").querySelectorAll(".error");
  if (errors.length > MOST_ERRORS) errors[0].remove();
}
