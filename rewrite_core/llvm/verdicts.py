"""Picks the upstream pattern behind a finding, and puts its review into words."""

from rewrite_core.attempt import Attempt
from rewrite_core.ir.ops import Value, op_name
from rewrite_core.llvm.pattern import Release, Review, Uses, review
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.trace import LlvmVerdict

_HARMS = {"wrong": "miscompiles this in", "invalid": "makes invalid IR of this in", "crash": "crashes on this in"}
# These rewrites only prepare for others, so that LLVM's having none like them says little.
_ONLY_WITH_A_USER = {
    "tensor.insert_slice": "MergeConsecutiveInsertSlice, InsertSliceOfInsertSliceFolder or "
    "DropRedundantRankExpansionOnExtractSliceOfInsertSlice",
    "tensor.extract_slice": "MergeConsecutiveExtractSlice or FoldExpandOfRankReducingExtract",
}


def closest(attempt: Attempt, uses: Uses, release: Release = LLVM_22) -> Review | None:
    """Among the patterns that do what the rule does: the first that fires, or else the one that comes nearest."""
    op, involved, best = attempt.op, attempt.ops, None
    for pattern, producer in release.candidates(op):
        if attempt.rule.name in pattern.rules.split() and (producer in involved or len(involved) == 1):
            found = review(pattern, op, producer, uses)
            if found.fires:
                return found
            if not best or len(found.failures) < len(best.failures):
                best = found
    return best


def verdict(attempt: Attempt, uses: Uses, written: Value | None = None, release: Release = LLVM_22) -> LlvmVerdict:
    """`written` is the op that the input has in this place, which earlier steps may have changed."""
    found = closest(attempt, uses, release)
    result = _describe(found, release) if found else _no_pattern(attempt, release)
    if not result.applies:
        _add_other_ways(result, attempt, uses, release)
    if written is not None and written is not attempt.op:
        _relate_to_input(result, found, written, uses, release)
    if found and found.pattern.trigger not in (FOLD, CANONICALIZE) and result.applies:
        result.notes.insert(0, "A plain --canonicalize does not run this pattern.")
    return result


def _no_pattern(attempt: Attempt, release: Release) -> LlvmVerdict:
    names = [op_name(op) for op in reversed(attempt.ops)]
    subject = " of ".join(names) if len(names) <= 2 else f"these {len(names)} ops at once"
    return LlvmVerdict(None, False, f"{release.name} has no pattern that makes this rewrite of {subject}.")


def _describe(found: Review, release: Release) -> LlvmVerdict:
    name, trigger = found.pattern.name, found.pattern.trigger
    notes = []
    if found.failures:
        summary = f"{release.name} does not do this: {name} {found.failures[0]}."
    elif found.harm:
        summary = f"{release.name} {_HARMS[found.harm]} {name}: {found.defect}."
    else:
        summary = f"{release.name} does this with {name}."
    if found.fires and trigger is FOLD:
        notes.append("This is a fold, so every pass that applies patterns greedily does it too.")
    if trigger.flag.startswith("--test-"):
        notes.append("Only a test pass runs this pattern, so mlir-opt must be built with its tests.")
    if trigger.patterns:
        notes.append(f"Save the transform script as {trigger.script_file}.")
    return LlvmVerdict(name, found.fires, summary, found.checks, trigger.command(), trigger.script, notes, found.defect)


def _mention(found: Review) -> str:
    trigger = found.pattern.trigger
    how = trigger.flag or f"transform.apply_patterns.tensor.{trigger.patterns}"
    return f"{found.pattern.name} ({how})" + f", which is faulty here: {found.defect}" * bool(found.defect)


def _add_other_ways(result: LlvmVerdict, attempt: Attempt, uses: Uses, release: Release) -> None:
    op = attempt.op
    for pattern, producer in release.candidates(op):
        if attempt.rule.name not in pattern.rules.split() and (found := review(pattern, op, producer, uses)).fires:
            result.notes.append(f"{release.name} rewrites {op.name} in another way, with {_mention(found)}.")
            result.defect = result.defect or found.defect
    if attempt.rule.name.startswith("cast-like") and not attempt.refusal and op_name(op) in _ONLY_WITH_A_USER:
        names = _ONLY_WITH_A_USER[op_name(op)]
        result.notes.append(f"{release.name} can still remove {op.name} together with the op that uses it: {names}.")


def _relate_to_input(result: LlvmVerdict, found: Review | None, written: Value, uses: Uses, release: Release) -> None:
    """The verdict is about the ops as they are now, but the user will run the command on the input."""

    def uses_in_input(value: Value) -> int:
        return max(uses(value), 1)  # an earlier step may have erased it

    firing = release.firing(written, uses_in_input)
    if found and found.fires:
        if any(other.pattern is found.pattern and other.harm == found.harm for other in firing):
            return
        nearby = [*firing, *(other for op in written.operands for other in release.firing(op, uses_in_input))]
        if nearby and all(other.runs_under(CANONICALIZE) and not other.harm for other in nearby):
            if not found.runs_under(CANONICALIZE):
                result.command = found.pattern.trigger.command(canonicalize_first=True)
                result.notes.append(f"--canonicalize must run first, for {nearby[0].pattern.name}.")
            return
    if firing or result.applies:
        note = "These ops come from earlier steps, and this verdict is about them, not about the input."
        on_input = f" There {release.name} rewrites {written.name} with {_mention(firing[0])}." if firing else ""
        result.notes.append(note + on_input)
