"""All op definitions by name, and what a name in the text stands for."""

import functools
from collections.abc import Iterable

from rewrite_core.dialects import upstream
from rewrite_core.dialects.formats import terminator
from rewrite_core.dialects.functions import function_op
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.definition import OpDefinition, Spelling
from rewrite_core.ir.primitives import Value
from rewrite_core.syntax.parser import Known

ENTRY_POINTS = "reslice.dialects"
_SAME_OP_ELSEWHERE = {"memref.extract_slice": "memref.subview", "tensor.subview": "tensor.extract_slice"}


class Registry:
    """Other packages' definitions are loaded when a name is first missed, since finding them slows start-up."""

    def __init__(self, definitions: Iterable[OpDefinition]) -> None:
        self.definitions: dict[str, OpDefinition] = {}
        self._spelled: dict[type[Value], list[tuple[Spelling, OpDefinition]]] = {}
        self._has_extensions = False
        self._known = functools.lru_cache(maxsize=4096)(self._look_up)
        self._add(definitions)

    def _add(self, definitions: Iterable[OpDefinition]) -> None:
        for definition in definitions:
            if self.definitions.setdefault(definition.name, definition) is not definition:
                raise ValueError(f"{definition.name} has two definitions")
            if spelling := definition.spelling:
                self._spelled.setdefault(spelling.primitive, []).append((spelling, definition))

    def definition_of(self, value: Value) -> OpDefinition | None:
        """The op that a value is the result of; None for an argument, or a primitive that no op says by itself."""
        if isinstance(value, Composite):
            return value.op.definition
        for spelling, definition in self._spelled.get(type(value), ()):
            if spelling.applies(value):
                return definition
        return None

    def lookup(self, spelled: str) -> Known:
        return self._known(spelled)

    def _look_up(self, spelled: str) -> Known:
        name, newest = upstream.OTHER_SPELLINGS.get(spelled.removeprefix("std."), (spelled, 99))
        if name not in self.definitions and not self._has_extensions:
            from importlib import metadata

            self._has_extensions = True
            for entry in metadata.entry_points(group=ENTRY_POINTS):
                self._add(entry.load())
        definition = self.definitions.get(name)
        is_function = name.endswith((".func", ".named_sequence"))
        if not definition and is_function:
            definition = function_op(name)
        elif not definition and name.endswith(".return"):
            definition = terminator(name, unreadable="nothing")
        if definition:
            return Known(name, definition, definition.effects, is_function, newest)
        return Known(name, None, upstream.effects_of(name), meant=self._near_miss(name))

    def is_op_name(self, word: str) -> bool:
        dialect, _, op = word.partition(".")
        return bool(dialect and op) or word[:1] == '"' or word in upstream.OTHER_SPELLINGS or word in upstream.BARE_OPS

    def starts_op_anywhere(self, word: str) -> bool:
        return word == "return" or word in self.definitions

    def _near_miss(self, name: str) -> str | None:
        """The defined op that an unknown name was probably meant to be."""
        dialect, _, op = name.partition(".")
        if name in upstream.KNOWN_OPS or len(name) > 80:
            return None
        if name in _SAME_OP_ELSEWHERE:
            return _SAME_OP_ELSEWHERE[name]
        import difflib  # here, to start fast

        # Only for these is it worth the risk of taking a newer LLVM's op for a slip.
        defined = [
            other.partition(".")[::2]
            for other in self.definitions
            if other.partition(".")[0] in upstream.WATCHED_DIALECTS and other not in upstream.KNOWN_OPS
        ]
        if dialect in upstream.WATCHED_DIALECTS:
            ops = [other for other_dialect, other in defined if other_dialect == dialect]
            return next((f"{dialect}.{close}" for close in difflib.get_close_matches(op.lower(), ops, 1, 0.65)), None)
        dialects = [other_dialect for other_dialect, other in defined if other == (op or name)]
        if not op:
            return f"{dialects[0]}.{name}" if dialects and "_" in name else None
        similar = [other for other in dialects if abs(len(other) - len(dialect)) <= 1]
        return next((f"{close}.{op}" for close in difflib.get_close_matches(dialect.lower(), similar, 1, 0.8)), None)
