// Filters the timeline, and keeps the selected entry in view.
import { form, verbOf } from "./requests.js";

function filter() {
  const text = document.getElementById("filter-text")?.value.toLowerCase() ?? "";
  const outcome = document.getElementById("filter-outcome")?.value;
  for (const group of form.querySelectorAll(".function")) {
    const name = group.querySelector("h2")?.textContent ?? "";
    for (const entry of group.querySelectorAll(".entry")) {
      const named = `${name} ${entry.textContent}`.toLowerCase().includes(text);
      entry.hidden = !named || (Boolean(outcome) && entry.dataset.outcome !== outcome);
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

/** With a filter on, stepping passes over the entries that it hides. */
function stepWithinFilter(event) {
  const direction = { previous: -1, next: 1 }[event.target.id];
  const entries = [...form.querySelectorAll("#entries .entry")];
  if (!direction || !entries.some((entry) => entry.hidden)) return;
  event.stopPropagation();
  if (direction < 0) entries.reverse();
  const following = entries.slice(entries.findIndex((entry) => entry.ariaCurrent) + 1);
  following.find((entry) => !entry.hidden)?.click();
}

form.addEventListener("input", ({ target }) => "local" in target.dataset && filter());
form.addEventListener("click", stepWithinFilter);
form.addEventListener("reslice:replied", ({ detail: { action } }) => {
  filter();
  if (["select", "step", "move", "undo", "link", "restore"].includes(verbOf(action))) revealSelection();
  if (["suggestion", "assume", "link", "example", "file"].includes(verbOf(action))) {
    document.getElementById("detail").scrollTop = 0;
  }
});
