// Sends the form with one action at a time. Typing cancels what is under way, so a reply never meets newer input.
import htmx from "../vendor/htmx.js";

export const form = document.getElementById("tool");
const failure = document.getElementById("failure");

let waiting = [];
let running = null;
let typingTimer = null;

/** The part of the last reply that is not HTML. */
export const lastReply = () => JSON.parse(document.querySelector("#reply data").value);

export const verbOf = (action) => action.split(":", 1)[0];

/** Of several waiting actions with `latestOnly`, as a drag makes them, only the last is sent. */
export function send(action, { latestOnly = false, fields = null } = {}) {
  if (typingTimer) flushTyping();
  if (latestOnly && waiting.at(-1)?.latestOnly && verbOf(waiting.at(-1).action) === verbOf(action)) waiting.pop();
  waiting.push({ action, latestOnly, fields });
  advance();
}

export function cancel() {
  clearTimeout(typingTimer);
  [waiting, running, typingTimer] = [[], null, null];
  htmx.trigger(form, "htmx:abort");
}

export function typed(delay) {
  cancel();
  typingTimer = setTimeout(flushTyping, delay);
  form.ariaBusy = "true";
}

function flushTyping() {
  clearTimeout(typingTimer);
  typingTimer = null;
  send("edit");
}

async function advance() {
  if (running) return;
  const request = (running = waiting.shift() ?? null);
  form.ariaBusy = String(Boolean(request));
  if (!request) return;
  await htmx.ajax("POST", form.getAttribute("action"), { source: form, issued: request });
  if (running !== request) return;
  running = null;
  advance();
}

export function fail(message, canRetry = false) {
  failure.querySelector("span").textContent = message;
  failure.querySelector("button").hidden = !canRetry;
  failure.hidden = !message;
}

const announce = (name, detail) => form.dispatchEvent(new CustomEvent(name, { detail }));

/** The form's fields, with the editors' text. */
export function formFields() {
  const fields = new FormData(form);
  announce("reslice:collect", fields);
  return fields;
}

form.addEventListener("htmx:config:request", ({ detail: { ctx } }) => {
  // The address holds the user's IR, which must not reach a proxy's log.
  delete ctx.request.headers["HX-Current-URL"];
  ctx.request.body = new URLSearchParams(ctx.issued.fields ?? formFields());
  ctx.request.body.set("action", ctx.issued.action);
});

form.addEventListener("htmx:after:request", (event) => {
  const { issued, response, text } = event.detail.ctx;
  if (issued !== running) return event.preventDefault();
  if (response.status < 400) return announce("reslice:replying", { ...issued, more: waiting.length > 0 });
  event.preventDefault();
  const ours = response.headers.get("content-type") === "application/json";
  fail(ours ? JSON.parse(text).detail : `The server answered with status ${response.status}.`, response.status >= 500);
});

form.addEventListener("htmx:after:swap", ({ detail: { ctx } }) => {
  fail("");
  announce("reslice:replied", { ...ctx.issued, reply: lastReply() });
});

form.addEventListener("htmx:error", () => fail("The server cannot be reached. Your input is kept.", true));
