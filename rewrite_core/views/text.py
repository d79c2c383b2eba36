"""A report in words, for a terminal."""

from collections.abc import Iterator, Sequence

from rewrite_core.rewrite.trace import Number
from rewrite_core.views.report import ViewsReport, ViewStep

LONGEST_QUOTE = 60


def as_tuple(numbers: Sequence[Number]) -> str:
    return f"({numbers[0]},)" if len(numbers) == 1 else f"({', '.join(map(str, numbers))})"


def outcome_of(step: ViewStep) -> str:
    """What the step does, as the end of a sentence about it."""
    if step.view:
        return "is the source" if step.kind == "source" else "is a view"
    if step.kind == "error":
        fate = "raises an error"
    else:
        fate = "copies 1 element" if step.copied == 1 else f"copies {step.copied} elements"
    return f"{fate} unless {step.condition}" if step.condition else fate


def summary_of(steps: Sequence[ViewStep]) -> str:
    """It names the first step that raises, or else the first that copies."""
    faulty = [step for step in steps if not step.view]
    if not faulty:
        has_steps = any(step.kind != "source" for step in steps)
        return "Every step is a view: nothing is copied." if has_steps else "Nothing is done to the new array."
    worst = next((step for step in faulty if step.kind == "error"), faulty[0])
    code = worst.code if len(worst.code) <= LONGEST_QUOTE else f"{worst.code[:LONGEST_QUOTE]}…"
    others = f" In all, {len(faulty)} steps are not views." if len(faulty) > 1 else ""
    return f"{code} {outcome_of(worst)}.{others}"


def details_of(step: ViewStep) -> Iterator[str]:
    if step.shape is not None and step.strides is not None:
        yield f"shape {as_tuple(step.shape)}, strides {as_tuple(step.strides)}, offset {step.offset}"
    if step.reason:
        yield step.reason
    yield from (f"assuming that {text}" for text in step.assumptions)


def report_lines(report: ViewsReport) -> Iterator[str]:
    for step in report.steps:
        yield f"{step.code} {outcome_of(step)}"
        yield from (f"  {detail}" for detail in details_of(step))
        yield from (f"  instead: {other.code} {other.description}" for other in step.suggestions)
    if all(step.view for step in report.steps):
        yield report.summary
