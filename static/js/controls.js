// Turns typing and clicks into actions, and keeps the controls in step with each reply.
import { form, send, typed } from "./requests.js";

const TYPING_DELAY = 90;

form.addEventListener("submit", (event) => event.preventDefault());

form.addEventListener("input", ({ target }) => {
  if (target.dataset.slider)
    send(`slide:${BigInt(target.valueAsNumber)}:${target.dataset.slider}`, { latestOnly: true });
  else if (target.name && !target.closest(".editor")) typed(TYPING_DELAY);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  for (const menu of form.querySelectorAll(".menu[open]")) menu.open = !button && menu.contains(target);
  document.getElementById(target.dataset.jump)?.scrollIntoView();
  if (!button || button.ariaDisabled === "true") return;
  const { action } = button.dataset;
  send(action === "curl" ? `curl:${location.origin}` : action);
});

form.addEventListener("reslice:replying", ({ detail: { more } }) => {
  // A slider that has moved on must not be pulled back by the reply to an earlier position.
  for (const slider of form.querySelectorAll("[data-slider]")) {
    slider.toggleAttribute("hx-morph-skip", more && slider === document.activeElement);
  }
});

// Morphing sets attributes, which a control ignores once the user has changed it.
form.addEventListener("reslice:replied", () => {
  for (const control of form.querySelectorAll("[name]:not(.editor *), [data-slider]:not([hx-morph-skip])")) {
    if (control.type === "radio") control.checked = control.defaultChecked;
    else if (control.options) for (const option of control.options) option.selected = option.defaultSelected;
    else if (control.value !== control.defaultValue) control.value = control.defaultValue;
  }
});
