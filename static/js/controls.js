// Turns typing and clicks into actions, and keeps the controls in step with each reply.
import { isPending, send, typed } from "./requests.js";
import { form, namedControls, on } from "./state.js";

const TYPING_DELAY = 90;

const touched = new Set(); // the controls that the user has changed since the running request was sent
let ahead = [];

form.addEventListener("submit", (event) => event.preventDefault());

form.addEventListener("input", ({ target, inputType }) => {
  if (!target.name || target.closest(".editor")) return;
  touched.add(target);
  const isKey = /^(insertText|insertComposition|insertLineBreak|deleteContent)/.test(inputType);
  typed(isKey ? target.id : null, TYPING_DELAY);
});

/** The finding, or whatever else, that the detail around an element is about. */
export const subjectOf = (element) => element.closest(".detail")?.querySelector("[data-subject]")?.dataset.subject;

document.addEventListener("click", ({ target, detail: clicks }) => {
  const button = target.closest("[data-action]");
  for (const menu of form.querySelectorAll(".menu[open]")) menu.open = !button && menu.contains(target);
  if (target.dataset.jump) document.getElementById(target.dataset.jump)?.scrollIntoView();
  if (!button || button.ariaDisabled === "true") return;
  const action = button.dataset.action === "curl" ? `curl:${location.origin}` : button.dataset.action;
  // The second click of a double click would hit whatever took the first one's place.
  if (!("repeats" in button.dataset) && (clicks > 1 || isPending(action))) return;
  send(action, { subject: "looks" in button.dataset ? subjectOf(button) : undefined });
});

on("sending", () => touched.clear());

on("replying", () => {
  ahead = [...touched].map((control) => [control, control.value, control.checked]);
});

// Morphing sets attributes, which a control ignores once the user has changed it.
on("replied", ({ reply }) => {
  for (const control of reply.whole ? namedControls().filter((control) => !touched.has(control)) : []) {
    if (control.type === "radio") control.checked = control.defaultChecked;
    else if (control.options) for (const option of control.options) option.selected = option.defaultSelected;
    else if (control.value !== control.defaultValue) control.value = control.defaultValue;
  }
  for (const [control, value, checked] of ahead) {
    if (control.type === "radio") control.checked = checked;
    else if (control.value !== value) control.value = value;
  }
});
