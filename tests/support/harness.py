"""Writes the MLIR that calls functions on given arrays and prints what they give, and reads that back exactly."""

import itertools
import math
import re

import numpy as np

from tests.support.mlir_text import row_major, shaped, with_gaps

RETURNED, PRINTED = "<returned>", "<printed>"
UNUSED_ELEMENT = 111
DYNAMIC_OFFSET = 3
SLACK = 128  # elements after each buffer, so that a stray write spares the next one


def split_types(text, separator):
    """Splits at the separators that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(rf" -> |{separator}|[<>()\[\]{{}}]", text):
        if found[0] == separator and depth == 0:
            parts.append(text[start : found.start()])
            start = found.end()
        elif len(found[0]) == 1:
            depth += 1 if found[0] in "<([{" else -1
    return [*parts, text[start:]] if text else []


class MlirType:
    """A type as `mlir-opt` prints it: its `kind`, `dims` (None for `?`), `element` and `attributes`."""

    def __init__(self, text):
        self.text, self.kind, self.dims, self.element, self.attributes = text, "scalar", [], text, []
        if found := re.fullmatch(r"(tensor|memref|vector)<((?:[\d?]+x)*)(.*)>", text):
            self.kind = found[1]
            self.dims = [None if size == "?" else int(size) for size in found[2].split("x")[:-1]]
            self.element, *self.attributes = split_types(found[3], ", ")

    def layout(self, shape):
        """Strides and offset."""
        found = re.search(r"strided<\[(.*?)\](?:, offset: (.*?))?>", self.text)
        if not found:
            return row_major(shape), 0
        strides = with_gaps([None if word == "?" else int(word) for word in split_types(found[1], ", ")], shape)
        if found[2] != "?":
            return strides, int(found[2] or 0)
        return strides, DYNAMIC_OFFSET - sum(min(0, s * (n - 1)) for s, n in zip(strides, shape, strict=True))


def _dense(array, element):
    if not array.size:
        return "dense<>"
    if element == "i1":
        return f"dense<{(array % 2).astype(int).tolist()}>"
    dtype = "<i8" if element == "index" else f"<{element[0]}{int(element[1:]) // 8}"
    return f'dense<"0x{array.astype(dtype).tobytes().hex()}">'


class Harness:
    ENTRY = "native_entry"

    def __init__(self):
        self.globals, self.lines, self.calls, self.names = [], [], [], itertools.count()

    def text(self):
        return "\n".join(["", *self.globals, f"func.func @{self.ENTRY}() {{", *self.lines, "func.return", "}"])

    def call(self, function, argument_types, result_types, arguments):
        names = [self._argument(t, np.asarray(given)) for t, given in zip(argument_types, arguments, strict=True)]
        results = [self._name() for _ in result_types]
        inputs, outputs = (", ".join(type_.text for type_ in types) for types in (argument_types, result_types))
        assignment = f"{', '.join(results)} = " if results else ""
        self.lines.append(f'{assignment}func.call @"{function}"({", ".join(names)}) : ({inputs}) -> ({outputs})')
        self.lines.append(f'vector.print str "{RETURNED}"')
        memrefs = {position: type_ for position, type_ in enumerate(argument_types) if type_.kind == "memref"}
        for name, type_ in zip(results, result_types, strict=True):
            self._print(name, type_)
        for position, type_ in memrefs.items():
            self._print(names[position], type_)
        self.lines.append(f'vector.print str "{PRINTED}"')
        self.calls.append((result_types, memrefs))

    def read(self, output):
        """For each call: its results, its memref arguments by position, and what it printed itself."""
        for (result_types, memrefs), part in zip(self.calls, output.split(PRINTED)[:-1], strict=True):
            own, ours = part.split(RETURNED)
            numbers = map(int, ours.split())
            results = [_read_array(numbers, type_) for type_ in result_types]
            yield results, {position: _read_array(numbers, type_) for position, type_ in memrefs.items()}, own.strip()

    def _name(self):
        return f"%native{next(self.names)}"

    def _op(self, text):
        name = self._name()
        self.lines.append(f"{name} = {text}")
        return name

    def _index(self, number):
        return self._op(f"arith.constant {number} : index")

    def _argument(self, type_, array):
        if type_.kind == "memref":
            return self._memref(type_, array)
        if type_.kind == "vector":
            return self._op(f"arith.constant {_dense(array, type_.element)} : {type_.text}")
        if type_.kind == "scalar":
            number = f"{float(array):.17e}" if type_.element.startswith("f") else int(array)
            return self._op(f"arith.constant {number} : {type_.text}")
        static = shaped("tensor", array.shape, type_.element)
        constant = self._op(f"arith.constant {_dense(array, type_.element)} : {static}")
        return self._op(f"tensor.cast {constant} : {static} to {type_.text}")

    def _memref(self, type_, array):
        strides, offset = type_.layout(array.shape)
        places = offset + np.tensordot(np.array(strides, int), np.indices(array.shape), 1)
        flat = np.full(places.max(initial=0) + 1 + SLACK, UNUSED_ELEMENT, array.dtype)
        flat[places] = array
        symbol, buffer_type = f"@native_buffer{len(self.globals)}", shaped("memref", flat.shape, type_.element)
        self.globals.append(f'memref.global "private" {symbol} : {buffer_type} = {_dense(flat, type_.element)}')
        buffer = self._op(f"memref.get_global {symbol} : {buffer_type}")
        if type_.attributes and type_.attributes[-1].isdigit():
            in_space = f"{buffer_type[:-1]}, {type_.attributes[-1]}>"
            buffer, buffer_type = self._op(f"memref.memory_space_cast {buffer} : {buffer_type} to {in_space}"), in_space
        sizes = [self._index(n) if dim is None else str(n) for dim, n in zip(type_.dims, array.shape, strict=True)]
        return self._op(
            f"memref.reinterpret_cast {buffer} to offset: [{offset}], sizes: [{', '.join(sizes)}], strides: {strides}"
            f" : {buffer_type} to {type_.text}"
        )

    def _print(self, name, type_):
        """The sizes, and then the elements in row-major order."""
        if type_.kind == "scalar":
            self._print_scalar(name, type_.element)
            return
        sizes = [
            self._op(f"{type_.kind}.dim {name}, {self._index(dim)} : {type_.text}") if n is None else self._index(n)
            for dim, n in enumerate(type_.dims)
        ]
        for size in sizes:
            self._print_scalar(size, "index")
        if type_.kind == "vector":
            count = math.prod(type_.dims)
            flat = shaped("vector", [count], type_.element)
            name, sizes = self._op(f"vector.shape_cast {name} : {type_.text} to {flat}"), [self._index(count)]
            op, types = "vector.extract", f"{type_.element} from {flat}"
        else:
            op, types = "tensor.extract" if type_.kind == "tensor" else "memref.load", type_.text
        zero, one, indices = self._index(0), self._index(1), [self._name() for _ in sizes]
        self.lines += [f"scf.for {i} = {zero} to {size} step {one} {{" for i, size in zip(indices, sizes, strict=True)]
        self._print_scalar(self._op(f"{op} {name}[{', '.join(indices)}] : {types}"), type_.element)
        self.lines += ["}" for _ in sizes]

    def _print_scalar(self, name, element):
        """As an i64; a float by the bits of its f64."""
        if element.startswith("f"):
            wide = name if element == "f64" else self._op(f"arith.extf {name} : {element} to f64")
            name = self._op(f"arith.bitcast {wide} : f64 to i64")
        elif element != "i64":
            widen = {"index": "index_cast", "i1": "extui"}.get(element, "extsi")
            name = self._op(f"arith.{widen} {name} : {element} to i64")
        self.lines.append(f"vector.print {name} : i64")


def _read_array(numbers, type_):
    shape = [next(numbers) for _ in type_.dims]
    array = np.fromiter(numbers, np.int64, math.prod(shape)).reshape(shape)
    return array.view(np.float64) if type_.element.startswith("f") else array
