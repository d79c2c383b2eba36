"""The one sentence at the top of a trace, and the comment at the top of an output that rests on assumptions."""

from collections.abc import Iterator

from rewrite_core.algebra.notation import show_series
from rewrite_core.rewrite.trace import OptionalMove, Trace

MOST_ASSUMPTIONS_NAMED = 2
MOST_OPS_NAMED = 3


def count(amount: int, noun: str) -> str:
    return f"1 {noun}" if amount == 1 else f"{amount} {noun}s"


def summarize(trace: Trace) -> str:
    sentence = "; ".join([*_errors(trace), *_outcome(trace), *_on_request(trace), *_remarks(trace)])
    return f"{sentence[0].upper()}{sentence[1:]}."


def _errors(trace: Trace) -> Iterator[str]:
    errors = [diagnostic for diagnostic in trace.diagnostics if diagnostic.severity == "error"]
    if in_input := sum(error.line > 0 for error in errors):
        yield f"the input has {count(in_input, 'error')}"
    in_options = [error.message for error in errors if error.line == 0]
    if len(in_options) == 1:
        yield in_options[0]
    elif in_options:
        yield f"the options have {len(in_options)} errors"


def _outcome(trace: Trace) -> Iterator[str]:
    has_errors = any(diagnostic.severity == "error" for diagnostic in trace.diagnostics)
    steps, refusals = len(trace.steps), len(trace.refusals)
    if steps:
        yield _steps(trace)
    if refusals == 1 and not steps and not has_errors:
        yield f"no rewrite applies, because {trace.refusals[0].reason}"
    elif refusals:
        yield "1 rewrite is refused" if refusals == 1 else f"{refusals} rewrites are refused"
    if steps or refusals or has_errors:
        return
    if trace.on_request and len(trace.available) <= len(trace.on_request):
        yield "no rewrite applies by default"
    elif trace.available:
        yield f"{count(len(trace.available), 'move')} can be made"
    elif not trace.complete:
        yield "no rewrite was found"
    elif trace.operations:
        yield "no rule matches these ops"
    else:
        yield "the input has no reshape or slice op"


def _steps(trace: Trace) -> str:
    apply = "1 rewrite applies" if len(trace.steps) == 1 else f"{len(trace.steps)} rewrites apply"
    if not trace.assumptions:
        return f"{apply}, and is proved" if len(trace.steps) == 1 else f"{apply}, each one proved"
    if len(trace.assumptions) > MOST_ASSUMPTIONS_NAMED:
        return f"{apply}, and the result rests on {len(trace.assumptions)} assumptions"
    return f"{apply}, and the result rests on the assumption that {' and that '.join(trace.assumptions)}"


def _on_request(trace: Trace) -> Iterator[str]:
    if not trace.on_request:
        return
    first, *others = trace.on_request
    yield offer_of(first)
    if others:
        yield f"{count(len(others), 'more move')} can run on request"


def offer_of(move: OptionalMove) -> str:
    offer = f"{move.rule} can run at {move.at} on request"
    return f"{offer}, if {move.condition}" if move.condition else offer


def _chain_ends(trace: Trace) -> str:
    names = list(dict.fromkeys(op.name for op in trace.answers.chain_ends))
    if len(names) == 1:
        return f"a chain ends at {names[0]}, which is not modelled"
    if len(names) > MOST_OPS_NAMED:
        names[MOST_OPS_NAMED - 1 :] = [f"{len(names) - MOST_OPS_NAMED + 1} other ops"]
    return f"chains end at {show_series(names)}, which are not modelled"


def _remarks(trace: Trace) -> Iterator[str]:
    if copies := len(trace.answers.copies):
        yield f"{count(copies, 'collapse')} of the input will need a copy once bufferized"
    if trace.answers.chain_ends:
        yield _chain_ends(trace)
    if trace.defects:
        yield f"LLVM 22 has a known defect at {count(len({defect.at for defect in trace.defects}), 'op')} of the input"
    if not trace.complete:
        yield "a limit ended the work early"


def assumption_comment(assumption: str) -> str:
    """`//` is spelled out, since `// -----` splits a file even inside a comment."""
    return f"// This code rests on the assumption that {assumption.replace('//', ' floordiv ')}, which is not proved."
