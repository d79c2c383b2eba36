"""What an op reads, as expressions in JSON, so that the browser can follow an element without knowing any op.

Integers are strings, because JavaScript's numbers end at 2^53.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from rewrite_core.algebra.conditions import AllOf, AnyOf, Condition, Zero
from rewrite_core.algebra.index import Atom, Index, Symbol, terms_of
from rewrite_core.algebra.notation import show
from rewrite_core.ir.primitives import Read, Value


def index_map(op: Value, symbols: Sequence[Symbol], keys: Mapping[Value, int]) -> list[dict[str, Any]]:
    """The reads of an element whose index is `symbols`. The first one whose `when` holds is the one that happens."""
    found = op.read(tuple(symbol.value for symbol in symbols))
    if found is None:
        return []
    cases = [(True, found)] if isinstance(found, Read) else [(found.condition, found.then), (True, found.otherwise)]
    dims = {symbol: dim for dim, symbol in enumerate(symbols)}
    return [
        {
            "when": _condition(condition, dims),
            "from": keys[source.value],
            "at": [_sum(index, dims) for index in source.at],
            "text": [show(index, lambda symbol: f"{{{dims[symbol]}}}") for index in source.at],
        }
        for condition, source in cases
    ]


def _sum(index: Index, dims: Mapping[Symbol, int]) -> list[list[Any]]:
    """A list of terms, each a coefficient followed by its factors."""
    return [[str(times), *(_factor(atom, dims) for atom in atoms)] for atoms, times in terms_of(index).items()]


def _factor(atom: Atom, dims: Mapping[Symbol, int]) -> Any:
    return dims[atom] if isinstance(atom, Symbol) else [atom.kind, _sum(atom.left, dims), _sum(atom.right, dims)]


def _condition(condition: Condition, dims: Mapping[Symbol, int]) -> list[Any]:
    if isinstance(condition, bool):
        return ["all" if condition else "any"]
    if isinstance(condition, AllOf | AnyOf):
        return ["all" if isinstance(condition, AllOf) else "any", *(_condition(p, dims) for p in condition.parts)]
    return ["zero" if isinstance(condition, Zero) else "non-negative", _sum(condition.index, dims)]
