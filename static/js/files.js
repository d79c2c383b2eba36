// Copying, and saving files, which the browser makes itself from text that it already has.
import { currentAddress } from "./history.js";
import { save } from "./save.js";
import { editors, form, on } from "./state.js";

const sheet = document.getElementById("sheet");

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
  for (const [name, { text, isShown }] of editors)
    if (isShown) save({ name: name === "code" ? "code.py" : `${name}.mlir`, text });
}

async function share(button) {
  const address = await currentAddress();
  if (address) await copy(button, address, () => prompt("Copy this link", address));
  else form.toggleAttribute("data-no-link", true);
}

document.addEventListener("click", ({ target }) => {
  const source = document.getElementById(target.dataset.copy ?? target.dataset.save);
  if (target.dataset.copy) copy(target, source.textContent, () => getSelection().selectAllChildren(source));
  else if (target.dataset.save) save({ name: target.dataset.name, text: source.textContent });
  else if (target.id === "download-input") saveInput();
  else if (target.id === "share") share(target);
});

on("replied", ({ reply }) => {
  if (reply.download) save(reply.download);
  if (sheet.hasChildNodes() && !sheet.open) sheet.showModal();
});
sheet.addEventListener("close", () => sheet.replaceChildren());
