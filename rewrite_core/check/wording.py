"""Puts a witness, or a proof that failed, into words and plain data."""

from rewrite_core.check.elements import integers, is_static, is_unspecified, literal_of
from rewrite_core.check.graph import symbols_of
from rewrite_core.check.ledger import mentioned
from rewrite_core.check.obligations import Failure
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.replay import Run, Witness
from rewrite_core.check.report import Argument, Counterexample, Observation
from rewrite_core.check.results import Match
from rewrite_core.check.side import Step
from rewrite_core.check.skeleton import Opaque
from rewrite_core.ir.conditions import VSCALE, all_of, at_least, conjuncts, inside
from rewrite_core.ir.graph import cone
from rewrite_core.ir.index import symbols_in
from rewrite_core.ir.notation import show, show_condition, show_list, show_shape
from rewrite_core.ir.ops import Cast, Collapse, Insert, Number, Poison, Reshape, Unknown, Value, Windowed
from rewrite_core.ir.site import Site
from rewrite_core.proof.meaning import origin


def shown_results(pairing: Pairing, witness: Witness) -> tuple[Value | None, Value | None]:
    about, values = witness.about, witness.run.values
    if isinstance(about, Match):
        return values[about.before], values[about.after]
    results = [match for match in pairing.matches if not match.user]
    match = next((m for m in results if about.value in cone([m.after])), next(iter(results), None))
    return values[match.before] if match and is_static(values[match.before]) else None, None


def counterexample(pairing: Pairing, witness: Witness) -> Counterexample:
    run, about, graph = witness.run, witness.about, pairing.graph
    numbers = {symbol.name: run.numbers[symbol] for symbol in sorted(graph.free, key=lambda symbol: symbol.order)}
    if (
        not any(set(symbols_in([VSCALE])) & {*symbols_of(op), *symbols_in(op.indices)} for op in graph.values)
        and numbers["vscale"] == 1
    ):
        del numbers["vscale"]
    numbers |= {name: run.index(loop.index) for name, loop in witness.loops}
    values = {name: number for name, number in numbers.items() if isinstance(number, int)}
    if isinstance(about, Step):
        line = pairing.after.unit.line(about.site.position)
        why = _why_undefined(about, run)
        before = Observation("is defined")
        after = Observation(f"{about.name} {about.site.name} is undefined: {why}", about.site.name, line, defined=False)
        if shown := shown_results(pairing, witness)[0]:
            before = Observation(f"is defined, with shape {show_shape(shown.shape)}", shape=integers(shown.shape))
        event = f"the first program is defined, but {about.name} {about.site.name} (after, line {line}) is not: {why}"
    else:
        before, after = (_observe(witness, about, side) for side in (0, 1))
        subject = "the result" if sum(not match.user for match in pairing.matches) == 1 else f"result {about.result}"
        element = f"element {show_list(witness.at)} of " * bool(witness.at)
        event = f"{element}{subject} {before.text} before, but {after.text} after"
    where = ", ".join(f"{name} = {number}" for name, number in values.items())
    return Counterexample(
        "undefined" if witness.kind == "outside" else witness.kind,
        f"with {where}, {event}" if where else event,
        pairing.before.unit.name,
        [_argument(name, value, run.values[value]) for value, name in graph.inputs.items()],
        values,
        about.result if isinstance(about, Match) else None,
        list(witness.at) if witness.kind == "element" else None,
        before,
        after,
    )


def _argument(name: str, declared: Value, bound: Value) -> Argument:
    argument = Argument(name, str(declared.type))
    if isinstance(bound, Number) and isinstance(bound.index, int):
        argument.value = bound.index
    elif bound.type.kind != "scalar" and bound.type.ranked:
        argument.shape = integers(bound.shape)
    if bound.addressing and bound.type.layout and isinstance(bound.addressing.offset, int):
        argument.strides, argument.offset = integers(bound.addressing.strides), bound.addressing.offset
    return argument


def _observe(witness: Witness, match: Match, side: int) -> Observation:
    value = witness.run.values[(match.before, match.after)[side]]
    seen = Observation(f"has shape {show_shape(value.shape)}", match.names[side], match.lines[side])
    seen.shape = integers(value.shape)
    if witness.kind == "shape":
        return seen
    element = origin(value, witness.at)
    seen.literal = literal_of(element)
    if seen.literal is not None or is_unspecified(element):
        seen.text = f"is {seen.literal or ('poison' if isinstance(element.value, Poison) else 'unspecified')}"
    else:
        seen.source, seen.index = element.value.name, integers(element.at)
        seen.text = f"reads {seen.source}{show_list(element.at) * bool(element.at)}"
    return seen


