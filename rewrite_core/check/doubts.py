"""Says why a claim that was not proved is no counterexample either, and points at the op that differs."""

from collections.abc import Hashable, Iterator

from rewrite_core.algebra.conditions import mentioned
from rewrite_core.algebra.geometry import as_integers
from rewrite_core.algebra.index import Symbol, symbols_in
from rewrite_core.algebra.site import UNNAMED
from rewrite_core.check.concrete import Valuation, is_static, is_unspecified, literal_of
from rewrite_core.check.graph import symbols_of
from rewrite_core.check.loops import Fold
from rewrite_core.check.nodes import Store
from rewrite_core.check.overlap import OVERLAP, describe_overlap
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.records import Demand, Match, Problem, Unmet, Unmodelled
from rewrite_core.check.replay import Witness
from rewrite_core.check.wording import observe
from rewrite_core.ir.primitives import Read, Value
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS
from rewrite_core.ir.types import MEMORY

MOST_SYMBOLS = 8


def doubt(pairing: Pairing, problem: Problem, obstacle: Unmodelled | None) -> str:
    problem = _root_cause(pairing, problem)
    if isinstance(problem, str):
        return problem
    about, (obligation, decision) = problem
    if isinstance(about, Demand):
        claim = f"{pairing.second.describe(about.statement)} is defined"
    elif about.before.type == MEMORY:
        claim = f"{about.what} is the same on both sides"
    elif obligation.subject == "defined":
        claim = f"{about.what} is poison only where it was before"
    else:
        claim = f"{about.what} has the same {'shape' if obligation.subject == 'shape' else 'elements'} on both sides"
    if decision.status == "unknown":
        return f"z3 did not decide within its limit whether {claim}"
    suspicion = f" ({text})" if (text := _suspicion(pairing, problem)) else ""
    return f"it is not proved that {claim}{suspicion}: {_cause(pairing, problem, obstacle)}"


def _root_cause(pairing: Pairing, problem: Problem) -> Problem:
    """A value differs because an op before it has no counterpart, and that because its operand differs, and so on."""
    excuses, seen = pairing.second.excuses, set()
    while isinstance(problem, Unmet):
        keys = (key for leaf in _leaves(pairing, problem) for key in _owners(pairing.graph.keys[leaf]))
        key = next((key for key in keys if key in excuses and key not in seen), None)
        if key is None:
            break
        seen.add(key)
        problem = excuses[key]
    return problem


def _owners(key: Hashable) -> list[Hashable]:
    """A leaf's key starts with that of the op or the loop that gives it."""
    return [key[:2], key[0]] if isinstance(key, tuple) else [key]


def _leaves(pairing: Pairing, failure: Unmet) -> Iterator[Value]:
    """The leaves at which the proof ended, other than inputs."""
    graph, obligation = pairing.graph, failure.refusal.obligation
    symbols = set(mentioned([obligation.claim]))
    ends = [end.value for end in obligation.ends or ()][::-1]
    named = [leaf for leaf in graph.keys if symbols and not symbols.isdisjoint(_own_symbols(leaf))]
    for leaf in (*ends, *named):
        if graph.is_unmodelled(leaf):
            yield leaf


def _own_symbols(leaf: Value) -> list[Symbol]:
    is_integer = leaf.type.kind == "scalar" and leaf.type.integer_bits
    return [*symbols_of(leaf), *mentioned([leaf.defined]), *(symbols_in([leaf.number]) if is_integer else ())]


def _suspicion(pairing: Pairing, failure: Unmet) -> str:
    """Where the proof broke down. The programs may never get there."""
    about, (obligation, decision) = failure
    model, own = decision.model, {*symbols_in(obligation.at), *POSITION_SYMBOLS}
    symbols = [symbol for symbol in mentioned([obligation.claim]) if symbol in model and symbol not in own]
    symbols = [symbol for symbol in symbols if UNNAMED not in symbol.name]
    where = ", ".join(f"{symbol.name} = {model[symbol]}" for symbol in symbols[:MOST_SYMBOLS])
    if isinstance(about, Match) and obligation.subject == "element" and about.before.type != MEMORY:
        run = Valuation(pairing.graph, dict.fromkeys(symbols_in(obligation.at), 0) | pairing.graph.free | model)
        at = as_integers(tuple(map(run.index, obligation.at)))
        values = run.value(about.before), run.value(about.after)
        if at is not None and is_static(*values) and len(at) == len(values[0].shape) == len(values[1].shape):
            elements = [run.element(value, tuple(at)) for value in values]
            if elements[0] != elements[1] and all(map(_can_be_named, elements)):
                witness = Witness("element", run, about, values, tuple(at))
                before, after = (observe(witness, about, side).text for side in (0, 1))
                difference = f"{f'element {at}' if at else 'it'} {before} before, and {after} after"
                return f"at {where}, {difference}" if where else difference
    return f"it may fail at {where}" if where else ""


def _can_be_named(element: Read | None) -> bool:
    if not element or element.value.operands:
        return False
    return element.value.name != UNNAMED or is_unspecified(element) or literal_of(element) is not None


def _cause(pairing: Pairing, failure: Unmet, obstacle: Unmodelled | None) -> str:
    about, obligation, describe = failure.about, failure.refusal.obligation, pairing.second.describe
    if leaf := next(_leaves(pairing, failure), None):
        makers = (pairing.first.makers.get(key) for key in _owners(pairing.graph.keys[leaf]))
        if maker := next(filter(None, makers), None):
            op = describe(maker.statement, "before")
            if isinstance(maker, Unmodelled) and maker.text.startswith(OVERLAP):
                return describe_overlap(op)
            what = "what memory holds after" if leaf.type == MEMORY else "a value of"
            return f"that depends on {what} {op}" + ("" if isinstance(maker, Fold) else ", which is not modelled")
    if store := next((end.value for end in obligation.ends or () if _is_another_buffer(end)), None):
        sides = (pairing.first, "before"), (pairing.second, "after")
        writers = (describe(made.statement, side) for walk, side in sides if (made := walk.owners().get(store)))
        return f"{next(writers, 'an op')} writes to a buffer that may alias the one that is read"
    if ops := _differing_ops(pairing, failure):
        return ops
    if long := next((symbol for symbol in mentioned([obligation.claim]) if symbol in pairing.graph.definitions), None):
        return f"the definition of {'an index' if long.name == UNNAMED else long.name} is too long to reason with"
    if obstacle:
        return (
            f"{describe(obstacle.statement, 'before')} is not modelled, and may rule out the inputs on which that fails"
        )
    if isinstance(about, Match) and about.result is None:
        return "the difference may not show in what the program gives"
    if opener := next((frame.opener for frame in about.place.frame.chain() if frame.opener), None):
        return f"it is not known when the region of {opener} runs"
    return "no inputs were found on which the first program is surely defined and that fails"


def _is_another_buffer(element: Read) -> bool:
    return isinstance(element.value, Store) and bool(element.at) and element.at[0] != element.value.buffer


def _differing_ops(pairing: Pairing, failure: Unmet) -> str | None:
    """The ops at which the two sides stopped being copies of anything, if they are not the same one."""
    ends = failure.refusal.obligation.ends
    if not ends or ends[0].value is ends[1].value or failure.refusal.obligation.subject == "defined":
        return None
    found = []
    for end, walk, side in zip(ends, (pairing.first, pairing.second), ("before", "after"), strict=True):
        if end.value.operands and (made := walk.owners().get(end.value)):
            found.append(pairing.second.describe(made.statement, side))
    if len(found) == 1:
        return f"{found[0]} has no counterpart"
    return f"{found[0]} and {found[1]} differ" if found else None
