// Sends the form with one action at a time, in the order of the user's clicks. Typing cancels only earlier typing.
//
// Events on the form: `typed`, then for each request `sending`, and either `replying` and `replied`, or `failed`.
// The form's `data-stale` is "results" while those are of an earlier input, and "all" when there is no answer at all.
import htmx from "../vendor/htmx.js";
import { describeFailure } from "./failure.js";
import { announce, form, snapshot } from "./state.js";

const LATE = 300; // ms without a reply, after which the old answer fades
// A newer one of these, or typing, makes an older one pointless.
const WHOLE_STATE = ["edit", "link", "example"];
const failure = document.getElementById("failure");

let waiting = [];
let running = null;
let unsent = []; // the request that failed, and those behind it
let typingTimer = null;
let lateTimer = null;
let version = 0; // counts the changes that the page itself makes to the input
let answer = { version, parcels: [] };

/** The part of the last reply that is not HTML. */
export const lastReply = () => JSON.parse(document.querySelector("#reply data").value);

export const verbOf = (action) => action.split(":", 1)[0];

const pending = () => [running, ...waiting].filter(Boolean);

export const isPending = (action) => pending().some((request) => request.action === action);

/** Whether the results on the page are those of the input on the page. */
export const isCurrent = () => answer.version === version && !form.dataset.stale;

export const parcelFor = (subject) => isCurrent() && answer.parcels.find(({ subjects }) => subjects.includes(subject));

/**
 * Options:
 * - `gesture`: requests with the same one make a single entry in the undo history.
 * - `merge(earlier)`: the action that stands for this and a waiting one with the same verb, or null if none does.
 * - `subject`: what the action only looks at. If the browser holds a parcel for it, that is sent in place of the input.
 * - `fields`: a snapshot to send in place of the form's.
 */
export function send(action, options = {}) {
  if (typingTimer) flushTyping();
  const earlier = waiting.at(-1);
  const merged = earlier && verbOf(earlier.action) === verbOf(action) && options.merge?.(earlier.action);
  if (merged) waiting.pop();
  waiting.push({ ...options, action: merged || action });
  advance();
}

/** For a drag or a slider, of whose waiting positions only the last matters. */
export function sendLatest(action, options = {}) {
  send(action, { ...options, merge: () => action });
}

function drop(isDropped) {
  clearTimeout(typingTimer);
  typingTimer = null;
  waiting = waiting.filter((request) => !isDropped(request));
  if (running && isDropped(running)) {
    running = null;
    htmx.trigger(form, "htmx:abort");
  }
}

/** Drops every request, and sends one that brings a whole new state. */
export function startOver(action, fields) {
  version++;
  drop(() => true);
  send(action, { fields });
}

/** `source` names the control, so that a run of keys in one control can be undone at once. */
export function typed(source, delay) {
  version++;
  drop(({ action }) => WHOLE_STATE.includes(verbOf(action)));
  typingTimer = setTimeout(flushTyping, delay);
  announce("typed", { source });
  advance();
}

/** For a change of the input that is not typing, such as a file: it is sent at once, with `action`. */
export function opened(action) {
  typed(null, 0);
  drop(({ action: other }) => other === "edit");
  send(action);
}

function flushTyping() {
  clearTimeout(typingTimer);
  typingTimer = null;
  send("edit");
}

/** Resolves once no click is left that may still change the input. */
export async function clicksAnswered() {
  const mayEdit = ({ action, subject }) => !subject && !["edit", "restore"].includes(action);
  while (pending().some(mayEdit))
    await new Promise((resolve) => form.addEventListener("reslice:finished", resolve, { once: true }));
}

function showBusy(busy) {
  form.ariaBusy = String(busy);
  if (busy) lateTimer ??= setTimeout(() => form.toggleAttribute("data-late", true), LATE);
  else stopBeingLate();
}

function stopBeingLate() {
  clearTimeout(lateTimer);
  lateTimer = null;
  form.removeAttribute("data-late");
}

async function advance() {
  if (running) return;
  const request = (running = waiting.shift() ?? null);
  showBusy(Boolean(request || typingTimer));
  if (!request) return;
  await htmx.ajax("POST", form.getAttribute("action"), { source: form, issued: request });
  if (running === request) running = null;
  announce("finished");
  advance();
}

export function fail(message, canRetry = false) {
  failure.querySelector("span").textContent = message;
  failure.querySelector("button").hidden = !canRetry;
  failure.hidden = !message;
}

function failed(request, message, canRetry) {
  fail(message, canRetry);
  if (canRetry) [unsent, waiting] = [[request, ...waiting], []];
  if (canRetry || (answer.version !== version && request.fields?.length !== 0)) form.dataset.stale = "all";
  announce("failed", { ...request, canRetry });
}

function bodyOf({ action, subject, fields }) {
  const parcel = subject && parcelFor(subject);
  const sent = parcel ? [form.elements.viewed, { name: "parcel", value: parcel.sealed }] : (fields ?? snapshot());
  return new URLSearchParams([...sent.map(({ name, value }) => [name, value]), ["action", action]]);
}

form.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  // The address holds the user's IR, which must not reach a proxy's log.
  delete ctx.request.headers["HX-Current-URL"];
  ctx.request.body = bodyOf(ctx.issued);
  ctx.issued.version = version;
  announce("sending", ctx.issued);
});

form.addEventListener("htmx:after:request", (event) => {
  const { issued, response, text } = event.detail.ctx;
  if (issued !== running) return event.preventDefault();
  if (response.status < 400) return announce("replying", { ...issued, more: waiting.length > 0 });
  event.preventDefault();
  failed(issued, describeFailure(response, text), response.status >= 500 || [408, 429].includes(response.status));
});

form.addEventListener("htmx:error", ({ detail: { ctx } }) => {
  if (ctx.issued !== running) return;
  const cause = ctx.request.signal.aborted ? "The server did not answer in time." : "The server cannot be reached.";
  failed(ctx.issued, `${cause} Your input is kept.`, true);
});

form.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  const reply = lastReply();
  const outdated = ctx.issued.version !== version;
  fail("");
  unsent = [];
  if (reply.whole) {
    answer = { version: ctx.issued.version, parcels: reply.parcels };
    if (reply.stale) form.dataset.stale = "results";
    else delete form.dataset.stale;
  }
  if (!outdated) stopBeingLate();
  announce("replied", { ...ctx.issued, reply, outdated });
});

document.getElementById("retry").addEventListener("click", () => {
  fail("");
  waiting.unshift(...unsent.splice(0));
  advance();
});

answer.parcels = lastReply().parcels;
