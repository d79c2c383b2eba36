// One history of the input, for typing, drags and clicks alike, wherever the focus is.
import { clicksAnswered, startOver, verbOf } from "./requests.js";
import { announce, applySnapshot, areEqual, form, on, snapshot } from "./state.js";

const PAUSE = 800; // ms between two keys that end an entry
const MOST_CHARACTERS = 1 << 27;

let past = [];
let future = [];
let present = snapshot();
let last = { gesture: null, time: 0 };

/** The state as the user last left it, which the form may not show yet. */
export const currentState = () => present;

const sizeOf = (fields) => fields.reduce((sum, { value }) => sum + value.length + 100, 0);

function setPresent(fields, isNewEntry = false) {
  present = fields;
  document.getElementById("undo").ariaDisabled = String(!past.length);
  document.getElementById("redo").ariaDisabled = String(!future.length);
  announce("changed", { isNewEntry });
}

/** Changes by the same gesture make one entry. */
function record(gesture) {
  const now = snapshot();
  if (areEqual(now, present)) return;
  if (areEqual(now, present, "viewed")) return setPresent(now);
  const isNewEntry = !gesture || gesture !== last.gesture;
  if (isNewEntry) past.push(present);
  if (past.length > 1 && past.length * sizeOf(now) > MOST_CHARACTERS) past.shift();
  [future, last] = [[], { gesture, time: performance.now() }];
  setPresent(now, isNewEntry);
}

/** A page that was opened anew has nothing to undo. */
export function forgetHistory(fields) {
  [past, future, last] = [[], [], { gesture: null, time: 0 }];
  setPresent(fields);
}

async function travel(backwards) {
  await clicksAnswered();
  const [from, to] = backwards ? [past, future] : [future, past];
  if (!from.length) return;
  to.push(present);
  last = { gesture: null, time: 0 };
  const fields = from.pop();
  applySnapshot(fields);
  setPresent(fields);
  startOver("restore", fields);
}

on("typed", ({ source }) => {
  if (performance.now() - last.time > PAUSE) last.gesture = null;
  record(source);
});

on("replied", ({ action, gesture }) => {
  const verb = verbOf(action);
  if (["link", "example"].includes(verb)) forgetHistory(snapshot());
  // What the server makes of typing, a file or an undo belongs to the entry that these have already made.
  else if (["edit", "file", "restore"].includes(verb)) setPresent(snapshot());
  else record(gesture);
});

addEventListener(
  "keydown",
  (event) => {
    // The letter's place on the keyboard stands in where the layout is not Latin.
    const letter = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
    const isChord = (event.ctrlKey || event.metaKey) && !event.altKey;
    if (!isChord || !(letter === "Z" || (letter === "Y" && event.ctrlKey)) || event.target.closest("dialog")) return;
    event.preventDefault();
    travel(letter === "Z" && !event.shiftKey);
  },
  { capture: true },
);

// The browser's own Undo and Redo, from a menu or a gesture.
addEventListener(
  "beforeinput",
  (event) => {
    if (!event.inputType.startsWith("history")) return;
    event.preventDefault();
    travel(event.inputType === "historyUndo");
  },
  { capture: true },
);

form.addEventListener("click", ({ target: { id } }) => {
  if (id === "undo" || id === "redo") travel(id === "undo");
});
