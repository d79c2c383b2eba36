"""What an op reads, as expressions in JSON, so that the browser can follow an element without knowing any op.

Integers are strings, because JavaScript's numbers end at 2^53.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rewrite_core.algebra.conditions import AllOf, AnyOf, Condition, Zero, all_of
from rewrite_core.algebra.index import Atom, Index, Symbol, terms_of
from rewrite_core.algebra.notation import show
from rewrite_core.diagrams.flatten import Computed
from rewrite_core.diagrams.inverse import cases_of
from rewrite_core.ir.primitives import Read, Value

MOST_CASES = 32


def index_map(op: Value, symbols: Sequence[Symbol], keys: Mapping[Value, int]) -> list[dict[str, Any]]:
    """Which element of a value in `keys` is behind the one whose index is `symbols`: the first whose `when` holds.

    Unless it is `copied`, the element is only computed from that one.
    """
    dims = {symbol: dim for dim, symbol in enumerate(symbols)}
    cases = _reads(Read(op, tuple(symbol.value for symbol in symbols)), True, True, keys)
    return [
        {
            "when": _condition(condition, dims),
            "from": keys[source.value],
            "copied": copied,
            "at": [_sum(index, dims) for index in source.at],
            "text": [show(index, lambda symbol: f"{{{dims[symbol]}}}") for index in source.at],
        }
        for source, condition, copied in itertools.islice(cases, MOST_CASES)
    ]


def _reads(
    element: Read, reached: Condition, copied: bool, keys: Mapping[Value, int]
) -> Iterator[tuple[Read, Condition, bool]]:
    value, at = element
    cases = cases_of(value, at)
    if isinstance(value, Computed):
        cases = [(True, Read(argument, at)) for argument in value.arguments if argument.shape == value.shape]
        copied = False
    for condition, read in cases:
        if (both := all_of((reached, condition))) is False:
            continue
        if read.value in keys:
            yield read, both, copied
        else:
            yield from _reads(read, both, copied, keys)


def _sum(index: Index, dims: Mapping[Symbol, int]) -> list[list[Any]]:
    """A list of terms, each a coefficient followed by its factors."""
    return [[str(times), *(_factor(atom, dims) for atom in atoms)] for atoms, times in terms_of(index).items()]


def _factor(atom: Atom, dims: Mapping[Symbol, int]) -> Any:
    return dims[atom] if isinstance(atom, Symbol) else [atom.kind, _sum(atom.left, dims), _sum(atom.right, dims)]


def _condition(condition: Condition, dims: Mapping[Symbol, int]) -> list[Any]:
    if isinstance(condition, bool):
        return ["all" if condition else "any"]
    if isinstance(condition, (AllOf, AnyOf)):
        return ["all" if isinstance(condition, AllOf) else "any", *(_condition(p, dims) for p in condition.parts)]
    return ["zero" if isinstance(condition, Zero) else "non-negative", _sum(condition.index, dims)]
