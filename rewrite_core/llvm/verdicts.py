"""Picks the upstream pattern behind a finding, and puts its review into words."""

from collections.abc import Sequence

from rewrite_core.dialects import op_name
from rewrite_core.ir.primitives import Cast, Value
from rewrite_core.llvm.pattern import Release, Review, Uses, review
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.rewrite.attempt import Attempt
from rewrite_core.rewrite.trace import LlvmVerdict

_HARMS = {
    "wrong": "miscompiles",
    "invalid": "makes invalid IR of",
    "crash": "crashes on",
    "erratic": "is unreliable on",
}


def verdict(
    attempt: Attempt, uses: Uses, written: Value | None = None, release: Release = LLVM_22, split: bool = False
) -> LlvmVerdict:
    """`written` is the op that the input has in this place, which earlier steps may have changed.

    With `split`, the input has several chunks.
    """
    rule, ops, op = attempt.rule.name, attempt.ops, attempt.op
    found = closest(rule, ops, uses, release) if release.covers(rule, ops) else None
    result = describe(rule, found, ops, release)
    as_written = written is None or written is op
    if not result.applies:
        _add_other_ways(result, rule, op, uses, release, as_written)
    canonicalize_first = False
    if written is not None and not as_written:
        canonicalize_first = _relate_to_input(result, found, op, written, uses, release)
    if found and result.command:
        result.command = found.pattern.trigger.command(canonicalize_first=canonicalize_first, split=split)
    result.notes += release.cautions(rule, ops)
    return result


def describe_fault(found: Review, subject: str, release: Release = LLVM_22) -> str:
    return f"{release.name} {_fault(found, subject)}."


def closest(rule: str, ops: Sequence[Value], uses: Uses, release: Release = LLVM_22) -> Review | None:
    """Among the patterns that do what the rule does: the first that fires soundly, or else the nearest."""
    if len(ops) > 2 and (turns := release.pairs.in_turn(rule, ops)):
        reviews = [review(pattern, ops[-1], producer, uses) for pattern, producer in turns]
        return next((found for found in reviews if found.failures or found.harm), reviews[0])
    best = None
    for pattern, producer in release.candidates(ops[-1]):
        if rule in pattern.rules.split() and (producer in ops or len(ops) == 1):
            found = review(pattern, ops[-1], producer, uses)
            if found.fires and (not found.harm or pattern.trigger is FOLD):  # no command escapes a faulty fold
                return found
            if not best or len(found.failures) < len(best.failures):
                best = found
    return best


def describe(rule: str, found: Review | None, ops: Sequence[Value], release: Release = LLVM_22) -> LlvmVerdict:
    if not release.covers(rule, ops):
        summary = f"Reslice has no model of what {release.name} does with {_subject(ops)}."
        return LlvmVerdict(None, False, summary, modelled=False)
    if not found:
        return LlvmVerdict(None, False, f"{release.name} has no pattern that makes this rewrite of {_subject(ops)}.")
    name, trigger = found.pattern.name, found.pattern.trigger
    if found.failures:
        summary = f"{release.name} does not do this: {name} {found.failures[0]}."
    elif found.harm:
        summary = describe_fault(found, "this", release)
    else:
        summary = f"{release.name} does this with {name}."
    notes = []
    if trigger is FOLD and found.fires:
        notes.append("This is a fold, so every pass that applies patterns greedily does it too.")
    elif trigger not in (FOLD, CANONICALIZE):
        notes.append("A plain --canonicalize does not run this pattern.")
    if trigger.flag.startswith("--test-"):
        notes.append("Only a test pass runs it, so mlir-opt must be built with its tests.")
    if trigger.script:
        notes.append(f"Save the transform script as {trigger.script_file}.")
    return LlvmVerdict(name, found.fires, summary, found.checks, trigger.command(), trigger.script, notes, found.defect)


def _subject(ops: Sequence[Value]) -> str:
    return " of ".join(map(op_name, reversed(ops))) if len(ops) <= 2 else f"these {len(ops)} ops at once"


def _fault(found: Review, subject: str) -> str:
    assert found.harm
    return f"{_HARMS[found.harm]} {subject} in {found.pattern.name}: {found.defect}"


def mention(found: Review) -> str:
    trigger = found.pattern.trigger
    how = trigger.flag or trigger.transform_op
    if found.defect:
        return f"{found.pattern.name} ({how}), which is faulty here: {found.defect}"
    return f"{found.pattern.name} ({how})"


def _add_other_ways(result: LlvmVerdict, rule: str, op: Value, uses: Uses, release: Release, as_written: bool) -> None:
    for pattern, producer in release.candidates(op):
        if rule in pattern.rules.split():
            continue
        found = review(pattern, op, producer, uses)
        if not found.fires or (found.harm and not as_written):
            continue
        result.notes.append(f"{release.name} rewrites {op.name} in another way, with {mention(found)}.")
        if found.harm and not result.defect:
            result.summary += f" It also {_fault(found, 'this')}."
            result.defect = found.defect


def _relate_to_input(
    result: LlvmVerdict, found: Review | None, op: Value, written: Value, uses: Uses, release: Release
) -> bool:
    """The verdict is about the ops as they are now, but the user will run the command on the input.

    Answers whether --canonicalize must run before the pattern.
    """

    def uses_in_input(value: Value) -> int:
        return max(uses(value), 1)  # an earlier step may have erased it

    firing = release.firing(written, uses_in_input)
    if found and found.fires:
        if any(other.pattern is found.pattern and other.harm == found.harm for other in firing):
            return False
        nearby = [*firing, *(other for value in written.operands for other in release.firing(value, uses_in_input))]
        preparing = [other for other in nearby if other.runs_under(CANONICALIZE)]
        if preparing and not any(other.harm for other in preparing) and _differs_by_casts(written, found):
            if found.runs_under(CANONICALIZE):
                return False
            result.notes.append(f"--canonicalize must run first, for {preparing[0].pattern.name}.")
            return True
    if found and found.harm:
        result.applies, result.defect = False, None
        result.summary = f"Earlier steps made these ops, so {found.pattern.name} does not meet them in the input."
    if firing and not result.applies and written.site is op.site and op_name(written) == op_name(op):
        result.summary += f" But on the input as written, {release.name} rewrites {op.name} with {mention(firing[0])}."
    elif firing or result.applies:
        note = "These ops come from earlier steps, and this verdict is about them, not about the input."
        on_input = f" There {release.name} rewrites {written.name} with {mention(firing[0])}." if firing else ""
        result.notes.append(note + on_input)
    return False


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
