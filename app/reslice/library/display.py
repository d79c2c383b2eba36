"""Results as HTML that stands alone: no server, no script and no style sheet."""

from collections.abc import Iterable, Iterator
from html import escape

from rewrite_core import Exploration, Limits
from rewrite_core.check import Comparison, Counterexample
from rewrite_core.check.audit import Audit
from rewrite_core.check.report import Grid
from rewrite_core.diagrams.picture import Picture, draw_counterexample, draw_scene
from rewrite_core.diagrams.scene import scene_of_outcome
from rewrite_core.diagrams.views import draw_steps
from rewrite_core.explorer.summary import count
from rewrite_core.rewrite.trace import Refusal, Step
from rewrite_core.syntax.diagnostic import Diagnostic
from rewrite_core.views import Views
from rewrite_core.views.text import details_of, outcome_of

MOST_SHOWN, MOST_UNFOLDED, MOST_OUTPUT_LINES = 12, 2, 60
_DRAWING = Limits(seconds=5)
_STATUS_COLOURS = {"different": "#d1242f", "unknown": "#d4a72c", "tested": "#218bff", "proved": "#2da44e"}


def _tag(name: str, text: str) -> str:
    return f"<{name}>{escape(text)}</{name}>"


def _document(summary: str, parts: Iterable[str]) -> str:
    with _DRAWING.running():
        return f'<div class="reslice" style="text-align:left"><p>{_tag("b", summary)}</p>{"".join(parts)}</div>'


def _rest(total: int, noun: str) -> Iterator[str]:
    if total > MOST_SHOWN:
        yield _tag("p", f"Not shown: {count(total - MOST_SHOWN, f'more {noun}')}.")


def _problems(diagnostics: list[Diagnostic]) -> Iterator[str]:
    for diagnostic in diagnostics[:MOST_SHOWN]:
        place = f" at line {diagnostic.line}" if diagnostic.line else ""
        yield _tag("p", f"{diagnostic.severity.capitalize()}{place}: {diagnostic.message}")
    yield from _rest(len(diagnostics), "diagnostic")


def _row(figures: Iterable[str]) -> str:
    return f'<div style="display:flex;flex-wrap:wrap;gap:12px;align-items:end">{"".join(figures)}</div>'


def _diagrams(picture: Picture) -> Iterator[str]:
    strips = [group.strip for group in picture.groups if group.strip]
    yield _row(diagram.standalone for diagram in [*picture.reassociations, *strips, *picture.addresses])
    for side, grids in picture.grids.items():
        yield _row(f"<div>{_tag('code', f'{side}: {g.shown.name}')}<br>{g.diagram.standalone}</div>" for g in grids)
    if not picture.grids:
        yield _row(diagram.standalone for diagram in picture.chains.values())


def of_exploration(exploration: Exploration) -> str:
    return _document(exploration.trace.summary, _findings(exploration))


def _findings(exploration: Exploration) -> Iterator[str]:
    trace = exploration.trace
    yield from _problems(trace.diagnostics)
    findings: list[Step | Refusal] = [*trace.steps, *trace.refusals]
    outcomes = [*exploration.steps, *exploration.refusals]
    for number, (finding, outcome) in enumerate(zip(findings[:MOST_SHOWN], outcomes, strict=False)):
        is_step = isinstance(finding, Step)
        title = f"{finding.rule} at {finding.at}, line {finding.line}: {'proved' if is_step else 'refused'}"
        yield f"<details{' open' if number < MOST_UNFOLDED else ''}>{_tag('summary', title)}"
        yield _tag("pre", finding.before)
        yield f"<p>becomes</p>{_tag('pre', finding.after)}" if isinstance(finding, Step) else _tag("p", finding.reason)
        yield from _diagrams(draw_scene(scene_of_outcome(outcome), {}))
        yield "</details>"
    yield from _rest(len(findings), "finding")
    if trace.steps and trace.mlir.count("\n") <= MOST_OUTPUT_LINES:
        yield f"<details><summary>The rewritten program</summary>{_tag('pre', trace.mlir)}</details>"


def _wrong_elements(grid: Grid) -> str:
    def cell(is_wrong: bool, before: str, after: str) -> str:
        if is_wrong:
            return f'<td style="outline:2px solid #d1242f">{_tag("del", before)}<br>{_tag("ins", after)}</td>'
        return _tag("td", before)

    rows = (
        f"<tr><th>{label}</th>{''.join(map(cell, wrong, before, after))}</tr>"
        for label, wrong, before, after in zip(grid.rows, grid.wrong, grid.before, grid.after, strict=True)
    )
    head = "".join(f"<th>{column}</th>" for column in grid.columns)
    caption = _tag("caption", f"{count(grid.wrong_count, 'wrong element')}; these are around the first")
    return f"<table>{caption}<tr><td></td>{head}</tr>{''.join(rows)}</table>"


def _counterexample(example: Counterexample) -> Iterator[str]:
    yield f"<p>Before: {escape(example.before.text)}<br>After: {escape(example.after.text)}</p>"
    if example.grid:
        yield _wrong_elements(example.grid)


def of_comparison(comparison: Comparison) -> str:
    report = comparison.report
    return _document(f"{report.verdict}: {report.reason}", _differences(comparison))


def _differences(comparison: Comparison) -> Iterator[str]:
    report, example = comparison.report, comparison.report.counterexample
    yield from _problems(list(report.diagnostics))
    if report.assumption:
        yield _tag("p", f"They are equivalent if {report.assumption}.")
    if example:
        yield from _counterexample(example)
    if picture := draw_counterexample(comparison):
        yield from _diagrams(picture)


def of_audit(audit: Audit) -> str:
    return _document(audit.summary, _passes(audit))


def _passes(audit: Audit) -> Iterator[str]:
    yield '<div style="display:flex;flex-wrap:wrap;gap:2px">'
    for verdict in audit.passes:
        if colour := _STATUS_COLOURS.get(verdict.status):
            title = escape(f"{verdict.name}, line {verdict.line}: {verdict.status}")
            yield f'<span title="{title}" style="width:14px;height:22px;background:{colour}"></span>'
    yield f"</div>{_tag('p', f'Each block is a pass that changed the IR. In all: {audit.tally}.')}"
    uncleared = [verdict for verdict in audit.passes if verdict.status in ("different", "unknown")]
    for verdict in uncleared[:MOST_SHOWN]:
        yield _tag("p", f"{verdict.name}, line {verdict.line}: {verdict.status}: {verdict.reason}")
    yield from _rest(len(uncleared), "uncleared dump")
    if audit.culprit is not None and (example := audit.passes[audit.culprit].counterexample):
        yield from _counterexample(example)


def of_views(views: Views) -> str:
    return _document(views.report.summary, _steps(views))


def _steps(views: Views) -> Iterator[str]:
    for step, drawn in zip(views.report.steps, draw_steps(views.arrays), strict=True):
        lines = [escape(detail) for detail in details_of(step)]
        lines += (f"Instead, {_tag('code', other.code)} {escape(other.description)}" for other in step.suggestions)
        yield f"<p>{_tag('code', step.code)} {_tag('b', outcome_of(step))}<br>{'<br>'.join(lines)}</p>"
        if drawn:
            yield drawn.diagram.standalone + _tag("p", drawn.full_caption)
