// The MLIR editors: their text goes out with the form, and changes, diagnostics and marks come back.
import * as cm from "../vendor/codemirror.js";
import { marks, showLines, showMarks } from "./marks.js";
import { mlir } from "./mlir.js";
import { python } from "./python.js";
import { fail, isPending, lastReply, opened, send, typed, verbOf } from "./requests.js";
import { announce, editors, form, on } from "./state.js";

const SEVERITIES = { error: "error", warning: "warning", note: "info" };
const REVEALING = ["select", "move", "take-back", "file", "link"];

/** The server counts columns in code points, from 1. */
function offsetOf(doc, line, column) {
  const { from, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  return from + [...text.slice(0, 2 * column)].slice(0, column - 1).join("").length;
}

/** One change that spans only what differs, so that the cursor and the scroll position survive. */
function difference(old, text, at = 0) {
  const most = Math.min(old.length, text.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === text[start]) start++;
  while (end < most - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: at + start, to: at + old.length - end, insert: text.slice(start, text.length - end) };
}

/** Left to itself, Chromium carries the selection's colours over in a style attribute, which the CSP forbids. */
function typeOverSelection({ inputType, data }, view) {
  if (inputType !== "insertText" || view.state.selection.main.empty) return false;
  view.dispatch(view.state.replaceSelection(data ?? ""), { userEvent: "input.type", scrollIntoView: true });
  return true;
}

/** Unlike `file.text()`, a FileReader heeds the byte order mark of UTF-16, which editors on Windows write. */
async function readText(file) {
  const reader = new FileReader();
  await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror }).readAsText(file));
  const text = reader.result;
  if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  fail(`${file.name} is not text. Convert MLIR bytecode with mlir-opt first.`);
  return null;
}

class Editor {
  constructor(host) {
    const area = host.querySelector("textarea");
    this.host = host;
    this.name = area.name;
    area.hidden = area.disabled = true;
    this.view = new cm.EditorView({
      parent: host,
      doc: area.defaultValue,
      extensions: this.extensions(area.ariaLabel),
    });
    this.noteSending();
    host.querySelector("[type=file]").addEventListener("change", async ({ target }) => {
      await this.open(target.files[0]);
      target.value = "";
    });
  }

