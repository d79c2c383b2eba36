"""A trace for a reader: equal findings in one group, the worst first, and nothing said twice."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from rewrite_core.rewrite.trace import (
    AccessRuns,
    Finding,
    LlvmDefect,
    NeededCopy,
    OptionalMove,
    Refusal,
    Step,
    Trace,
    ValueLayout,
)
from rewrite_core.syntax.diagnostic import Diagnostic

Item = TypeVar("Item")
_NAME_OR_LINE = re.compile(r"%[\w$.#-]*\w|\bline \d+")
_SEVERITIES = ("error", "warning", "note")


def without_names(text: str) -> str:
    """Numbers the value names and line numbers in a message, in the order of their first mention."""
    seen: dict[str, int] = {}
    return _NAME_OR_LINE.sub(lambda found: f"%{seen.setdefault(found[0], len(seen))}", text)


def _grouped(items: Iterable[Item], kind: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[kind(item)].append(item)
    return list(groups.values())


def group_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[list[Diagnostic]]:
    """Errors, then warnings, then notes. The messages in a group differ only in names."""
    groups = _grouped(diagnostics, lambda diagnostic: (diagnostic.severity, without_names(diagnostic.message)))
    return sorted(groups, key=lambda group: _SEVERITIES.index(group[0].severity))


def group_findings(findings: Sequence[Finding]) -> list[list[int]]:
    """Indices into `findings`, in groups that differ only in names: LLVM's defects first, and otherwise by line."""
    by_line = sorted(range(len(findings)), key=lambda index: findings[index].line)
    groups = _grouped(by_line, lambda index: _kind_of(findings[index]))
    return sorted(groups, key=lambda group: not findings[group[0]].llvm.defect)


def group_moves(moves: Iterable[OptionalMove]) -> list[list[OptionalMove]]:
    """The moves in a group differ only in names."""
    return _grouped(moves, lambda move: without_names(f"{move.rule} {move.reason} {move.condition}"))


def group_defects(trace: Trace) -> list[list[LlvmDefect]]:
    """LLVM's defects on the input, apart from those that a step or a refusal reports already."""
    reported = {(f.line, f.llvm.pattern, f.llvm.defect) for f in (*trace.steps, *trace.refusals)}
    others = (defect for defect in trace.defects if (defect.line, defect.pattern, defect.defect) not in reported)
    return _grouped(others, lambda defect: without_names(defect.summary))


def group_accesses(answers: Sequence[AccessRuns | NeededCopy]) -> list[list[int]]:
    """Indices into `answers`, in groups that differ only in names. Those that are surely one run come last."""

    def is_one_run(group: list[int]) -> bool:
        first = answers[group[0]]
        return isinstance(first, AccessRuns) and first.one_run is True

    return sorted(_grouped(range(len(answers)), lambda index: without_names(answers[index].summary)), key=is_one_run)


def group_layouts(layouts: Iterable[ValueLayout]) -> list[list[ValueLayout]]:
    def kind(layout: ValueLayout) -> str:
        return without_names(f"{layout.shape} {layout.index_map} {layout.condition} {layout_text(layout)}")

    return _grouped(layouts, kind)


def layout_text(layout: ValueLayout) -> str:
    spacing = "not evenly spaced"
    if layout.strides is not None:
        spacing = f"strides [{', '.join(map(str, layout.strides))}], offset {layout.offset}"
    if layout.contiguous_dims == len(layout.shape):
        return f"{spacing}; contiguous"
    if not layout.contiguous_dims:
        return f"{spacing}; no dim is known to be contiguous"
    trailing = "the last dim is" if layout.contiguous_dims == 1 else f"the last {layout.contiguous_dims} dims are"
    return f"{spacing}; {trailing} contiguous"


def _kind_of(finding: Finding) -> str:
    parts = [finding.rule, finding.before, finding.llvm.summary, *finding.llvm.notes, *finding.assumptions]
    if isinstance(finding, Step):
        parts.append(finding.after)
    elif isinstance(finding, Refusal):
        parts += [finding.kind, finding.reason]
    return without_names("\n".join(parts))


class Said:
    """What has been said of one finding. Its reason recurs in its checks, and LLVM's summary in its conditions."""

    def __init__(self, *texts: str) -> None:
        self._texts = [text.casefold() for text in texts]

    def is_new(self, text: str) -> bool:
        """From now on, the text counts as said."""
        words = re.compile(rf"(?<!\w){re.escape(text.casefold().removesuffix('.'))}(?!\w)")
        if any(words.search(said) for said in self._texts):
            return False
        self._texts.append(text.casefold())
        return True


def why_llvm_differs(finding: Finding) -> str | None:
    """For a rewrite that Reslice refuses and LLVM makes."""
    if not isinstance(finding, Refusal) or not finding.llvm.applies or finding.llvm.defect:
        return None
    match finding.kind:
        case "profile":
            return None
        case "undefined":
            return "LLVM may turn undefined ops into anything; Reslice leaves them, so that the fault stays in sight."
        case "unproved":
            return "Reslice makes no step without a proof. That does not show LLVM’s rewrite to be wrong."
        case "unwritable":
            return "Reslice declines only because it cannot write its own result, which need not be LLVM’s."
    return (
        "The two answers are about different results: LLVM’s pattern has its own conditions, and may build other ops "
        "than this rule. To know whether its output is right, check it against the input."
    )
