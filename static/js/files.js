// Copying, and saving files, which the browser makes itself from text that it already has.
import { fail, form, formFields, lastReply } from "./requests.js";

const sheet = document.getElementById("sheet");

function save({ name, text }) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Browsers offer no clipboard to a page on plain HTTP, so `byHand` lets the user copy instead. */
async function copy(button, text, byHand) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    return byHand();
  }
  const label = button.textContent;
  if (label === "Copied") return;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = label), 1200);
}

function saveInput() {
  const fields = formFields();
  for (const { name } of form.querySelectorAll(".editor > textarea"))
    save({ name: `${name}.mlir`, text: fields.get(name) });
}

document.addEventListener("click", ({ target }) => {
  const source = document.getElementById(target.dataset.copy ?? target.dataset.save);
  if (target.dataset.copy) copy(target, source.textContent, () => getSelection().selectAllChildren(source));
  else if (target.dataset.save) save({ name: target.dataset.name, text: source.textContent });
  else if (target.id === "download-input") saveInput();
  else if (target.id === "share") {
    const address = `${location.origin}${location.pathname}#${lastReply().link}`;
    copy(target, address, () => prompt("Copy this link", address));
  }
});

form.addEventListener("reslice:replied", ({ detail: { reply } }) => {
  if (reply.download) save(reply.download);
  if (sheet.hasChildNodes() && !sheet.open) sheet.showModal();
});
sheet.addEventListener("close", () => sheet.replaceChildren());

/** Editors on Windows write UTF-16 with a byte order mark. */
export async function readText(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  if (!text.includes("\0")) return text;
  fail(`${file.name} is not text. Convert MLIR bytecode with mlir-opt first.`);
  return null;
}
