"""A scene as JSON data and back, so that it can be drawn again without the program that it came from.

Unpacking builds only the classes that a scene is made of, through their constructors.
"""

import dataclasses
import functools
from typing import Any

from rewrite_core.algebra.conditions import VSCALE, AllOf, AnyOf, NonNegative, Zero
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Compound, Poly, Symbol, symbols_in
from rewrite_core.algebra.outlook import Outlook
from rewrite_core.algebra.site import Site
from rewrite_core.diagrams.flatten import Computed, DrawnValue
from rewrite_core.diagrams.scene import Scene
from rewrite_core.ir import primitives
from rewrite_core.ir.primitives import Addressing, Value
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS
from rewrite_core.ir.types import Layout, Type
from rewrite_core.limits import LimitError
from rewrite_core.rewrite.group_slice import GroupRuns, GroupSlice, Need

MOST_SYMBOLS, MOST_PRIMITIVES = 100, 400
_PRIMITIVES = [kind for kind in vars(primitives).values() if isinstance(kind, type) and issubclass(kind, Value)]
_RECORDS = [AllOf, AnyOf, NonNegative, Zero, Range, Addressing, Layout, Outlook, Need, GroupRuns, GroupSlice]
_CLASSES: dict[str, Any] = {kind.__name__: kind for kind in (*_PRIMITIVES, *_RECORDS, Computed, DrawnValue, Type)}
_SHARED_SYMBOLS = {symbol.name: symbol for symbol in (*symbols_in([VSCALE]), *POSITION_SYMBOLS)}
_PLAIN = (int, str, bool, type(None))


@functools.cache
def _fields(kind: type) -> tuple[str, ...]:
    if dataclasses.is_dataclass(kind):
        return tuple(field.name for field in dataclasses.fields(kind) if field.init and not field.kw_only)
    return kind._fields  # type: ignore[attr-defined, no-any-return]


def pack(scene: Scene) -> dict[str, Any]:
    """Raises `LimitError` for a scene that is too large to be worth it."""
    packer, values = _Packer(), scene.primitives
    if len(values) > MOST_PRIMITIVES:
        raise LimitError("the scene has too many ops")
    packer.pack([*values, *scene.shown])  # operands first, so that no later call goes deep
    parts = packer.pack([scene.before, scene.after, scene.moves_elements, scene.groups, scene.counterexample])
    conditions = packer.pack(scene.facts.conditions_with(True)[0] if packer.is_dynamic else [])
    details = []
    for symbol in packer.symbols:  # which grows meanwhile
        details.append(packer.pack([symbol.definition, symbol.inlined, symbol.facts]))  # noqa: PERF401
    ages = {symbol: age for age, symbol in enumerate(sorted(packer.symbols, key=lambda symbol: symbol.order))}
    symbols = [[ages[s], s.name, s.site is not None, s.dim, s.counts_loop] for s in packer.symbols]
    return {"symbols": symbols, "details": details, "table": packer.table, "parts": parts, "conditions": conditions}


class _Packer:
    """Anything but a plain value is a list that starts with a tag. What may be shared stands once, in `table`."""

    def __init__(self) -> None:
        self.table: list[Any] = []
        self.symbols: list[Symbol] = []
        self.is_dynamic = False
        self._references: dict[int, list[Any]] = {}

    def pack(self, part: Any) -> Any:
        kind = type(part)
        if kind in _PLAIN:
            return part
        if kind in (tuple, list):
            return [kind.__name__, *[entry if type(entry) is int else self.pack(entry) for entry in part]]
        if kind is dict:
            return ["dict", *map(self.pack, part.items())]
        if kind is Poly:
            return ["poly", self.pack(part.terms)]
        if kind is Compound:
            return ["compound", part.kind, self.pack(part.left), self.pack(part.right)]
        if not isinstance(part, (Symbol, Value, DrawnValue, Type)):
            return self._record(part)
        if id(part) not in self._references:
            self._references[id(part)] = self._symbol(part) if isinstance(part, Symbol) else self._entry(part)
        return self._references[id(part)]

    def _record(self, part: Any) -> list[Any]:
        kind: type = type(part)
        if _CLASSES.get(kind.__name__) is not kind:
            raise LimitError(f"a {kind.__name__} cannot be packed")
        return [kind.__name__, *[self.pack(getattr(part, name)) for name in _fields(kind)]]

    def _entry(self, part: Any) -> list[Any]:
        self.table.append(self._record(part))
        return ["entry", len(self.table) - 1]

    def _symbol(self, symbol: Symbol) -> list[Any]:
        if _SHARED_SYMBOLS.get(symbol.name) is symbol:
            self.is_dynamic |= symbol not in POSITION_SYMBOLS
            return ["shared", symbol.name]
        if len(self.symbols) == MOST_SYMBOLS:
            raise LimitError("the scene has too many dynamic values")
        self.symbols.append(symbol)
        self.is_dynamic = True
        return ["symbol", len(self.symbols) - 1]


def unpack(data: dict[str, Any]) -> Scene:
    """Data that `pack` did not write raises whatever a constructor makes of it."""
    symbols: dict[int, Symbol] = {}
    table: list[Any] = []

    def read(part: Any) -> Any:
        if not isinstance(part, list):
            return part
        tag, *rest = part
        entries = [read(entry) for entry in rest]
        match tag:
            case "tuple":
                return tuple(entries)
            case "list":
                return entries
            case "dict":
                return dict(entries)
            case "poly":
                return Poly(*entries)
            case "compound":
                return Compound(*entries)
            case "shared":
                return _SHARED_SYMBOLS[entries[0]]
            case "symbol":
                return symbols[entries[0]]
            case "entry":
                return table[entries[0]]
        return _CLASSES[tag](*entries)

    by_age = sorted(enumerate(data["symbols"]), key=lambda numbered: numbered[1][0])
    for number, (_, name, has_site, dim, counts_loop) in by_age:
        symbols[number] = Symbol(name, Site(name, 0) if has_site else None, dim)
        symbols[number].counts_loop = counts_loop
    for number, symbol in symbols.items():
        symbol.definition, symbol.inlined, symbol.facts = read(data["details"][number])
    for entry in data["table"]:
        table.append(read(entry))  # noqa: PERF401 - an entry refers to those before it
    before, after, moves_elements, groups, counterexample = read(data["parts"])
    return Scene(before, after, Facts(read(data["conditions"])), moves_elements, groups, counterexample)
