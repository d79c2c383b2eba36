// Marks the sides on which a wide diagram or table goes on, and lets the keyboard scroll it.
function mark(box) {
  const hidden = box.scrollWidth - box.clientWidth;
  box.classList.toggle("more-left", box.scrollLeft > 1);
  box.classList.toggle("more-right", hidden - box.scrollLeft > 1);
  if (box.matches(".grid, a *")) return;
  if (hidden > 1) box.tabIndex = 0;
  else box.removeAttribute("tabindex");
}

const observer = new ResizeObserver((changes) => changes.forEach(({ target }) => mark(target)));

/** Observing a box anew marks it before the next paint. */
export function observeAll() {
  observer.disconnect();
  for (const box of document.querySelectorAll(".scrolls")) observer.observe(box);
}

addEventListener("scroll", ({ target }) => target.matches?.(".scrolls") && mark(target), { capture: true });
addEventListener("htmx:after:swap", observeAll);
observeAll();
