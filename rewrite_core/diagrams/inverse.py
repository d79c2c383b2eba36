"""Runs a static primitive forwards: from an element of its operand to the element of its result that reads it."""

from collections.abc import Iterator, Sequence

from rewrite_core.algebra.conditions import Condition, all_of, equal, inside, negation
from rewrite_core.algebra.geometry import Shape, dot
from rewrite_core.algebra.index import Index, Symbol, as_symbol, floordiv, substitute, symbols_in, terms_of
from rewrite_core.diagrams.flatten import Computed
from rewrite_core.diagrams.scene import numbers
from rewrite_core.ir.primitives import Choice, Collapse, Expand, Insert, Read, Reshape, ShapeCast, Value, position

Copies = dict[Symbol, range]


def cases_of(op: Value, at: Shape) -> list[tuple[Condition, Read]]:
    """What element `at` is a copy of, and when."""
    found = op.read(at)
    if isinstance(found, Choice):
        return [(found.condition, found.then), (negation(found.condition), found.otherwise)]
    return [(True, found)] if found else []


def forwards(op: Value, operand: Value, at: Shape, copies: Copies) -> Iterator[tuple[Condition, Shape]]:
    """When element `at` of `operand` reaches `op`, and where.

    Where it reaches many elements, their index has new symbols, which are added to `copies` with their ranges.
    """
    if 0 in op.shape:
        return
    if isinstance(op, Computed):
        yield True, at[: len(op.shape)]
    elif isinstance(op, Reshape):  # its divisions cannot be solved, but its mirror image is a reshape too
        yield from ((True, read.at) for _, read in cases_of(_mirror(op), at))
    elif cases := cases_of(op, position(len(op.shape))):
        for number, (_, read) in enumerate(cases):
            if read.value is operand:
                is_written = isinstance(op, Insert) and number == 0
                there = _in_window(op, at) if is_written else _solve(read.at, at, op, copies)
                for condition, actual in cases_of(op, there):
                    if actual.value is operand:
                        yield all_of((condition, _is_inside(there, op, copies), *map(equal, actual.at, at))), there
    elif op.addressing and operand.addressing:  # a view that sets its own addresses
        address = _address(operand, at)
        there = _solve([_address(op, position(len(op.shape)))], [address], op, copies)
        yield all_of((_is_inside(there, op, copies), equal(_address(op, there), address))), there


def _address(value: Value, at: Shape) -> Index:
    assert value.addressing
    return value.addressing.offset + dot(at, value.addressing.strides)


def _is_inside(at: Shape, op: Value, copies: Copies) -> Condition:
    """A copy that ranges over the whole dim is left unmentioned, so that its values need not be tried."""
    bounds = []
    for index, size in zip(at, numbers(op.shape), strict=True):
        symbol = as_symbol(index)
        if not symbol or copies.get(symbol) != range(size):
            bounds.append(inside(index, size))
    return all_of(bounds)


def _mirror(op: Reshape) -> Value:
    if isinstance(op, Expand) and op.groups:
        return Collapse(op.source.type, op, op.groups)
    if isinstance(op, Collapse) and op.groups:
        return Expand(op.source.type, op, op.groups, op.source.shape)
    return ShapeCast(op.source.type, op)


def _in_window(op: Value, at: Shape) -> Shape:
    assert isinstance(op, Insert)
    places = dict(zip(op.kept, at, strict=True))
    return tuple(part.at(places.get(dim, 0)) for dim, part in enumerate(op.window))


def _solve(formulas: Sequence[Index], wanted: Sequence[Index], op: Value, copies: Copies) -> Shape:
    """The only position in `op` at which the formulas can have the wanted values. Whether they do is left to check."""
    sizes = dict(zip(symbols_in(position(len(op.shape))), numbers(op.shape), strict=True))
    solved: dict[Symbol, Index] = {symbol: 0 for symbol, size in sizes.items() if size == 1}

    def copy_of(symbol: Symbol) -> Index:
        copy = Symbol("copy")
        copies[copy] = range(sizes[symbol])
        return copy.value

    for formula, rest in zip(formulas, wanted, strict=True):
        while open_ := [symbol for symbol in symbols_in([formula]) if symbol not in solved]:
            current = substitute(formula, solved.get)
            weights = {symbol: terms_of(current).get((symbol,), 0) for symbol in open_}
            others = current - sum((symbol.value * weight for symbol, weight in weights.items()), start=0)
            largest = max(open_, key=lambda symbol: abs(weights[symbol]))
            reaches = [weights[symbol] * (sizes[symbol] - 1) for symbol in open_ if symbol is not largest]
            is_linear = set(symbols_in([others])).isdisjoint(open_)
            if not is_linear or abs(weights[largest]) <= sum(map(abs, reaches)):  # several positions may give one value
                smallest = min(open_, key=sizes.__getitem__)
                solved[smallest] = copy_of(smallest)
                continue
            sign = 1 if weights[largest] > 0 else -1
            lowest = sum(min(reach * sign, 0) for reach in reaches)
            solved[largest] = floordiv((rest - others) * sign - lowest, abs(weights[largest]))
    return tuple(solved[symbol] if symbol in solved else copy_of(symbol) for symbol in sizes)