def _why_undefined(step: Step, run: Run) -> str:
    op = step.value and run.values[step.value]
    if isinstance(op, Windowed):
        return _why_out_of_bounds(op)
    if isinstance(op, Collapse) and op.groups and op.source.addressing:
        return f"{show_shape(op.source.shape)} with strides {show_list(op.source.addressing.strides)} is not contiguous"
    if isinstance(op, Reshape):
        return f"{show_shape(op.source.shape)} cannot be reshaped to {show_shape(op.indices or op.shape)} as {op.type}"
    if isinstance(op, Cast):
        memory = (
            op.addressing and f", strides {show_list(op.addressing.strides)} and offset {show(op.addressing.offset)}"
        )
        return f"its operand has shape {show_shape(op.source.shape)}{memory or ''}, so it is no {op.type}"
    if op:
        return f"its shape would be {show_shape(op.shape)}"
    failed = next(part for part in conjuncts(step.condition) if run.holds(part) is False)
    return "it never is" if failed is False else f"it needs {show_condition(failed)}"


def _why_out_of_bounds(op: Windowed) -> str:
    parts = list(enumerate(zip(op.window, op.shape if isinstance(op, Insert) else op.source.shape, strict=True)))
    for dim, (part, extent) in parts:
        if at_least(part.size, 0) is False:
            return f"dim {dim} has the negative size {show(part.size)}"
        if part.size != 0 and all_of((inside(part.offset, extent), inside(part.last, extent))) is False:
            taken = f"index {show(part.offset)}" if part.size == 1 else f"{show(part.offset)} to {show(part.last)}"
            return f"it takes {taken} of dim {dim}, which has size {show(extent)}"
    if isinstance(op, Insert) and (sizes := tuple(op.sizes[dim] for dim in op.kept)) != op.source.shape:
        return f"it writes {show_shape(op.source.shape)} into a slice of {show_shape(sizes)}"
    dim, (part, extent) = next(entry for entry in parts if inside(entry[1][0].offset, entry[1][1]) is False)
    return f"this empty slice starts at {show(part.offset)} in dim {dim}, which has size {show(extent)}"


def doubt(pairing: Pairing, failure: Failure, obstacle: Opaque | None) -> str:
    """Why a claim that was not proved is no counterexample either."""
    about, proof, describe = failure.about, failure.proof, pairing.skeleton.describe
    if isinstance(about, Step):
        claim = (
            f"{about.name} {about.site.name} (after, line {pairing.after.unit.line(about.site.position)}) is defined"
        )
    else:
        what = f"the operand {about.names[0]} of {describe(about.user)}" if about.user else f"result {about.result}"
        claim = f"{what} has the same {'shape' if failure.obligation.subject == 'shape' else 'elements'} on both sides"
    if proof.status == "unknown":
        return f"z3 did not decide within its limit whether {claim}"
    symbols = [symbol for symbol in mentioned([failure.obligation.claim]) if symbol in proof.model]
    where = ", ".join(f"{symbol.name} = {proof.model[symbol]}" for symbol in symbols[:8])
    suspicion = f" (it may fail at {where})" * bool(where)
    return f"it is not proved that {claim}{suspicion}: {_cause(pairing, failure, obstacle)}"


def _cause(pairing: Pairing, failure: Failure, obstacle: Opaque | None) -> str:
    about, graph, skeleton = failure.about, pairing.graph, pairing.skeleton
    if isinstance(about, Match) and about.user:
        return f"{about.user.name} is not modelled, so the difference may not show"
    values = [about.before, about.after] if isinstance(about, Match) else [about.value] * bool(about.value)
    symbols = mentioned([failure.obligation.claim])
    leaves = [op.site for op in cone(filter(None, values)) if isinstance(op, Unknown) and op not in graph.inputs]
    for site in filter(None, [*(symbol.site for symbol in symbols if symbol not in graph.free), *leaves]):
        return _origin_of(pairing, site)
    if long := next((symbol for symbol in symbols if symbol in graph.definitions), None):
        return f"the definition of {long.name} is too long to reason with"
    if obstacle:
        return f"{skeleton.describe(obstacle)} is not modelled, and may rule out the inputs on which that fails"
    if region := next((block.opener for block in about.place.block.chain() if block.parent and not block.loops), None):
        return f"it is not known when the region of {region} runs"
    return "no inputs were found on which the first program is surely defined and that fails"


def _origin_of(pairing: Pairing, site: Site) -> str:
    items = pairing.skeleton.items
    for side in (pairing.before, pairing.after):
        for slot, item in enumerate(side.skeleton.items):
            if any(site in binding.sites.values() for binding in item.token.binds):
                op = items[min(slot + item.token.defines_results, len(items) - 1)].op
                if slot < len(side.unit.header):
                    return f"that depends on what {site.name} holds after ops that may write to it"
                return f"that depends on {site.name}, from {pairing.skeleton.describe(op)}, which is not modelled"
    return f"that depends on {site.name}, which is not defined or may have been written to"
