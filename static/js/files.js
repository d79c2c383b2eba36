// Copying, and saving files, which the browser makes itself from text that it already has.
import { fail, form, lastReply } from "./requests.js";

const dialog = document.getElementById("file");
let shown = null;

function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function show(file) {
  shown = file;
  document.getElementById("file-title").textContent = file.title;
  document.getElementById("file-text").textContent = file.text;
  dialog.showModal();
}

async function copy(button, text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Browsers offer no clipboard to a page on plain HTTP.
    if (!dialog.open) show({ name: "copied.txt", title: "Select and copy", text });
    return getSelection().selectAllChildren(document.getElementById("file-text"));
  }
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label ?? button.textContent), 1200);
}

function saveInput() {
  const fields = new FormData(form);
  form.dispatchEvent(new CustomEvent("reslice:collect", { detail: fields }));
  for (const { name } of form.querySelectorAll(".editor > textarea")) save({ name: `${name}.mlir`, text: fields.get(name) });
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.copy) copy(target, document.getElementById(target.dataset.copy).textContent);
  else if (target.id === "share") copy(target, `${location.origin}${location.pathname}#${lastReply().link}`);
  else if (target.id === "download-input") saveInput();
  else if (target.id === "file-save") save(shown);
  else if (target.id === "file-close") dialog.close();
});

form.addEventListener("reslice:replied", ({ detail: { reply } }) => {
  if (reply.file) (reply.file.save ? save : show)(reply.file);
});

/** Editors on Windows write UTF-16 with a byte order mark. */
export async function readText(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (!text.includes("\0")) return text;
  fail(`${file.name} is not text. Convert MLIR bytecode with mlir-opt first.`);
  return null;
}
