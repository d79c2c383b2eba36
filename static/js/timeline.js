// Filters the timeline and steps through it.
import { form, send, verbOf } from "./requests.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

let wanted = null;

function filter() {
  const text = document.getElementById("filter-text")?.value.toLowerCase() ?? "";
  const outcome = document.getElementById("filter-outcome")?.value ?? "";
  for (const group of form.querySelectorAll(".function")) {
    const name = group.querySelector("h2")?.title ?? "";
    for (const entry of group.querySelectorAll(".entry")) {
      const named = `${name} ${entry.textContent}`.toLowerCase().includes(text);
      const outcomes = ["", entry.dataset.outcome, "beyondLlvm" in entry.dataset && "beyond LLVM"];
      entry.hidden = !named || !outcomes.includes(outcome);
    }
    group.hidden = !group.querySelector(".entry:not([hidden])");
  }
}

function revealSelection() {
  const list = document.getElementById("entries");
  const entry = list?.querySelector("[aria-current]");
  if (!entry) return;
  const lowest = entry.offsetTop + entry.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), entry.offsetTop);
}

function markSelected(entry) {
  form.querySelector(".entry[aria-current]")?.removeAttribute("aria-current");
  entry.ariaCurrent = "true";
  revealSelection();
}

/** The list follows at once; on a large file the detail takes a moment, and only the last one asked for is loaded. */
function select(entry) {
  wanted = entry.dataset.select;
  markSelected(entry);
  send(`select:${wanted}`, { latestOnly: true });
}

/** Passes over the entries that a filter hides. */
function step(direction) {
  const entries = [...form.querySelectorAll("[data-select]")];
  if (direction < 0) entries.reverse();
  const next = entries.slice(entries.findIndex((entry) => entry.ariaCurrent) + 1).find((entry) => !entry.hidden);
  if (!next) return;
  if (document.activeElement.matches("[data-select]")) next.focus({ preventScroll: true });
  select(next);
}

form.addEventListener("input", ({ target }) => "local" in target.dataset && filter());

form.addEventListener("click", ({ target }) => {
  if (target.dataset.step) step(Number(target.dataset.step));
  else if (target.closest("[data-select]")) select(target.closest("[data-select]"));
});

document.addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const usesArrows = event.defaultPrevented || event.target.closest("input, select, textarea, .editor, dialog, .wide");
  if (event.key in STEPS && !modified && !usesArrows) step(STEPS[event.key]);
});

form.addEventListener("reslice:replied", ({ detail: { action } }) => {
  const verb = verbOf(action);
  filter();
  const ahead = verb === "select" && form.querySelector(`[data-select="${wanted}"]`);
  if (ahead) markSelected(ahead);
  else if (["move", "undo", "link", "restore", "file"].includes(verb)) revealSelection();
  if (["suggestion", "assume", "link", "example", "file"].includes(verb))
    document.getElementById("detail").scrollTop = 0;
});
