// Takes a log by drop, file or paste, and shows its audit as it goes.
import "./reproducer.js";
import { auditMessages } from "./stream.js";
import * as strip from "./strip.js";

const byId = (id) => document.getElementById(id);
const page = byId("audit");

let running = null; // the AbortController of the audit under way
let current = null;

function say(tone, text) {
  byId("outcome").className = `banner ${tone}`;
  byId("outcome").textContent = text;
}

function setRunning(controller) {
  running = controller;
  page.ariaBusy = String(Boolean(running));
  byId("stop").hidden = !running;
}

function showCounts(counts) {
  for (const entry of byId("counts").children) entry.querySelector("span").textContent = counts[entry.dataset.status] ?? 0;
}

function endEarly(tone, text) {
  running.abort();
  setRunning(null);
  say(tone, text);
  byId("again").hidden = false;
  strip.showWorst();
}

async function follow(controller, log) {
  const [counts, blob, { address, mostBytes }] = [{}, await log(), page.dataset];
  if (blob.size > mostBytes) {
    return endEarly("bad", `The log is over this server's limit of ${mostBytes} bytes. "reslice audit" has no limit.`);
  }
  for await (const message of auditMessages(address, blob, controller.signal)) {
    if (running !== controller) return;
    if (message.failure) return endEarly("bad", message.failure);
    if (message.summary) {
      setRunning(null);
      say(message.tone, message.summary);
      return strip.showWorst();
    }
    counts[message.status] = (counts[message.status] ?? 0) + 1;
    showCounts(counts);
    byId("progress").textContent = `up to line ${message.line}`;
    strip.add(message);
  }
  throw new Error("the answer broke off");
}

/** `log` is a function that gives the log as a Blob, or a promise of one. */
async function audit(name, log) {
  running?.abort();
  const controller = new AbortController();
  current = [name, log];
  setRunning(controller);
  byId("log-name").textContent = name;
  byId("progress").textContent = "";
  byId("again").hidden = true;
  say("note", "Auditing…");
  showCounts({});
  strip.clear();
  try {
    await follow(controller, log);
  } catch {
    if (running === controller) endEarly("bad", "The server cannot be reached, or the file cannot be read.");
  }
}

function auditOwn(name, blob) {
  byId("example").hidden = true;
  audit(name, () => blob);
}

byId("stop").addEventListener("click", () => endEarly("maybe", "Stopped. The rest of the log is not audited."));
byId("again").addEventListener("click", () => audit(...current));

byId("log-file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  if (file) auditOwn(file.name, file);
  target.value = ""; // so that the same file can be chosen again
});

document.addEventListener("paste", (event) => {
  const [file] = event.clipboardData.files;
  const text = event.clipboardData.getData("text");
  event.preventDefault();
  if (file || text) auditOwn(file?.name ?? "pasted log", file ?? new Blob([text]));
});

document.addEventListener("dragover", (event) => {
  if (event.dataTransfer.types.includes("Files")) event.preventDefault();
});
document.addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  event.preventDefault();
  if (file) auditOwn(file.name, file);
});

audit("unit-dims-vectorize.log", async () => (await fetch(page.dataset.example)).blob());
