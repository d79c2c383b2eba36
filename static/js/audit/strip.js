// The pipeline as a strip of passes, and the pass that is shown below it.
import { observeAll } from "../scrolling.js";

const strip = document.getElementById("strip");
const detail = document.getElementById("pass");
const MARKS = { different: "✕", unknown: "?", tested: "≈", proved: "✓", first: "•", unchanged: "=" };

const passOf = new WeakMap();
const foldedIn = new WeakMap();
let userHasChosen = false;

function cell(kind, mark, label) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: `cell ${kind}` });
  button.append(Object.assign(document.createElement("b"), { textContent: mark, ariaHidden: "true" }), label);
  button.tabIndex = strip.hasChildNodes() ? -1 : 0;
  return button;
}

function cellFor(pass) {
  const button = cell(pass.status, MARKS[pass.status], pass.failed ? `${pass.label} (failed)` : pass.label);
  button.title = button.ariaLabel = `${pass.label}: ${pass.status}, line ${pass.line}`;
  passOf.set(button, pass);
  return button;
}

function fold(pass) {
  if (!foldedIn.has(strip.lastChild)) foldedIn.set(strip.appendChild(cell("folded", "", "")), []);
  const passes = foldedIn.get(strip.lastChild);
  passes.push(pass);
  strip.lastChild.lastChild.data = `${passes.length} unchanged`;
}

function show(button) {
  for (const other of strip.querySelectorAll("[tabindex='0']")) Object.assign(other, { tabIndex: -1, ariaCurrent: null });
  Object.assign(button, { tabIndex: 0, ariaCurrent: "true" });
  detail.innerHTML = passOf.get(button).html; // The server has escaped the log's text.
  observeAll();
  strip.scrollTop = button.offsetTop - strip.clientHeight / 2;
}

export function clear() {
  strip.replaceChildren();
  detail.replaceChildren();
  userHasChosen = false;
}

export function add(pass) {
  if (pass.status === "unchanged" && !pass.failed) return fold(pass);
  const button = strip.appendChild(cellFor(pass));
  if (pass.status === "different" && !detail.hasChildNodes()) show(button);
}

/** Shows the first pass of the worst status, unless the user is looking at another. */
export function showWorst() {
  const worst = Object.keys(MARKS).map((status) => strip.querySelector(`.${status}`)).find(Boolean);
  if (worst && !userHasChosen) show(worst);
}

strip.addEventListener("click", ({ target }) => {
  let button = target.closest(".cell");
  if (!button) return;
  if (foldedIn.has(button)) {
    const cells = new DocumentFragment();
    for (const pass of foldedIn.get(button)) cells.append(cellFor(pass));
    const first = cells.firstChild;
    button.replaceWith(cells);
    button = first;
  }
  userHasChosen = true;
  const position = strip.scrollTop;
  show(button);
  strip.scrollTop = position;
  button.focus();
});

strip.addEventListener("keydown", (event) => {
  const { nextSibling, previousSibling } = event.target;
  const moves = { ArrowRight: nextSibling, ArrowLeft: previousSibling, Home: strip.firstChild, End: strip.lastChild };
  const next = moves[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (passOf.has(next)) next.click();
});
