// The sliders of dynamic values. They change the picture only.
import { subjectOf } from "./controls.js";
import { sendLatest } from "./requests.js";
import { form, on } from "./state.js";

const DIRECTIONS = { ArrowRight: 1, ArrowUp: 1, PageUp: 1, ArrowLeft: -1, ArrowDown: -1, PageDown: -1 };

let held = null;
let direction = 0; // a key passes over a value that is not allowed; the pointer goes to the nearest

function slide(slider) {
  const action = `slide:${BigInt(slider.valueAsNumber)}:${direction} ${slider.dataset.slider}`;
  sendLatest(action, { subject: subjectOf(slider) });
}

form.addEventListener("input", ({ target }) => target.dataset.slider && slide(target));
form.addEventListener("keydown", ({ key }) => (direction = DIRECTIONS[key] ?? 0));
form.addEventListener("pointerdown", ({ target }) => {
  if (target.dataset.slider) [held, direction] = [target, 0];
});

// While it is held, a slider keeps its place and its range. Once it is let go, it takes those of the reply.
for (const name of ["pointerup", "pointercancel"])
  addEventListener(name, () => {
    const released = held;
    held = null;
    if (released?.hasAttribute("hx-morph-skip")) slide(released);
  });

on("replying", ({ more }) => {
  for (const slider of form.querySelectorAll("[data-slider]"))
    slider.toggleAttribute("hx-morph-skip", slider === held || (more && slider === document.activeElement));
});

on("replied", () => {
  for (const slider of form.querySelectorAll("[data-slider]:not([hx-morph-skip])")) slider.value = slider.defaultValue;
});