  extensions(label) {
    const isPython = this.name === "code";
    return [
      cm.EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]").content),
      cm.EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      cm.EditorView.lineWrapping,
      cm.EditorView.domEventHandlers({ beforeinput: typeOverSelection }),
      cm.EditorView.updateListener.of((update) => this.updated(update)),
      cm.keymap.of([...cm.defaultKeymap, ...cm.searchKeymap, ...cm.lintKeymap]),
      cm.placeholder(
        isPython ? "np.zeros((8, 16))[:, :12].reshape(-1)" : "Paste a function, a fragment or a whole dump",
      ),
      cm.syntaxHighlighting(cm.classHighlighter),
      ...[cm.lineNumbers(), cm.lintGutter(), cm.bracketMatching(), cm.highlightSelectionMatches()],
      ...[isPython ? python : mlir, marks],
    ];
  }

  updated({ docChanged, selectionSet, changes, state, transactions }) {
    if (docChanged) this.changedSince = this.changedSince.compose(changes);
    if (this.replacing) return;
    if (docChanged) {
      const isKey = transactions.every((made) => !made.isUserEvent("input.paste") && !made.isUserEvent("input.drop"));
      // A large file takes longer to analyse, so wait for a longer pause.
      typed(isKey ? this.name : null, 90 + Math.min(state.doc.length / 400, 600));
    } else if (selectionSet) announce("cursor", this);
  }

  get text() {
    const { doc } = this.view.state;
    if (this.read?.doc !== doc) this.read = { doc, text: doc.toString() };
    return this.read.text;
  }

  get isShown() {
    return this.host.checkVisibility();
  }

  noteSending() {
    this.sent = this.view.state;
    this.changedSince = this.sent.changes();
  }

  change(transaction) {
    this.replacing = true;
    this.view.dispatch(transaction);
    this.replacing = false;
  }

  restore(text) {
    if (text === this.text) return;
    const changes = difference(this.text, text);
    const anchor = changes.from + changes.insert.length;
    this.change({ changes, selection: { anchor }, scrollIntoView: this.view.hasFocus });
  }

  async open(file) {
    const text = file && (await readText(file));
    if (typeof text !== "string") return;
    this.change({ changes: difference(this.text, text), selection: { anchor: 0 }, scrollIntoView: true });
    opened("file");
  }

  /** The server's changes are to the text that it was sent, and so move with what was typed since. */
  applyChanges(changes) {
    const { doc } = this.sent;
    const startOf = (line) => (line < doc.lines ? doc.line(line + 1).from : doc.length);
    const changeOf = ([first, end, text]) =>
      difference(doc.sliceString(startOf(first), startOf(end)), text, startOf(first));
    this.change({ changes: this.sent.changes(changes.map(changeOf)).map(this.changedSince) });
  }

  show({ text, changes, ...annotations }, { whole, outdated, reveal }) {
    if (changes) this.applyChanges(changes);
    else if (text !== undefined && !outdated) this.change({ changes: difference(this.text, text) });
    if (outdated) return; // its line numbers are of an older text
    const { state } = this.view;
    const effects = [showLines(state.doc, annotations.lines)];
    if (reveal && annotations.lines.length)
      effects.push(cm.EditorView.scrollIntoView(offsetOf(state.doc, annotations.lines.at(-1), 1), { y: "center" }));
    if (!whole) return this.view.dispatch({ effects });
    const diagnostics = annotations.diagnostics.flatMap((diagnostic) => this.underline(diagnostic));
    effects.push(showMarks(state.doc, annotations.marks));
    this.view.dispatch({ effects }, cm.setDiagnostics(state, diagnostics));
  }

  underline([severity, line, column, message, fixes]) {
    if (!line) return [];
    const { doc } = this.view.state;
    const from = offsetOf(doc, line, column);
    const word = doc.sliceString(from, doc.lineAt(from).to).match(/^\S*/)[0];
    const actions = fixes.map(([fix, name]) => {
      const action = `fix:${this.name}:${fix}`;
      return { name, apply: () => isPending(action) || send(action) };
    });
    return { from, to: from + word.length, severity: SEVERITIES[severity], message, actions };
  }

  keepCursorInView() {
    if (this.view.hasFocus) this.view.dispatch({ scrollIntoView: true });
  }

  /** Where the panes are stacked, this scrolls the page to the editor as well. */
  goTo(line, column = 1, takesFocus = true) {
    const anchor = offsetOf(this.view.state.doc, line, column);
    this.host.scrollIntoView({ block: "nearest" });
    this.change({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
    if (takesFocus) this.view.focus();
  }
}

for (const host of form.querySelectorAll(".editor")) editors.set(host.dataset.name, new Editor(host));

function showReply({ reply, outdated, action, from }) {
  // Where the panes are stacked, revealing a line would scroll the page away from the timeline.
  const reveal = REVEALING.includes(verbOf(action)) && from !== "editor" && matchMedia("(min-width: 1000px)").matches;
  for (const [name, news] of Object.entries(reply.editors))
    editors.get(name).show(news, { whole: reply.whole, outdated, reveal });
}

showReply({ reply: lastReply(), action: "show" });
on("replied", showReply);
on("sending", () => editors.forEach((editor) => editor.noteSending()));
form.addEventListener("click", ({ target: { dataset } }) => {
  if (dataset.editor) editors.get(dataset.editor).goTo(Number(dataset.line), Number(dataset.column ?? 1));
});

// A file dropped anywhere opens in the editor under it, or in the first that is shown.
const hasFiles = (event) => editors.size && event.dataTransfer.types.includes("Files");
addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
addEventListener(
  "drop",
  (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    const all = [...editors.values()];
    const first = all.find((editor) => editor.isShown) ?? all[0];
    (editors.get(event.target.closest(".editor")?.dataset.name) ?? first).open(event.dataTransfer.files[0]);
  },
  { capture: true },
);
