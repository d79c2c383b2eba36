"""Turns the engine's outcomes into the plain data of a trace."""

from collections.abc import Iterator
from typing import Any

from rewrite_core import llvm
from rewrite_core.algebra.notation import show_condition
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import print_op
from rewrite_core.ir.control import Statement
from rewrite_core.limits import check_time
from rewrite_core.rewrite.engine import Outcome, Request
from rewrite_core.rewrite.group_slice import GroupSlice
from rewrite_core.rewrite.program import Program
from rewrite_core.rewrite.trace import (
    Group,
    LlvmDefect,
    OptionalMove,
    ProofSummary,
    Refusal,
    Step,
    Suggestion,
    as_number,
    as_numbers,
)


def describe_group(group: GroupSlice) -> Group:
    blame, runs = group.blame, group.runs
    has_gaps = blame is not None and blame.side == "result" and group.status == "scattered"
    offset, size, stride = (None, None, None) if has_gaps else as_numbers(group.flat)
    return Group(
        index=group.number,
        status=group.status,
        summary=group.summary,
        dims=list(group.dims),
        extents=as_numbers(group.extents),
        offsets=as_numbers(part.offset for part in group.window),
        sizes=as_numbers(part.size for part in group.window),
        strides=as_numbers(part.stride for part in group.window),
        source_dims=list(group.source_dims),
        source_extents=as_numbers(group.source_extents),
        offset=offset,
        size=size,
        stride=stride,
        runs=as_number(runs.number) if runs else None,
        run_length=as_number(runs.length) if runs else None,
        first_gap=as_numbers(runs.first_gap) if runs and runs.first_gap else None,
        blame=(group.dims if blame.side == "result" else group.source_dims)[blame.dim] if blame else None,
        blame_side=blame.side if blame else None,
        condition=show_condition(group.condition) if group.status == "conditional" else None,
    )


def _location(site: Site, program: Program, statement: Statement | None = None) -> dict[str, Any]:
    function = (statement or program.entries[site].statement).scope.function
    return {
        "at": program.label(site),
        "line": program.document.source.line(site.position),
        "function": function.name if function else None,
    }


def describe_defects(program: Program, reviewer: llvm.Reviewer) -> Iterator[LlvmDefect]:
    """Ask before the first step, while the program is still the input."""
    for statement in program.document.statements:
        check_time()
        for review in reviewer.faulty_patterns(statement):
            site, trigger = (statement.value or statement.results[0]).site, review.pattern.trigger
            assert site
            assert review.harm
            assert review.defect
            yield LlvmDefect(
                **_location(site, program, statement),
                pattern=review.pattern.name,
                harm=review.harm,
                defect=review.defect,
                summary=llvm.describe_fault(review, site.name if statement.results else f"the {statement.name}"),
                command=trigger.command(split=reviewer.split),
                script=trigger.script,
            )


def _finding(outcome: Outcome, program: Program) -> dict[str, Any]:
    found, source = outcome.attempt, program.document.source
    return {
        "rule": found.rule.name,
        **_location(outcome.site, program),
        "lines": sorted({source.line(op.site.position) for op in found.ops if op.site}),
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


def describe_refusal(
    outcome: Outcome, program: Program, suggestions: list[Suggestion], assumption: str | None
) -> Refusal:
    from rewrite_core.advice.nearest_tiles import nearest_tiles  # here, to start fast

    found, derivation = outcome.attempt, outcome.attempt.derivation
    assert found.refusal
    tiles = nearest_tiles(derivation.groups, found.facts)
    return Refusal(
        **_finding(outcome, program),
        kind=found.refusal,
        reason=f"{found.reason}; {tiles}" if tiles else found.reason,
        condition=None if derivation.condition is True else show_condition(derivation.condition),
        counterexample={symbol.name: value for symbol, value in derivation.counterexample.items()} or None,
        suggestions=suggestions,
        assumption=assumption,
    )


def describe_optional(request: Request, program: Program, assumption: str | None) -> OptionalMove:
    found, condition = request.attempt, request.attempt.derivation.condition
    return OptionalMove(
        rule=found.rule.name,
        **_location(request.site, program),
        reason=request.reason,
        condition=None if condition is True else show_condition(condition),
        assumption=assumption,
    )
