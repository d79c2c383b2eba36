"""Whether a condition can hold in every iteration of the loops that it depends on."""

from collections.abc import Iterable
from dataclasses import dataclass

from rewrite_core.algebra.conditions import Condition, all_of, implies, indices_in, map_indices, negation
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts, symbols_behind
from rewrite_core.algebra.index import Index, Symbol, evaluate, inline, substitute, symbols_in
from rewrite_core.algebra.search import Model

MOST_ITERATIONS_TRIED = 12


@dataclass(frozen=True)
class Objection:
    """Whatever the program's inputs are, the condition fails in one of `iterations`; if there are none, it always does.

    Each iteration gives the values of the loop variables. `reached` is false where a loop may end before it.
    """

    iterations: list[Model]
    reached: bool = True


def objection_to(condition: Condition) -> Objection | None:
    """Alternates between inputs that satisfy the iterations seen so far, and an iteration that those inputs fail."""
    loops = loops_behind(indices_in([condition]))
    if not loops:
        return Objection([]) if decide(negation(condition), Facts()).status == "proved" else None
    counters = [counter_of(loop) for loop in loops]
    condition = map_indices(condition, inline)
    runs = map_indices(all_of(fact for loop in loops for fact in loop.facts), inline)
    others = [symbol for symbol in symbols_in(indices_in([condition, runs])) if symbol not in counters]
    start = min(loop.site.position for loop in loops if loop.site)
    inputs = [symbol for symbol in others if symbol.site and symbol.site.position < start]
    # A value that the loops compute or load may be another in each iteration.
    varying = [symbol for symbol in others if symbol not in inputs]
    depends_on_loops_only = all(symbol in counters for symbol in symbols_in(indices_in([condition])))
    claim = implies(runs, condition)

    iterations: list[Model] = []
    # Inputs for which the loops never run do not count.
    demands = [_with(runs, {symbol: Symbol(symbol.name).value for symbol in (*counters, *varying)})]
    chosen: dict[Symbol, Index] = {}
    for _ in range(MOST_ITERATIONS_TRIED):
        failure = decide(_with(claim, chosen), Facts(), smallest=True)
        if failure.status != "refuted":
            return None
        model = dict.fromkeys([*counters, *others], 0) | failure.model
        model |= {symbol: evaluate(number, {}) for symbol, number in chosen.items()}
        iterations.append({loop: evaluate(loop.inlined, model) for loop in loops})
        numbers: dict[Symbol, Index] = {counter: model[counter] for counter in counters}
        demands.append(_with(claim, numbers | {symbol: Symbol(symbol.name).value for symbol in varying}))
        escape = decide(negation(all_of(demands)), Facts())
        if escape.status == "proved":
            suffices = decide(negation(all_of((demands[0], demands[-1]))), Facts()).status == "proved"
            return Objection(iterations[-1:] if suffices else iterations)
        if depends_on_loops_only:
            return Objection(iterations, reached=False)
        if escape.status == "unknown" or (varying and not inputs):
            return None
        chosen = {symbol: escape.model.get(symbol, 0) for symbol in inputs}
    return None


def _with(condition: Condition, values: dict[Symbol, Index]) -> Condition:
    return map_indices(condition, lambda index: substitute(index, values.get))


def loops_behind(indices: Iterable[Index]) -> list[Symbol]:
    """The loop variables that the indices depend on, and those that their bounds depend on, outermost first."""

    def parts(symbol: Symbol) -> list[Index]:
        return [symbol.definition or 0, *indices_in(symbol.facts if symbol.counts_loop else ())]

    loops = (symbol for symbol in symbols_behind(indices, parts) if symbol.counts_loop and symbol.site)
    return sorted(loops, key=lambda symbol: symbol.order)


def counter_of(loop: Symbol) -> Symbol:
    """The unknown that tells a loop's iterations apart: its variable, or the `n` of `lower + step * n`."""
    if loop.inlined is loop.value:
        return loop
    return next((symbol for symbol in symbols_in([loop.definition or 0]) if symbol.site is None), loop)
