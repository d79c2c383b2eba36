"""Warns of tiles that run out of bounds, and of parallel writes that overlap.

A warning must be certain, so it is given only where the loops' bounds and the tile are functions of the iteration
alone, and nothing but loops lies between the op and the loops that it depends on.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, any_of, equal, indices_in, inside, less, map_indices
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, Symbol, as_symbol, evaluate, inline, substitute, symbols_in, terms_of
from rewrite_core.algebra.iterations import counter_of
from rewrite_core.algebra.notation import show_list
from rewrite_core.algebra.search import Model
from rewrite_core.dialects.tensor.slices import inserted
from rewrite_core.ir.control import Body, Branch, Function, Loop, Opaque, Statement
from rewrite_core.ir.primitives import Insert, Value, View, Write, address_of, buffer_of, origin
from rewrite_core.limits import check_time
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import Problem

MOST_WRITES = 8  # of one parallel loop that are compared with each other


class _Written(NamedTuple):
    statement: Statement
    target: Value
    shape: Shape
    place: Callable[[Shape], Shape]  # of an element, in the target
    inner: tuple[Symbol, ...]  # the variables of the loops between it and the parallel one


def loop_warnings(document: Document) -> list[Problem]:
    return [problem for chunk in document.chunks for problem in _in_body(chunk, ())]


def _variables(loop: Loop) -> tuple[Symbol, ...]:
    numbers = (argument.number for argument in loop.body.arguments[: len(loop.ranges)] if argument)
    return tuple(filter(None, map(as_symbol, numbers)))


def _in_body(body: Body, variables: tuple[Symbol, ...]) -> Iterator[Problem]:
    """`variables` are those of the loops in each of whose iterations the body surely runs."""
    for statement in body.statements:
        check_time()
        if variables:
            for owner, value in _tiles(statement):
                yield from _out_of_bounds(owner, value, variables)
        for action in statement.actions:
            if isinstance(action, Loop):
                yield from _in_body(action.body, variables + _variables(action))
                if action.parallel:
                    yield from _overlap(action, variables)
            for inner in _conditional_bodies(action):
                yield from _in_body(inner, ())


def _conditional_bodies(action: object) -> Sequence[Body]:
    match action:
        case Branch():
            return [body for body in (action.then, action.otherwise) if body]
        case Function():
            return action.blocks
        case Opaque():
            return [body for region in action.regions for body in region]
    return ()


def _tiles(statement: Statement) -> Iterator[tuple[Statement, Value]]:
    if statement.value:
        yield statement, statement.value
    elif statement.instance and statement.name == "scf.forall.in_parallel":
        for inner in (s for block in statement.instance.blocks() for s in block.statements):
            if inner.instance and inner.name == "tensor.parallel_insert_slice":
                yield inner, inserted(inner.instance, inner.instance.value("dest"))


def _bounds(variables: Sequence[Symbol]) -> list[Condition]:
    counters = [counter_of(variable) for variable in variables]
    facts = (fact for symbol in dict.fromkeys([*variables, *counters]) for fact in symbol.facts)
    return [map_indices(fact, inline) for fact in facts]


def _involved(conditions: Sequence[Condition], variables: Sequence[Symbol]) -> list[Symbol] | None:
    """The variables that the conditions depend on, outermost first; None if they depend on anything else."""
    by_counter = {counter_of(variable): variable for variable in variables}
    symbols = symbols_in(indices_in(conditions))
    for symbol in symbols:
        if symbol not in by_counter:
            return None
        symbols += [s for s in symbols_in(indices_in(_bounds([by_counter[symbol]]))) if s not in symbols]
    return [variable for counter, variable in by_counter.items() if counter in symbols]


def _never_runs(variables: Sequence[Symbol]) -> bool:
    return Facts(_bounds(variables)).contradictory


def _iteration(variables: Sequence[Symbol], model: Model) -> str:
    return ", ".join(f"{variable.name} = {evaluate(variable.inlined, model)}" for variable in variables)


def _in_iteration(model: Model, index: Index) -> Index:
    return substitute(inline(index), model.get)


def _out_of_bounds(statement: Statement, value: Value, variables: Sequence[Symbol]) -> Iterator[Problem]:
    if value.defined is True:
        return
    for requirement in value.requirements():
        if requirement.about != "bounds" or isinstance(requirement.condition, bool):
            continue
        claim = map_indices(requirement.condition, inline)
        if not (involved := _involved([claim], variables)):
            continue
        decision = decide(claim, Facts(_bounds(involved)), smallest=True)
        if decision.status == "refuted" and not _never_runs(variables):
            model = dict.fromkeys(map(counter_of, involved), 0) | decision.model
            cause = requirement.explain(functools.partial(_in_iteration, model))
            message = f"the first iteration that runs out of bounds is {_iteration(involved, model)}: {cause}"
            yield Problem("warning", statement.start, f"{statement.name}: {message}")
            return


def _writes(body: Body, loop: Loop, inner: tuple[Symbol, ...]) -> Iterator[_Written]:
    start = min((variable.site.position for variable in _variables(loop) if variable.site), default=0)
    for statement in body.statements:
        if body is loop.body and statement.name == "scf.forall.in_parallel":
            for owner, insert in _tiles(statement):
                assert isinstance(insert, Insert)
                yield _Written(owner, insert.dest, insert.sizes, _in_window(insert), inner)
        for action in statement.actions:
            if isinstance(action, Loop):
                yield from _writes(action.body, loop, inner + _variables(action))
            elif isinstance(action, Write) and not action.mask:
                root = origin(action.view, (0,) * len(action.view.shape)).value
                target = buffer_of(root) if isinstance(root, View) else root
                if target.site and target.site.position < start:  # an allocation in the loop has no site
                    yield _Written(statement, target, action.view.shape, _in_buffer(action.view, root), inner)


def _in_window(insert: Insert) -> Callable[[Shape], Shape]:
    return lambda at: tuple(part.at(index) for part, index in zip(insert.window, at, strict=True))


def _in_buffer(view: Value, root: Value) -> Callable[[Shape], Shape]:
    if isinstance(root, View):
        return lambda at: (address_of(view, at) or 0,)
    return lambda at: origin(view, at).at


def _overlap(loop: Loop, outer: tuple[Symbol, ...]) -> Iterator[Problem]:
    writes = list(itertools.islice(_writes(loop.body, loop, ()), MOST_WRITES))
    for first, second in itertools.combinations_with_replacement(writes, 2):
        pairs = [(first, second)] if first is second else [(first, second), (second, first)]
        for earlier, later in pairs if first.target is second.target else ():
            if found := _collision(earlier, later, _variables(loop), outer):
                yield Problem("warning", later.statement.start, f"{later.statement.name}: {found}")
                return


def _element(write: _Written) -> tuple[Shape, list[Condition], list[Symbol]]:
    """Where any one of its elements goes, the bounds of that element's position, and the symbols for it."""
    at = tuple(0 if size == 1 else Symbol("lane").value for size in write.shape)
    bounds = [inside(index, inline(size)) for index, size in zip(at, write.shape, strict=True)]
    return tuple(map(inline, write.place(at))), bounds, symbols_in(at)


