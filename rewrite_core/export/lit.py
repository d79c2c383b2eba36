"""A lit test: one function for each finding, and one RUN line for each way of running patterns."""

import textwrap
from collections.abc import Iterable

from rewrite_core.explorer.exploration import Options, explore
from rewrite_core.export import checks
from rewrite_core.export.cases import LitCase, left_out
from rewrite_core.export.result import File
from rewrite_core.ir.primitives import Insert, Slice, Value
from rewrite_core.limits import Limits, check_time
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.triggers import Trigger, transform_module
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.llvm.verdicts import mention

_WIDTH = 100
_MAIN = "__transform_main"


def comment(lines: Iterable[str], mark: str) -> str:
    wrapped = (part for line in lines for part in textwrap.wrap(line, _WIDTH, break_on_hyphens=False))
    return "".join(f"{mark} {part}\n" for part in wrapped)


def lit_test(cases: list[LitCase], notes: list[str], limits: Limits) -> File | None:
    wanted = {case.trigger for case in cases}
    kept = []
    for case in cases:
        if fatal := _fatal(case, wanted, limits):
            notes.append(left_out(case.name, f"mlir-opt would fail in {mention(fatal)}"))
        elif other := _in_the_way(case):
            notes.append(left_out(case.name, f"{mention(other)} would change its ops first"))
        else:
            kept.append(case)
    triggers = list(dict.fromkeys(case.trigger for case in kept))
    if not triggers:
        return None
    single = len(triggers) == 1
    sequences = {_MAIN if single else trigger.entry_point: trigger for trigger in triggers if trigger.patterns}
    parts = [
        "".join(_run_line(trigger, single) for trigger in triggers),
        *(_function(case, "CHECK" if single else _prefix(case.trigger)) for case in kept),
        *([transform_module(sequences)] if sequences else []),
    ]
    return File("reslice-test.mlir", "text/plain", "\n".join(parts))


def _fatal(case: LitCase, triggers: set[Trigger], limits: Limits) -> Review | None:
    """Every RUN line sees every function, and a pattern may go on to a faulty one."""
    exploration = explore(case.text, Options(limits=limits))
    check_time()
    ops = [*case.ops, *(outcome.attempt.op for outcome in (*exploration.steps, *exploration.refusals))]
    reviews = (review for op in ops for review in LLVM_22.firing(op, lambda _: 1))
    return next((r for r in reviews if r.harm not in (None, "wrong") and any(map(r.runs_under, triggers))), None)


def _in_the_way(case: LitCase) -> Review | None:
    """Another pattern that fires, where the test can only say whether the ops stay."""
    if case.has_exact_checks or (case.review and case.review.fires):
        return None
    return next((review for _, review in LLVM_22.firing_under(case.trigger, case.ops, case.uses)), None)


def _prefix(trigger: Trigger) -> str:
    return trigger.name.upper()


def _run_line(trigger: Trigger, single: bool) -> str:
    if single:
        return f"// RUN: mlir-opt %s {trigger.flag or '--transform-interpreter'} | FileCheck %s\n"
    flag = trigger.flag or f"--transform-interpreter=entry-point={trigger.entry_point}"
    return f"// RUN: mlir-opt %s {flag} | FileCheck %s --check-prefixes=CHECK,{_prefix(trigger)}\n"


def _function(case: LitCase, prefix: str) -> str:
    captures = checks.Captures()
    head = [("-LABEL", f"func.func @{case.name}("), *checks.arguments(case, captures)]
    remark, body = _expectation(case, captures)
    lines = [f"CHECK{suffix}: {pattern}" for suffix, pattern in head]
    lines += (f"{prefix}{suffix}: {pattern}" for suffix, pattern in body)
    return comment([*case.comments, *remark], "//") + "".join(f"// {line}\n" for line in lines) + case.text


def _expectation(case: LitCase, captures: checks.Captures) -> tuple[list[str], list[checks.Directive]]:
    firing = LLVM_22.firing_under(case.trigger, case.ops, case.uses)
    own = case.review if case.review and case.review.fires else None
    if not case.has_exact_checks:
        if not own:
            return ["Negative test: the last op still uses its producer."], checks.still_linked(case)
        return [*_remarks_on_faults([own]), "The test checks only that the ops are replaced."], checks.unlinked(case)
    if not firing:
        return ["Negative test: the ops stay as they are."], checks.unchanged(case, captures)
    alone = all(op is case.ops[-1] and case.rule in review.pattern.rules.split() for op, review in firing)
    if own and alone and (directives := checks.rewritten(case, own, captures)):
        return [], directives
    remark = [] if own else [f"It rewrites these ops with {mention(firing[0][1])}."]
    remark += _remarks_on_faults([review for _, review in firing])
    return [*remark, "The test checks only that an op is replaced."], checks.gone(_replaced(case, firing), captures)


def _remarks_on_faults(reviews: list[Review]) -> list[str]:
    if any(review.harm for review in reviews):
        return ["The test records the faulty rewrite, so a fix to LLVM may make it fail."]
    return []


def _replaced(case: LitCase, firing: list[tuple[Value, Review]]) -> Value:
    """An op whose text is sure to go. A consumer may come back on another operand of its producer's type."""
    op, review = next((pair for pair in firing if pair[1].producer is pair[0]), firing[0])
    producer = review.producer
    comes_back = any(operand.type == producer.type for operand in producer.operands)
    becomes_slice = isinstance(op, Insert) and isinstance(producer, Slice) and producer is op.source
    return producer if comes_back and not becomes_slice and case.uses(producer) == 1 else op
