"""Turns the names that a modelled op uses into values and index expressions."""

from collections.abc import Iterable
from contextlib import suppress

from rewrite_core.algebra.index import Index
from rewrite_core.algebra.site import Site
from rewrite_core.ir.ops import Unknown, Value
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.document import Document, Use
from rewrite_core.syntax.fields import Reference
from rewrite_core.syntax.scope import Binding, Scope


class TypeClashError(ParseError):
    def __init__(self, reference: Reference, known: Type, used: Type) -> None:
        super().__init__(f"{reference.name} has type {known}, but is used here as {used}", reference.start)
        self.reference, self.known = reference, known


class Operands:
    """Collects one op's uses, which count only if the whole op can be read."""

    def __init__(self, document: Document, scope: Scope) -> None:
        self.document, self.scope = document, scope
        self.uses: list[Use] = []

    def site(self, reference: Reference, type_: Type | None = None) -> Site:
        name, _, number = reference.name.partition("#")
        binding = self.scope.lookup(name) or self._free(name, reference.start)
        if number and not binding.free and int(number) >= binding.count:
            raise ParseError(f"{name} has {binding.count} results, so there is no {reference.name}", reference.start)
        site = binding.site(int(number or 0))
        self.uses.append(Use(reference.start, reference.start + len(reference.name), site))
        if type_ is not None:
            if site not in self.document.declared:
                self.document.declared[site] = argument_type(self.document, binding) or type_
            if (known := self.document.declared[site]) != type_:
                raise TypeClashError(reference, known, type_)
        return site

    def _free(self, name: str, position: int) -> Binding:
        binding = self.scope.outermost().names[name] = Binding(name, position)
        binding.free = True
        self.document.bindings.append(binding)
        return binding

    def value(self, reference: Reference, type_: Type) -> Value:
        site = self.site(reference, type_)
        if site not in self.document.values:
            self.document.values[site] = Unknown.of(type_, site)
        return self.document.values[site]

    def index(self, entry: int | Reference, type_: Type | None = INDEX) -> Index:
        return entry if isinstance(entry, int) else self.document.symbol(self.site(entry, type_)).value

    def indices(self, entries: Iterable[int | Reference], type_: Type | None = INDEX) -> list[Index]:
        return [entry if isinstance(entry, int) else self.index(entry, type_) for entry in entries]


def argument_type(document: Document, binding: Binding) -> Type | None:
    if binding.type_position is not None:
        with suppress(ParseError):  # a function's signature is not a modelled op
            return document.types.read(Cursor(document.source.code, document.types.limits, binding.type_position))
    return None
