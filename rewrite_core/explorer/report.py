"""Turns the engine's outcomes into the plain data of a trace."""

from collections.abc import Iterable
from typing import Any

from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show, show_condition
from rewrite_core.rewrite.contiguity import GroupSlice
from rewrite_core.rewrite.engine import Outcome
from rewrite_core.rewrite.trace import Group, Number, ProofSummary, Refusal, Step, Suggestion
from rewrite_core.syntax.printer import print_op
from rewrite_core.syntax.program import Program


def number(index: Index) -> Number:
    return index if isinstance(index, int) else show(index)


def numbers(indices: Iterable[Index]) -> list[Number]:
    return [index if isinstance(index, int) else show(index) for index in indices]


def describe_group(group: GroupSlice) -> Group:
    blame, runs = group.blame, group.runs
    flat: list[Number | None] = (
        [None] * 3 if blame and blame.side == "result" and group.status == "scattered" else [*numbers(group.flat)]
    )
    return Group(
        index=group.number,
        status=group.status,
        summary=group.summary,
        dims=list(group.dims),
        extents=numbers(group.extents),
        offsets=numbers(part.offset for part in group.window),
        sizes=numbers(part.size for part in group.window),
        strides=numbers(part.stride for part in group.window),
        source_dims=list(group.source_dims),
        source_extents=numbers(group.source_extents),
        offset=flat[0],
        size=flat[1],
        stride=flat[2],
        runs=number(runs.number) if runs else None,
        run_length=number(runs.length) if runs else None,
        first_gap=numbers(runs.first_gap) if runs and runs.first_gap else None,
        blame=(group.dims if blame.side == "result" else group.source_dims)[blame.dim] if blame else None,
        blame_side=blame.side if blame else None,
        condition=show_condition(group.condition) if group.status == "conditional" else None,
    )


def _finding(outcome: Outcome, program: Program) -> dict[str, Any]:
    found, source = outcome.attempt, program.document.source
    function = program.entries[outcome.site].statement.scope.function
    return {
        "rule": found.rule.name,
        "at": program.label(outcome.site),
        "line": source.line(outcome.site.position),
        "lines": sorted({source.line(op.site.position) for op in found.ops if op.site}),
        "function": function.name if function else None,
        "before": "\n".join(map(print_op, found.ops)),
        "checks": found.derivation.checks,
        "groups": [describe_group(group) for group in found.derivation.groups],
        "derivation": found.derivation.lines,
        "assumptions": found.assumptions,
        "llvm": outcome.llvm,
    }


def describe_step(outcome: Outcome, program: Program) -> Step:
    assert outcome.replacement
    assert outcome.attempt.proof
    proof = ProofSummary("proved", outcome.attempt.proof.method)
    return Step(**_finding(outcome, program), after="\n".join(outcome.replacement.lines), proof=proof)


def describe_refusal(outcome: Outcome, program: Program, suggestions: list[Suggestion]) -> Refusal:
    found, derivation = outcome.attempt, outcome.attempt.derivation
    assert found.refusal
    return Refusal(
        **_finding(outcome, program),
        kind=found.refusal,
        reason=found.reason,
        condition=None if derivation.condition is True else show_condition(derivation.condition),
        counterexample={symbol.name: value for symbol, value in derivation.counterexample.items()} or None,
        suggestions=suggestions,
    )


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'s' * (amount != 1)}"


def summarize(errors: int, steps: list[Step], refusals: list[Refusal], available: int, complete: bool, ops: int) -> str:
    """One plain sentence."""
    parts = [f"the input has {count(errors, 'error')}"] * bool(errors)
    if steps:
        parts.append(
            f"{count(len(steps), 'rewrite')} {'applies, and is' if len(steps) == 1 else 'apply, each one'} proved"
        )
    if len(refusals) == 1 and not parts:
        parts.append(f"no rewrite applies, because {refusals[0].reason}")
    elif refusals:
        parts.append(f"{count(len(refusals), 'rewrite')} {'is' if len(refusals) == 1 else 'are'} refused")
    if not parts:
        parts.append(
            f"{count(available, 'move')} can be made"
            if available
            else "no rule matches these ops"
            if ops
            else "the input has no reshape or slice op"
        )
    sentence = "; ".join(parts + ["a limit ended the work early"] * (not complete))
    return f"{sentence[0].upper()}{sentence[1:]}."
