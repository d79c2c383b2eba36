"""Names for new values, which clash with none of the input's."""

from collections import Counter
from collections.abc import Iterable

from rewrite_core.algebra.site import Site
from rewrite_core.dialects import op_name
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.primitives import Empty, Expand, Slice, Value, Windowed
from rewrite_core.ir.scope import Binding, Scope
from rewrite_core.rewrite.bodies import inner_sites

_NOUNS = {"expand_shape": "expanded", "collapse_shape": "collapsed", "shape_cast": "reshaped", "subview": "view"}


class Names:
    def __init__(self, bindings: Iterable[Binding]) -> None:
        self._counts = Counter(binding.name for binding in bindings)
        self._suffixes: Counter[str] = Counter()

    def is_ambiguous(self, name: str) -> bool:
        return self._counts[name] > 1

    def fresh(self, label: str, position: int) -> Site:
        name = f"%{label}"
        while name in self._counts:
            self._suffixes[label] += 1
            name = f"%{label}_{self._suffixes[label]}"
        self._counts[name] = 1
        return Site(name, position)

    def inside(self, op: Value, scope: Scope) -> dict[Site, str]:
        """A new op's regions keep their names, but for those that mean something else in `scope`."""
        names: dict[Site, str] = {}
        taken: set[str] = set()
        for site in inner_sites(op):
            name, label = site.name, site.name[1:].partition("#")[0]
            while name in taken or "#" in name or scope.lookup(name):
                name = self.fresh(f"v{label}" if label[0].isdigit() else label, site.position).name
            names[site] = name
            taken.add(name)
        return names


def noun_for(op: Value) -> str:
    name = op_name(op).rpartition(".")[2]
    return _NOUNS.get(name) or ("slice" if isinstance(op, Slice) else name)


def role_of_index(op: Value, number: int) -> str:
    """What one of an op's indices is for."""
    if isinstance(op, Windowed) and op.type.kind in ("tensor", "memref"):
        return ("offset", "size", "stride")[number % 3]
    if isinstance(op, Composite) and op.op.name == "tensor.pad":
        return "low" if number < op.type.rank else "high"
    return "size" if isinstance(op, (Expand, Empty)) else "index"
