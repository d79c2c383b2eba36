// The explorer's list of findings: filtering it, stepping through it, and the tabs beside it.
import { sendLatest, verbOf } from "./requests.js";
import { editors, form, on } from "./state.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const NEW_INPUT = ["file", "link", "example"];

let wanted = null; // the list follows a click at once, and the detail when its reply comes

const kinds = () => [...form.querySelectorAll(".kind")];
const membersOf = (kind) => [...kind.querySelectorAll("[data-select]:not([hidden])")];
const selection = () => form.querySelector("[data-select][aria-current]");
const memberFor = (key) => form.querySelector(`[data-select="${CSS.escape(key)}"]`);

function filter() {
  const words = document.getElementById("filter-text")?.value.toLowerCase().split(/\s+/) ?? [];
  const outcome = document.getElementById("filter-outcome")?.value;
  for (const kind of kinds()) {
    const fits = !outcome || JSON.parse(kind.dataset.filters).includes(outcome);
    for (const member of kind.querySelectorAll("[data-select]")) {
      const text = `${kind.dataset.rule} ${member.title}`.toLowerCase();
      member.hidden = !fits || !words.every((word) => text.includes(word));
    }
    const count = membersOf(kind).length;
    kind.hidden = !count;
    kind.querySelector(".count").textContent = `×${count}`;
  }
  showPlace();
}

/** The next kind in a direction, passing over those that a filter hides. */
function neighbour(direction) {
  const all = direction < 0 ? kinds().reverse() : kinds();
  return all.slice(all.indexOf(selection()?.closest(".kind")) + 1).find((kind) => !kind.hidden);
}

function showPlace() {
  const shown = kinds().filter((kind) => !kind.hidden);
  const findings = form.querySelectorAll("[data-select]:not([hidden])").length;
  const current = selection()?.closest(".kind");
  const place = `${shown.indexOf(current) + 1} of ${shown.length}`;
  document.getElementById("place").textContent = findings > shown.length ? `${place}, ${findings} in all` : place;
  for (const button of form.querySelectorAll("[data-step]"))
    button.ariaDisabled = String(!neighbour(Number(button.dataset.step)));
  for (const kind of kinds()) kind.querySelector(".entry").ariaCurrent = kind === current ? "true" : null;
}

/** Scrolls the list, and never the page. */
function revealSelection() {
  const list = document.getElementById("entries");
  const kind = selection()?.closest(".kind");
  if (!kind) return;
  const lowest = kind.offsetTop + kind.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(Math.max(list.scrollTop, lowest), kind.offsetTop);
}

function markSelected(member) {
  selection()?.removeAttribute("aria-current");
  member.ariaCurrent = "true";
  showPlace();
}

function showTab(name) {
  form.dataset.tab = name;
  for (const tab of form.querySelectorAll("button[data-tab]")) tab.ariaPressed = String(tab.dataset.tab === name);
}

function select(member, from) {
  wanted = member.dataset.select;
  markSelected(member);
  revealSelection();
  showTab("detail");
  sendLatest(`select:${wanted}`, { subject: wanted, from });
}

function step(direction) {
  const next = neighbour(direction);
  if (!next) return;
  if (document.activeElement.closest(".kind")) next.querySelector(".entry").focus({ preventScroll: true });
  select(membersOf(next)[0]);
}

form.addEventListener("input", ({ target }) => "local" in target.dataset && filter());

form.addEventListener("click", ({ target }) => {
  const { step: direction, select: key, line, tab } = target.dataset;
  if (direction) step(Number(direction));
  else if (tab && target !== form) showTab(tab);
  else if (target.closest(".kind .entry")) select(membersOf(target.closest(".kind"))[0]);
  else if (key) {
    select(target);
    if (line) editors.get("mlir").goTo(Number(line), 1, false);
  }
});

on("picked", ({ subject }) => memberFor(subject) && select(memberFor(subject), "editor"));

document.addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const usesArrows =
    event.defaultPrevented || event.target.closest("input, select, textarea, .editor, dialog, .scrolls");
  if (event.key in STEPS && !modified && !usesArrows) step(STEPS[event.key]);
});

/** A reply knows nothing of the filter and the tabs. */
function showAgain() {
  if (!document.getElementById("entries")) return; // Python has steps, and no list of findings
  filter();
  showTab(document.getElementById(form.dataset.tab) ? form.dataset.tab : "detail");
}

on("replying", ({ action, more }) => {
  if (verbOf(action) === "select" && !more) wanted = null;
});

on("replied", ({ action, reply }) => {
  const verb = verbOf(action);
  if (NEW_INPUT.includes(verb)) for (const control of form.querySelectorAll("[data-local]")) control.value = "";
  if (wanted && memberFor(wanted)) markSelected(memberFor(wanted));
  if (reply.whole) showAgain();
  if (["move", "take-back", "restore", ...NEW_INPUT].includes(verb)) revealSelection();
  if (["suggestion", "assume", ...NEW_INPUT].includes(verb)) document.getElementById("detail").scrollTop = 0;
});

on("failed", () => (wanted = null));
showAgain();
