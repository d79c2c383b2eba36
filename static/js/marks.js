// What an editor shows of the results: the selection's lines, and a sign in the gutter for each finding.
import * as cm from "../vendor/codemirror.js";
import { announce } from "./state.js";

const SIGNS = { good: "✓", bad: "✕", maybe: "?" };

class Sign extends cm.GutterMarker {
  constructor(tone, label, subject) {
    super();
    Object.assign(this, { tone, label, subject });
  }

  eq(other) {
    return other.subject === this.subject && other.label === this.label;
  }

  toDOM() {
    const sign = document.createElement("span");
    Object.assign(sign, { className: `mark ${this.tone}`, title: this.label, textContent: SIGNS[this.tone] });
    sign.addEventListener("click", () => announce("picked", { subject: this.subject }));
    return sign;
  }
}

/** A field that holds the ranges of its last effect, and moves them with the text. */
function rangeField(effect) {
  return cm.StateField.define({
    create: () => cm.RangeSet.empty,
    update: (ranges, { effects, changes }) => effects.find((each) => each.is(effect))?.value ?? ranges.map(changes),
  });
}

const [setLines, setSigns] = [cm.StateEffect.define(), cm.StateEffect.define()];
const [lines, signs] = [rangeField(setLines), rangeField(setSigns)];
const involved = cm.Decoration.line({ class: "involved" });
const startOf = (doc, line) => doc.line(Math.min(line, doc.lines)).from;

export const marks = [
  lines,
  signs,
  cm.EditorView.decorations.from(lines),
  cm.gutter({ class: "cm-findings", markers: (view) => view.state.field(signs) }),
];

export function showLines(doc, numbers) {
  return setLines.of(
    cm.RangeSet.of(
      numbers.map((line) => involved.range(startOf(doc, line))),
      true,
    ),
  );
}

/** A line has room for one sign, which is that of its first finding. */
export function showMarks(doc, found) {
  const firsts = [...Map.groupBy(found, ([line]) => line).values()].map(([first]) => first);
  return setSigns.of(
    cm.RangeSet.of(
      firsts.map(([line, ...sign]) => new Sign(...sign).range(startOf(doc, line))),
      true,
    ),
  );
}
