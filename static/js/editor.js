// The MLIR editors: their text goes out with the form, and diagnostics and highlighted lines come back.
import * as cm from "../vendor/codemirror.js";
import { readText } from "./files.js";
import { mlir } from "./mlir.js";
import { form, lastReply, send, typed, verbOf } from "./requests.js";

const SEVERITIES = { error: "error", warning: "warning", note: "info" };
const REVEALING = ["select", "move", "undo", "file", "link", "restore"];

const setInvolved = cm.StateEffect.define();
const involvedLine = cm.Decoration.line({ class: "involved" });
const involved = cm.StateField.define({
  create: () => cm.Decoration.none,
  update(lines, { effects, changes }) {
    const starts = effects.find((effect) => effect.is(setInvolved))?.value;
    return starts ? cm.Decoration.set(starts.map((start) => involvedLine.range(start))) : lines.map(changes);
  },
  provide: (field) => cm.EditorView.decorations.from(field),
});

/** The server counts columns in code points, from 1. */
function offsetOf(doc, line, column) {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  return from + [...text].slice(0, column - 1).join("").length;
}

/** One change that spans only what differs, so that the cursor and the scroll position survive. */
function difference(old, text) {
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (end < most - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}

/** Left to itself, Chromium carries the selection's colours over in a style attribute, which the CSP forbids. */
function typeOverSelection({ inputType, data }, view) {
  if (inputType !== "insertText" || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data ?? ""), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

class Editor {
  constructor(host) {
    const area = host.querySelector("textarea");
    this.name = area.name;
    this.number = host.dataset.number;
    area.hidden = area.disabled = true;
    this.view = new cm.EditorView({
      parent: host,
      doc: area.defaultValue,
      extensions: this.extensions(area.ariaLabel),
    });
    host.querySelector("[type=file]").addEventListener("change", async ({ target }) => {
      await this.open(target.files[0]);
      target.value = "";
    });
  }

  extensions(label) {
    return [
      cm.EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]").content),
      cm.EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      cm.EditorView.lineWrapping,
      cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      cm.EditorView.updateListener.of(({ docChanged, state }) => {
        // A large file takes longer to analyse, so wait for a longer pause.
        if (docChanged && !this.replacing) typed(90 + Math.min(state.doc.length / 400, 600));
      }),
      cm.keymap.of([...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap, ...cm.lintKeymap]),
      cm.placeholder("Paste a function, a fragment or a whole dump"),
      cm.syntaxHighlighting(cm.classHighlighter),
      ...[cm.lineNumbers(), cm.lintGutter(), cm.history(), cm.bracketMatching(), cm.highlightSelectionMatches()],
      ...[mlir, involved],
    ];
  }

  get text() {
    return this.view.state.doc.toString();
  }

  replace(text) {
    this.replacing = true;
    this.view.dispatch({ changes: difference(this.text, text) });
    this.replacing = false;
  }

  async open(file) {
    const text = file && (await readText(file));
    if (typeof text !== "string") return;
    typed(0);
    this.replace(text.replace(/\r\n?/g, "\n"));
    send("file");
  }

  show({ text, lines, diagnostics }, reveal) {
    if (text !== null) this.replace(text);
    const { state } = this.view;
    const starts = lines.map((line) => offsetOf(state.doc, line, 1));
    const effects = [setInvolved.of(starts)];
    if (reveal && starts.length) effects.push(cm.EditorView.scrollIntoView(starts.at(-1), { y: "center" }));
    const marks = diagnostics.flatMap((diagnostic, place) => this.mark(diagnostic, place));
    this.view.dispatch({ effects }, cm.setDiagnostics(state, marks));
  }

  mark([severity, line, column, message, fixes], place) {
    if (!line) return [];
    const { doc } = this.view.state;
    const from = offsetOf(doc, line, column);
    const word = doc.sliceString(from, doc.lineAt(from).to).match(/^\S*/)[0];
    const actions = fixes.map((name, fix) => ({ name, apply: () => send(`fix:${this.number}:${place}:${fix}`) }));
    return { from, to: from + word.length, severity: SEVERITIES[severity], message, actions };
  }

  goTo(line, column) {
    const anchor = offsetOf(this.view.state.doc, line, column);
    this.view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }
}

const editors = [...form.querySelectorAll(".editor")].map((host) => new Editor(host));

function showReply(reply, reveal) {
  // Where the panes are stacked, revealing a line would scroll the page away from the timeline.
  const beside = matchMedia("(min-width: 1000px)").matches;
  for (const editor of editors) editor.show(reply.editors[editor.name], reveal && beside);
}

showReply(lastReply(), false);
form.addEventListener("reslice:replied", ({ detail }) =>
  showReply(detail.reply, REVEALING.includes(verbOf(detail.action))),
);
form.addEventListener("reslice:collect", ({ detail: fields }) => {
  for (const editor of editors) fields.set(editor.name, editor.text);
});
form.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.line) editors[dataset.editor].goTo(Number(dataset.line), Number(dataset.column));
});

// A file dropped anywhere opens in the editor under it, or in the first.
const hasFiles = (event) => editors.length && event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
addEventListener(
  "drop",
  (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    editors[event.target.closest(".editor")?.dataset.number ?? 0].open(event.dataTransfer.files[0]);
  },
  { capture: true },
);
