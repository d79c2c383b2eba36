// Keeps the state in the address, so that links, back, forward and reload work, even while the server does not.
import { linkFor } from "./links.js";
import { startOver, verbOf } from "./requests.js";
import { applySnapshot, form, on } from "./state.js";
import { currentState, forgetHistory } from "./undo.js";

// Safari refuses more than 100 changes to the history in 10 seconds.
const WRITE_INTERVAL = 120;
const root = document.documentElement;

let written = Promise.resolve();
let next = null; // the write that waits for its turn
let visit = 0; // counts the moves through the history, each of which calls off the writes before it
let unopened = false; // the address holds a state that the form does not

function open() {
  visit++;
  next = null;
  const fields = history.state?.fields;
  unopened = true;
  form.toggleAttribute("data-no-link", Boolean(fields));
  if (fields) {
    applySnapshot(fields);
    forgetHistory(fields);
    startOver("restore", fields);
  } else if (location.hash.length > 1) startOver(`link:${location.hash.slice(1)}`, []);
  else startOver(`example:${new URLSearchParams(location.search).get("example") ?? ""}`, []);
}

/** What is too large for a link stays with the tab's own history entry. */
async function write(entry) {
  if (next === entry) next = null;
  const link = await linkFor(entry.fields);
  if (entry.visit !== visit) return;
  form.toggleAttribute("data-no-link", !link);
  const address = link ? `${location.pathname}#${link}` : location.pathname;
  history[entry.isNew ? "pushState" : "replaceState"](link ? null : { fields: entry.fields }, "", address);
  await new Promise((resolve) => setTimeout(resolve, WRITE_INTERVAL));
}

on("changed", ({ isNewEntry }) => {
  if (unopened && !isNewEntry) return;
  unopened = false;
  if (next && !isNewEntry) return void (next.fields = currentState());
  const entry = (next = { fields: currentState(), isNew: isNewEntry, visit });
  written = written.then(() => write(entry)).catch(reportError);
});

on("replied", () => {
  unopened = false;
  root.removeAttribute("data-opening");
});

// Until a link has loaded, the form holds the first example, which must not pass for it.
on("failed", ({ action, canRetry }) => {
  if (!canRetry || !["link", "restore"].includes(verbOf(action))) root.removeAttribute("data-opening");
});

/** The address of the state as it is now, or null if that is too large. */
export async function currentAddress() {
  if (root.hasAttribute("data-opening")) return location.href;
  const link = await linkFor(currentState());
  return link && `${location.origin}${location.pathname}#${link}`;
}

addEventListener("popstate", open);
if (history.state?.fields || location.hash.length > 1) open();
