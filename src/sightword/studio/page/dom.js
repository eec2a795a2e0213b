// Making elements. Text is only ever appended, never parsed, so names stay text.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(content, label, onclick, className = "small") {
  const made = element("button", { type: "button", className, onclick }, content);
  made.setAttribute("aria-label", label);
  return made;
}

/** Not `disabled`, which would drop the keyboard's focus. */
export function enable(control, on) {
  control.setAttribute("aria-disabled", !on);
  return control;
}

/** Replace a list's items. The focus stays on its button, and never slips to another's. */
export function refill(list, items) {
  const label = list.contains(document.activeElement) && document.activeElement.ariaLabel;
  list.replaceChildren(...items);
  if (!label) return;
  const same = [...list.querySelectorAll("button")].find((each) => each.ariaLabel === label);
  (same ?? list).focus({ preventScroll: true });
}

/** A screen reader would repeat the same words on every write. */
export function say(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Show why a field is refused, until it is edited. */
export function refuse(field, why) {
  field.setCustomValidity(why);
  field.reportValidity();
  for (const type of ["input", "blur"]) field.addEventListener(type, () => field.setCustomValidity(""), { once: true });
}

export function guardClicks() {
  const guard = (event) => {
    const pressed = event.target.closest("button");
    // The second click of a double one would land on whatever the first has moved there.
    const repeated = event.detail > 1 && !pressed?.closest("header, #zoom");
    if (!pressed || !(repeated || pressed.ariaDisabled === "true")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", guard, { capture: true });
}

export const counted = (count, noun, plural = `${noun}s`) => `${count} ${count === 1 ? noun : plural}`;

export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");
