// Downloads a pass's counterexample as a file for mlir-runner.
import { describeFailure } from "../failure.js";
import { save } from "../save.js";

const page = document.getElementById("audit");

/** Answers with what to tell the user. */
async function download(body) {
  const headers = { "content-type": "application/json" };
  const response = await fetch(page.dataset.reproducer, { method: "POST", body, headers });
  if (!response.ok) return describeFailure(response, await response.text());
  const { files, notes, refusal } = await response.json();
  files.forEach(save);
  return refusal ?? ["Saved.", ...notes].join(" ");
}

page.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset.reproduce || button.ariaDisabled) return;
  const status = button.nextElementSibling;
  button.ariaDisabled = "true";
  status.textContent = "Writing it…";
  status.textContent = await download(button.dataset.reproduce).catch(() => "The server cannot be reached.");
  button.ariaDisabled = null;
});