def _collision(earlier: _Written, later: _Written, own: Sequence[Symbol], outer: Sequence[Symbol]) -> str | None:
    """Looks for two iterations and an element that both write. The later one gets the counters' own symbols."""
    (place, in_later, lanes), (other_place, in_earlier, other_lanes) = _element(later), _element(earlier)
    variables = [*outer, *own, *dict.fromkeys([*later.inner, *earlier.inner])]
    conditions = [*in_later, *in_earlier, *(equal(index, 0) for index in (*place, *other_place)), *_bounds(own)]
    without_lanes = dict.fromkeys([*lanes, *other_lanes], 0)
    involved = _involved([map_indices(c, lambda i: substitute(i, without_lanes.get)) for c in conditions], variables)
    if involved is None or len(place) != len(other_place) or _never_runs(variables):
        return None
    if any(
        inner not in involved and _involved(_bounds([inner]), variables) is None for inner in variables[len(outer) :]
    ):
        return None  # it may never run
    twins = {counter_of(variable): Symbol(variable.name) for variable in (*own, *earlier.inner)}

    def twin(index: Index) -> Index:
        return substitute(index, lambda symbol: twins[symbol].value if symbol in twins else None)

    counters = [counter_of(variable).value for variable in own]
    shared = [variable for variable in outer if variable in involved]
    given = [*_bounds([*shared, *own, *later.inner]), *in_later]
    given += (map_indices(condition, twin) for condition in (*_bounds([*own, *earlier.inner]), *in_earlier))
    given += (equal(ours, twin(theirs)) for ours, theirs in zip(place, other_place, strict=True))
    if earlier is later and _tells_apart(place, counters, Facts([*_bounds(variables), *in_later])):
        return None
    runs_before = any_of(
        all_of([*(equal(twin(c), c) for c in counters[:number]), less(twin(counter), counter)])
        for number, counter in enumerate(counters)
    )
    decision = decide(False, Facts([*given, runs_before]), smallest=True)
    if decision.status != "refuted":
        return None
    model = dict.fromkeys([*map(counter_of, variables), *twins.values(), *lanes], 0) | decision.model
    other = model | {counter: model[symbol] for counter, symbol in twins.items()}
    element = f"{later.target.name}{show_list(evaluate(index, model) for index in place)}"
    first, before = _iteration([*shared, *own], model), _iteration(own, other)
    return f"parallel writes overlap; the first iteration at fault is {first}: it writes {element}, as {before} does"


def _tells_apart(place: Shape, counters: Sequence[Index], facts: Facts) -> bool:
    """The usual tiling, without a solver: each counter has a dim in which it steps past all that the rest can add."""

    def steps_past(index: Index, counter: Index) -> bool:
        (monomial,) = terms_of(counter)
        step = terms_of(index).get(monomial, 0)
        low, high = facts.interval(index - counter * step)
        return high - low < abs(step)

    has_one_trip = (low == high for low, high in map(facts.interval, counters))
    return all(
        once or any(steps_past(index, counter) for index in place)
        for counter, once in zip(counters, has_one_trip, strict=True)
    )
