"""Puts a witness into words and plain data."""

from rewrite_core.algebra.conditions import VSCALE, all_of, at_least, conjuncts, inside
from rewrite_core.algebra.index import symbols_in
from rewrite_core.algebra.notation import show, show_condition, show_list, show_shape
from rewrite_core.check.elements import integers, is_static, is_unspecified, literal_of
from rewrite_core.check.graph import symbols_of
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.replay import Run, Witness
from rewrite_core.check.report import Argument, Counterexample, Observation
from rewrite_core.check.results import Match
from rewrite_core.check.side import Step
from rewrite_core.ir.graph import cone
from rewrite_core.ir.ops import Cast, Collapse, Insert, Number, Poison, Reshape, Value, Windowed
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
        before, after = (observe(witness, about, side) for side in (0, 1))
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


def observe(witness: Witness, match: Match, side: int) -> Observation:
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
