"""Puts a witness into words and plain data."""

from collections.abc import Iterable

from rewrite_core.algebra.conditions import VSCALE
from rewrite_core.algebra.geometry import as_integers
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.algebra.site import Site
from rewrite_core.check.concrete import POISON, Valuation, is_static, is_unspecified, literal_of
from rewrite_core.check.environment import Environment
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.records import Demand, Made, Match
from rewrite_core.check.replay import Witness
from rewrite_core.check.report import Argument, Counterexample, Observation
from rewrite_core.ir.control import Statement
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Number, Requirement, Value
from rewrite_core.ir.types import MEMORY


def shown_results(pairing: Pairing, witness: Witness) -> tuple[Value | None, Value | None]:
    """For a diagram, which draws values and not memory."""
    if witness.values:
        before, after = witness.values
    elif pairing.results:
        before = after = witness.run.value(pairing.results[0].before)
    else:
        return None, None
    if not is_static(before) or any(op.type == MEMORY for op in cone([before, after])):
        return None, None
    return before, after if witness.kind in ("element", "shape") else None


def counterexample(pairing: Pairing, witness: Witness) -> Counterexample:
    run, about, graph = witness.run, witness.about, pairing.graph
    numbers = {symbol.name: run.numbers[symbol] for symbol in sorted(graph.free, key=lambda symbol: symbol.order)}
    if not graph.uses_vscale and run.index(VSCALE) == 1:
        del numbers["vscale"]
    numbers |= {counter.name: run.index(counter.variable) for counter in about.place.counters}
    values = {name: number for name, number in numbers.items() if isinstance(number, int)}
    if isinstance(about, Match) and witness.kind != "poison":
        before, after = (observe(witness, about, side) for side in (0, 1))
        subject = "the result" if about.result is not None and len(pairing.results) == 1 else about.what
        element = f"element {show_list(witness.at)} of " if witness.at else ""
        verb = before.text if about.result is not None else f"ends as {_as_contents(before)}"
        other = after.text if about.result is not None else f"as {_as_contents(after)}"
        event = f"{element}{subject} {verb} before, but {other} after"
    else:
        before, after, event = _undefined(pairing, witness)
    where = ", ".join(f"{name} = {number}" for name, number in values.items())
    return Counterexample(
        "undefined" if witness.kind == "poison" else witness.kind,
        f"with {where}, {event}" if where else event,
        pairing.first.unit.name,
        [_argument(name, value, run.value(value)) for value, name in graph.inputs.items()],
        values,
        about.result if isinstance(about, Match) and witness.kind != "poison" else None,
        list(witness.at) if witness.kind == "element" else None,
        before,
        after,
    )


def _as_contents(seen: Observation) -> str:
    return seen.text.partition(" ")[2]


def _undefined(pairing: Pairing, witness: Witness) -> tuple[Observation, Observation, str]:
    about, run, unit = witness.about, witness.run, pairing.second.unit
    if isinstance(about, Demand):
        statement, site = about.statement, next(iter(about.statement.op.results), None)
        own = _why(run, about.environment, _requirements(statement))
        why = own or about.explain(lambda index: run.index(about.environment.index(index)))
    else:
        statement, why = _poisoner(pairing, run, about.site)
        site = next(iter(statement.op.results), about.site)
    line = unit.line(statement.op.start)
    op = f"{statement.op.name} {site.name}" if site else statement.op.name
    before = Observation("is defined")
    if shown := shown_results(pairing, witness)[0]:
        before = Observation(f"is defined, with shape {show_shape(shown.shape)}", shape=as_integers(shown.shape))
    after = Observation(f"{op} is undefined: {why}", site.name if site else None, line, defined=False)
    return before, after, f"the first program is defined, but {op} (after, line {line}) is not: {why}"


def _requirements(statement: Statement) -> Iterable[Requirement]:
    values = statement.results or ([statement.value] if statement.value else [])
    return (requirement for value in values for requirement in value.requirements())


def _why(run: Valuation, environment: Environment, requirements: Iterable[Requirement]) -> str | None:
    def number(index: Index) -> Index:
        return run.index(environment.index(index))

    failed = (own for own in requirements if run.holds(environment.condition(own.condition)) is False)
    return next((requirement.explain(number) for requirement in failed), None)


def _poisoner(pairing: Pairing, run: Valuation, result: Site | None) -> tuple[Statement, str]:
    """The first op whose own conditions fail, among those that the result depends on."""
    needed, suspects = {result}, list[Made]()
    for made in reversed(pairing.second.made):
        if not needed.isdisjoint(made.statement.op.results):
            needed.update(use.site for op in (made.statement.op, *made.statement.op.inner) for use in op.operands)
            suspects.append(made)
    for made in reversed(suspects):
        if why := _why(run, made.environment, _requirements(made.statement)):
            return made.statement, why
    return (suspects or pairing.second.made[::-1])[0].statement, "an operand is poison"


def _argument(name: str, declared: Value, bound: Value) -> Argument:
    argument = Argument(name, str(declared.type))
    if isinstance(bound, Number) and isinstance(bound.index, int):
        argument.value = bound.index
    elif bound.type.kind != "scalar" and bound.type.ranked:
        argument.shape = as_integers(bound.shape)
    if bound.addressing and bound.type.layout and isinstance(bound.addressing.offset, int):
        argument.strides, argument.offset = as_integers(bound.addressing.strides), bound.addressing.offset
    return argument


def observe(witness: Witness, match: Match, side: int) -> Observation:
    assert witness.values
    value = witness.values[side]
    seen = Observation(f"has shape {show_shape(value.shape)}", match.names[side], match.lines[side] or None)
    seen.shape = as_integers(value.shape)
    element = witness.run.element(value, witness.at) if witness.kind == "element" else None
    if not element:
        return seen
    seen.literal = literal_of(element)
    if seen.literal is not None:
        seen.text = f"is {seen.literal}"
    elif is_unspecified(element):
        seen.text = "is poison" if element is POISON else "is unspecified"
    else:
        seen.source, seen.index = element.value.name, as_integers(element.at)
        seen.text = f"reads {seen.source}{show_list(element.at) if element.at else ''}"
    return seen
