"""Picks the upstream pattern behind a finding, and puts its review into words."""

from collections.abc import Sequence

from rewrite_core.ir.ops import Cast, Value, op_name
from rewrite_core.llvm.pattern import Harm, Release, Review, Uses, review
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.rewrite.attempt import Attempt
from rewrite_core.rewrite.trace import LlvmVerdict

_HARMS = {
    "wrong": "miscompiles this",
    "invalid": "makes invalid IR of this",
    "crash": "crashes on this",
    "erratic": "is unreliable on this",
}


def verdict(attempt: Attempt, uses: Uses, written: Value | None = None, release: Release = LLVM_22) -> LlvmVerdict:
    """`written` is the op that the input has in this place, which earlier steps may have changed."""
    rule, ops = attempt.rule.name, attempt.ops
    found = closest(rule, ops, uses, release)
    result = describe(found, ops, release)
    if not result.applies:
        _add_other_ways(result, rule, attempt.op, uses, release)
    if written is not None and written is not attempt.op:
        _relate_to_input(result, found, attempt.op, written, uses, release)
    result.notes += release.cautions(rule, ops)
    return result


def closest(rule: str, ops: Sequence[Value], uses: Uses, release: Release = LLVM_22) -> Review | None:
    """Among the patterns that do what the rule does: the first that fires soundly, or else the nearest."""
    best = None
    for pattern, producer in release.candidates(ops[-1]):
        if rule in pattern.rules.split() and (producer in ops or len(ops) == 1):
            found = review(pattern, ops[-1], producer, uses)
            if found.fires and (not found.harm or pattern.trigger is FOLD):  # no command escapes a faulty fold
                return found
            if not best or len(found.failures) < len(best.failures):
                best = found
    return best


def describe(found: Review | None, ops: Sequence[Value], release: Release = LLVM_22) -> LlvmVerdict:
    if not found:
        subject = " of ".join(map(op_name, reversed(ops))) if len(ops) <= 2 else f"these {len(ops)} ops at once"
        return LlvmVerdict(None, False, f"{release.name} has no pattern that makes this rewrite of {subject}.")
    name, trigger = found.pattern.name, found.pattern.trigger
    if found.failures:
        summary = f"{release.name} does not do this: {name} {found.failures[0]}."
    elif found.harm:
        summary = f"{release.name} {_fault(found, found.harm)}."
    else:
        summary = f"{release.name} does this with {name}."
    notes = []
    if trigger is FOLD:
        notes += ["This is a fold, so every pass that applies patterns greedily does it too."] * found.fires
    elif trigger is not CANONICALIZE:
        notes.append("A plain --canonicalize does not run this pattern.")
    if trigger.flag.startswith("--test-"):
        notes.append("Only a test pass runs it, so mlir-opt must be built with its tests.")
    if trigger.patterns:
        notes.append(f"Save the transform script as {trigger.script_file}.")
    return LlvmVerdict(name, found.fires, summary, found.checks, trigger.command(), trigger.script, notes, found.defect)


def _fault(found: Review, harm: Harm) -> str:
    return f"{_HARMS[harm]} in {found.pattern.name}: {found.defect}"


def mention(found: Review) -> str:
    trigger = found.pattern.trigger
    how = trigger.flag or f"transform.apply_patterns.tensor.{trigger.patterns}"
    return f"{found.pattern.name} ({how})" + f", which is faulty here: {found.defect}" * bool(found.defect)


def _add_other_ways(result: LlvmVerdict, rule: str, op: Value, uses: Uses, release: Release) -> None:
    for pattern, producer in release.candidates(op):
        if rule not in pattern.rules.split() and (found := review(pattern, op, producer, uses)).fires:
            result.notes.append(f"{release.name} rewrites {op.name} in another way, with {mention(found)}.")
            if found.harm and not result.defect:
                result.summary += f" It also {_fault(found, found.harm)}."
                result.defect = found.defect


def _relate_to_input(
    result: LlvmVerdict, found: Review | None, op: Value, written: Value, uses: Uses, release: Release
) -> None:
    """The verdict is about the ops as they are now, but the user will run the command on the input."""

    def uses_in_input(value: Value) -> int:
        return max(uses(value), 1)  # an earlier step may have erased it

    firing = release.firing(written, uses_in_input)
    if found and found.fires:
        if any(other.pattern is found.pattern and other.harm == found.harm for other in firing):
            return
        nearby = [*firing, *(other for value in written.operands for other in release.firing(value, uses_in_input))]
        preparing = [other for other in nearby if other.runs_under(CANONICALIZE)]
        if preparing and not any(other.harm for other in preparing) and _differs_by_casts(written, found):
            if not found.runs_under(CANONICALIZE):
                result.command = found.pattern.trigger.command(canonicalize_first=True)
                result.notes.append(f"--canonicalize must run first, for {preparing[0].pattern.name}.")
            return
    if firing and not result.applies and written.site is op.site and op_name(written) == op_name(op):
        result.summary += f" But on the input as written, it rewrites {op.name} with {mention(firing[0])}."
    elif firing or result.applies:
        note = "These ops come from earlier steps, and this verdict is about them, not about the input."
        on_input = f" There {release.name} rewrites {written.name} with {mention(firing[0])}." if firing else ""
        result.notes.append(note + on_input)


def _differs_by_casts(written: Value, found: Review) -> bool:
    """Whether the input has the pattern's kinds of op, with nothing but casts between them."""
    consumer, *producer = found.pattern.ops.split()[::2]
    names = []
    for operand in written.operands:
        source = operand
        while isinstance(source, Cast) and op_name(source) not in producer:
            source = source.source
        names.append(op_name(source))
    return op_name(written) == consumer and set(producer) <= set(names)
