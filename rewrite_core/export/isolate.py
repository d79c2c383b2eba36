"""Rewrites a few ops as a function of their own, in text that holds nothing of the input but names and numbers.

So a fragment, an older spelling or another project's dialect comes out as something that stock LLVM reads, and no
comment or attribute of the input can reach a test or a script.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from rewrite_core.algebra.index import Index, Symbol, symbols_in
from rewrite_core.algebra.notation import show
from rewrite_core.algebra.site import Site
from rewrite_core.chain.function import function_text
from rewrite_core.dialects import print_op
from rewrite_core.ir.primitives import Constant, Unknown, Value
from rewrite_core.ir.types import Type
from rewrite_core.llvm.v22.indices import constant, resolved

_SCALAR = r"(?:index|[su]?i[1-9][0-9]{0,2}|f16|bf16|tf32|f32|f64|f8E4M3FN|f8E5M2)"
_ELEMENT = re.compile(rf"{_SCALAR}|complex<f(?:16|32|64)>")
_MEMORY_SPACE = re.compile(r"|[1-9][0-9]{0,8}|#gpu\.address_space<(?:global|workgroup|private)>")
_LITERAL = re.compile(r"-?[0-9][0-9a-fA-FxX.+-]*|true|false")
_LONGEST_NAME = 80
NOT_A_FUNCTION = "its ops cannot be written as a function of their own"


class UnexportableError(Exception):
    """The message says why."""


class PlainNames:
    """Lower case, because lit and FileCheck take `RUN:` or `CHECK:` for a directive wherever it stands."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def fresh(self, name: str) -> str:
        stem = "_".join(re.findall("[a-z0-9]+", name.lower()))[:_LONGEST_NAME]
        stem = candidate = stem if stem[:1].isalpha() else f"v{stem}"
        while candidate in self._taken:
            candidate = f"{stem}_{len(self._taken)}" if candidate == stem else f"{candidate}_"
        self._taken.add(candidate)
        return f"%{candidate}"


def stock_type(type_: Type) -> tuple[Type, list[str]]:
    """The type as stock LLVM reads it, and a sentence for each part that something else stands in for."""
    if isinstance(type_.layout, str):
        raise UnexportableError("a memref has a layout without strides")
    if type_.kind == "tensor" and type_.attribute:
        raise UnexportableError("a tensor has an encoding, and LLVM's patterns may depend on what it means")
    element, space, stand_ins = type_.element, type_.attribute, []
    if not _ELEMENT.fullmatch(element):
        element = "f32"
        stand_ins.append("f32 stands for an element type that stock LLVM may not read.")
    if not _MEMORY_SPACE.fullmatch(space):
        space = "1"
        stand_ins.append("Memory space 1 stands for one that stock LLVM may not read.")
    return Type(type_.kind, type_.dims, element, type_.ranked, type_.scalable, type_.layout, space), stand_ins


class Isolation:
    """With `by_value`, index operands that stand for the same expression become one argument."""

    def __init__(self, ops: Sequence[Value], by_value: bool) -> None:
        self.by_value = by_value
        self.stand_ins: dict[str, None] = {}
        self._arguments: list[str] = []
        self._constants: list[str] = []
        self._lines: list[str] = []
        self._names = PlainNames()
        self._values: dict[Value, Value] = {}
        self._indices: dict[Index, Index] = {}
        for op in ops:
            self._add(op)

    def function(self, name: str, results: Sequence[Value]) -> str:
        returned = [(value.name, str(value.type)) for value in map(self._values.__getitem__, results)]
        return function_text(name, self._arguments, [*self._constants, *self._lines], returned)

    def _add(self, op: Value) -> None:
        if isinstance(op, Constant) and not (
            all(map(_LITERAL.fullmatch, op.elements)) and re.fullmatch(_SCALAR, op.type.element)
        ):
            raise UnexportableError(f"the elements of {op.name} are not plain numbers")
        operands = {operand: self._operand(operand) for operand in op.operands}
        indices: dict[Index, Index] = {
            index: self._index(index, op) for index in op.indices if not isinstance(index, int)
        }
        copy = op.mapped(operands.__getitem__, lambda index: indices.get(index, index))
        self._values[op] = replace(copy, type=self._type(op.type), site=self._site(op.name))
        self._lines.append(print_op(self._values[op]))

    def _operand(self, value: Value) -> Value:
        if value not in self._values:
            argument = self._values[value] = Unknown.of(self._type(value.type), self._site(value.name))
            self._arguments.append(f"{argument.name}: {argument.type}")
        return self._values[value]

    def _index(self, index: Index, op: Value) -> Index:
        on_vectors = any(operand.type.kind == "vector" for operand in op.operands)
        if on_vectors and not any(symbol.site for symbol in symbols_in([index])):
            return index  # the size of a scalable dim, which is no operand
        number = constant(index)
        key = resolved(index) if self.by_value or number is not None else index
        if key not in self._indices:
            name = self._site(show(index)).name
            self._indices[key] = Symbol(name).value
            if number is None:
                self._arguments.append(f"{name}: index")
            else:
                self._constants.append(f"{name} = arith.constant {number} : index")
        return self._indices[key]

    def _site(self, name: str) -> Site:
        return Site(self._names.fresh(name), 0)

    def _type(self, type_: Type) -> Type:
        stock, stand_ins = stock_type(type_)
        self.stand_ins |= dict.fromkeys(stand_ins)
        return stock
