// Asks for the layout of the value under the editor's cursor.
import { parcelFor, sendLatest } from "./requests.js";
import { editors, on } from "./state.js";

const LINES_IN_A_PARCEL = 256; // also in pages/explore/values.py
const NAME = /%[\w$.-]*[\w$](?:#\d+)?/g;

let asked = null;
let following = false; // from the first time that the user puts the cursor somewhere

/** The name at the cursor, or else the first one on its line. */
function ask() {
  const { doc, selection } = editors.get("mlir").view.state;
  const { number, from, text } = doc.lineAt(selection.main.head);
  const column = selection.main.head - from;
  const names = [...text.slice(0, column + 1000).matchAll(NAME)];
  const found = names.find(({ index, 0: name }) => index <= column && column <= index + name.length) ?? names[0];
  const action = found && `value:${number} ${found[0]}`;
  const subject = `lines ${Math.floor(number / LINES_IN_A_PARCEL)}`;
  if (action && action !== asked && parcelFor(subject)) sendLatest((asked = action), { subject });
}

on("cursor", () => {
  following = true;
  ask();
});

// What the panel says is of the text as it was.
on("replied", ({ reply }) => {
  if (!reply.whole) return;
  asked = null;
  if (following && editors.get("mlir").isShown) ask();
  if (!asked) document.getElementById("value").replaceChildren();
});

// The panel takes its room from the editor, where the cursor must stay in view.
on("replied", ({ action }) => action.startsWith("value:") && editors.get("mlir").keepCursorInView());
