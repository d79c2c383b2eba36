"""Writes the MLIR that calls a function on a run's input, and prints what it gives."""

import itertools
import math
from collections.abc import Sequence

from rewrite_core.algebra.site import Site
from rewrite_core.dialects import print_op
from rewrite_core.ir.float_formats import FLOATS
from rewrite_core.ir.primitives import Constant
from rewrite_core.ir.types import Type
from rewrite_core.run.control import Handed
from rewrite_core.run.errors import NotRunnableError
from rewrite_core.run.numbers import Data

MOST_ELEMENTS = 2**18
MOST_PRINTED = 1024


def _literals(data: Data, element: str) -> tuple[str, ...]:
    if data.size > MOST_ELEMENTS:
        raise NotRunnableError(f"an argument has more than {MOST_ELEMENTS:,} elements")
    if element == "i1":
        return tuple("true" if number else "false" for number in data.flat)
    return tuple(map(repr, data.ravel().tolist()))


class Harness:
    """`globals` stand beside the function whose body is `lines`."""

    def __init__(self) -> None:
        self.globals: list[str] = []
        self.lines: list[str] = []
        self._numbers = itertools.count()

    def name(self) -> str:
        return f"%{next(self._numbers)}"

    def op(self, text: str) -> str:
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def say(self, text: str) -> None:
        self.lines.append(f'vector.print str "{text}"')

    def _index(self, number: int) -> str:
        return self.op(f"arith.constant {number} : index")

    def _constant(self, type_: Type, data: Data) -> str:
        self.lines.append(print_op(Constant(type_, _literals(data, type_.element), site=Site(name := self.name(), 0))))
        return name

    def argument(self, type_: Type, given: Handed) -> tuple[str, str | None]:
        """Its name, and for a memref that of its whole buffer."""
        if type_.scalable:
            raise NotRunnableError("it takes a scalable vector")
        if type_.kind == "memref":
            return self._memref(type_, given)
        if type_.kind != "tensor":
            return self._constant(type_, given.array.data), None
        static = type_.reshaped(given.array.shape)
        name = self._constant(static, given.array.data)
        return name if static == type_ else self.op(f"tensor.cast {name} : {static} to {type_}"), None

    def _memref(self, type_: Type, given: Handed) -> tuple[str, str]:
        buffer, (*strides, offset) = given.array.buffer, given.placement
        assert buffer
        if buffer.span.start < 0:
            raise NotRunnableError(f"{type_} reaches below the start of its buffer")
        flat, symbol = Type("memref", (len(buffer.span),), type_.element), f"@input{len(self.globals)}"
        elements = f"[{', '.join(_literals(buffer.data[1:], type_.element))}]" if buffer.span else ""
        self.globals.append(f'memref.global "private" {symbol} : {flat} = dense<{elements}>')
        whole = source = self.op(f"memref.get_global {symbol} : {flat}")
        if (in_space := type_.reshaped(flat.dims)) != flat:
            source = self.op(f"memref.memory_space_cast {whole} : {flat} to {in_space}")
        layout = type_.strided
        assert layout

        def listed(numbers: Sequence[int], statics: Sequence[int | None]) -> str:
            pairs = zip(numbers, statics, strict=True)
            return ", ".join(self._index(number) if static is None else str(number) for number, static in pairs)

        sizes, steps = listed(given.array.shape, type_.dims), listed(strides, layout.strides)
        view = f"offset: [{listed([offset], [layout.offset])}], sizes: [{sizes}], strides: [{steps}]"
        return self.op(f"memref.reinterpret_cast {source} to {view} : {in_space} to {type_}"), whole

    def _print_scalar(self, name: str, element: str, punctuation: str) -> None:
        if element in FLOATS and element not in ("f32", "f64"):
            name, element = self.op(f"arith.extf {name} : {element} to f32"), "f32"
        self.lines.append(f"vector.print {name} : {element} punctuation <{punctuation}>")

    def _print_element(self, name: str, type_: Type, indices: Sequence[str], punctuation: str) -> None:
        if type_.kind != "scalar":
            op = "tensor.extract" if type_.kind == "tensor" else "memref.load"
            name = self.op(f"{op} {name}[{', '.join(indices)}] : {type_}")
        self._print_scalar(name, type_.element, punctuation)

    def show(self, name: str, type_: Type, shape: Sequence[int], index: Sequence[int] | None) -> None:
        """Its sizes, its elements unless they are many, and the one at `index`."""
        if type_.kind == "vector":
            stored = Type("memref", type_.dims, type_.element)
            memory, start = self.op(f"memref.alloca() : {stored}"), ", ".join([self._index(0)] * type_.rank)
            self.lines.append(f"vector.transfer_write {name}, {memory}[{start}] : {type_}, {stored}")
            name, type_ = memory, stored
        sizes = [self.op(f"{type_.kind}.dim {name}, {self._index(dim)} : {type_}") for dim in range(type_.rank)]
        if sizes:
            self.say("sizes: ")
            for dim, size in enumerate(sizes, 1):
                self._print_scalar(size, "index", "comma" if dim < len(sizes) else "newline")
        if sizes and math.prod(shape) <= MOST_PRINTED:
            zero, one, indices = self._index(0), self._index(1), [self.name() for _ in sizes]
            self.lines += (f"scf.for {i} = {zero} to {n} step {one} {{" for i, n in zip(indices, sizes, strict=True))
            self._print_element(name, type_, indices, "comma")
            self.lines += "}", "vector.print punctuation <newline>", *("}" for _ in sizes[1:])
        if index is not None:
            self.say(f"element {list(index)}: " if index else "value: ")
            self._print_element(name, type_, [self._index(position) for position in index], "newline")

    def text(self) -> str:
        body, depth = [], 1
        for line in self.lines:
            if line == "}":
                depth -= 1
            body.append("  " * depth + line)
            if line.endswith("{"):
                depth += 1
        return "\n".join([*self.globals, "func.func @main() {", *body, "  return", "}"])
