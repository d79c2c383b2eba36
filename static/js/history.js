// Keeps the state in the address, so that links, back, forward and reload work.
import { cancel, form, formFields, send, verbOf } from "./requests.js";

const WITHOUT_CHANGE = ["link", "example", "restore", "export", "output", "curl", "svg"];
// A run of these makes one history entry, until the user pauses.
const CONTINUOUS = ["edit", "slice", "slide", "select"];
const PAUSE = 2000;
// Safari refuses more than 100 changes to the history in 10 seconds.
const WRITE_INTERVAL = 150;

let last = { verb: null, time: 0 };
let pendingWrite = null;

function open() {
  cancel();
  clearTimeout(pendingWrite);
  last = { verb: null, time: 0 };
  if (history.state?.fields) send("restore", { fields: history.state.fields });
  else if (location.hash.length > 1) send(`link:${location.hash.slice(1)}`, { fields: [] });
  else send(`example:${new URLSearchParams(location.search).get("example") ?? ""}`, { fields: [] });
}

/** What is too large for a link stays with the tab's own history entry. */
function entryFor(link) {
  if (link) return [null, "", `${location.pathname}#${link}`];
  return [{ fields: [...formFields()] }, "", location.pathname];
}

form.addEventListener("reslice:replied", ({ detail: { action, reply } }) => {
  const verb = verbOf(action);
  if (WITHOUT_CHANGE.includes(verb)) return;
  clearTimeout(pendingWrite);
  if (reply.link && location.hash === `#${reply.link}`) return;
  const entry = entryFor(reply.link);
  const since = performance.now() - last.time;
  const continues = CONTINUOUS.includes(verb) && verb === last.verb && since < PAUSE;
  const write = () => {
    history[continues ? "replaceState" : "pushState"](...entry);
    last = { verb, time: performance.now() };
  };
  if (continues && since < WRITE_INTERVAL) pendingWrite = setTimeout(write, WRITE_INTERVAL - since);
  else write();
});

form.addEventListener("htmx:finally:request", () => document.documentElement.removeAttribute("data-opening"));
addEventListener("popstate", open);
if (history.state?.fields || location.hash.length > 1) open();
