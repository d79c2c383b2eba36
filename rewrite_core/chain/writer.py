"""Shape and slice definitions, written out as an MLIR function with inferred result types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from rewrite_core import dialects
from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.geometry import Groups, Range, Shape, Window, at_position
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import print_op
from rewrite_core.ir import inference, verify
from rewrite_core.ir.errors import InvalidError, require
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.primitives import Broadcast, Cast, Insert, ShapeCast, Unknown, Value
from rewrite_core.ir.types import Layout, Static, Type, show_dims, static
from rewrite_core.limits import LimitError, Limits, check_time
from rewrite_core.rewrite.rules.build import expand
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.entries import Entries, parse_entries, parse_shape
from rewrite_core.syntax.type_reader import TypeReader

# For callers that validate JSON with pydantic: a misspelt key is an error, and so is text that is not Unicode.
_STRICT = {"extra": "forbid", "str_min_length": 0}
OpName = Literal[
    "expand_shape", "collapse_shape", "extract_slice", "subview", "insert_slice", "cast",
    "shape_cast", "extract", "transpose", "broadcast",
]  # fmt: skip


@dataclass
class ChainSource:
    """`strides` and `offset` give a memref a strided layout."""

    __pydantic_config__ = _STRICT

    shape: Entries
    kind: Literal["tensor", "memref", "vector"] = "tensor"
    element: str = "f32"
    strides: Entries | None = None
    offset: int | str | None = 0


@dataclass
class ChainOp:
    """Each op takes the fields that MLIR gives it.

    A reshape may leave out `reassociation` if it gives `output_shape`. `drop` lists the unit dims that a slice leaves
    out. `shape` is the result of a cast, shape_cast or broadcast, and the destination of an insert_slice.
    """

    __pydantic_config__ = _STRICT

    op: OpName
    reassociation: list[list[int]] | None = None
    output_shape: Entries | None = None
    offsets: Entries | None = None
    sizes: Entries | None = None
    strides: Entries | None = None
    drop: list[int] = field(default_factory=list)
    position: Entries | None = None
    permutation: Entries | None = None
    shape: Entries | None = None


@dataclass
class Chain:
    __pydantic_config__ = _STRICT

    source: ChainSource
    ops: list[ChainOp] = field(default_factory=list)


@dataclass
class ChainText:
    """The function for the valid ops. If one is not, `error` says why and `failed` is its index (-1: the source)."""

    mlir: str
    types: list[Type]  # of the source, and after each valid op
    error: str | None = None
    failed: int | None = None


def write_chain(chain: Chain, limits: Limits) -> ChainText:
    writer, number = _Writer(chain, limits), -1
    try:
        writer.start(chain.source)
        for number, op in enumerate(chain.ops):  # noqa: B007 - the handler reports it
            check_time()
            writer.add(op)
    except (InvalidError, ParseError, LimitError) as error:
        place = f"op {number + 1} ({chain.ops[number].op})" if number >= 0 else "the source"
        return ChainText(writer.text(), [value.type for value in writer.values], f"{place}: {error}", number)
    return ChainText(writer.text(), [value.type for value in writer.values])


class _Writer:
    def __init__(self, chain: Chain, limits: Limits) -> None:
        self.limits = limits
        self.values: list[Value] = []
        self.symbols: dict[str, Index] = {}
        self.arguments: list[str] = []
        self.lines: list[str] = []
        self.taken = set(re.findall(r"[\w.$]+", repr(chain)))  # every name that the user may have written, and more
        self.next_number: dict[str, int] = {}

    def text(self) -> str:
        if not self.values:
            return ""
        last = self.values[-1]
        body = "".join(f"  {line}\n" for line in [*self.lines, f"return {last.name} : {last.type}"])
        return f"func.func @chain({', '.join(self.arguments)}) -> {last.type} {{\n{body}}}\n"

    def _site(self, stem: str) -> Site:
        number = self.next_number.get(stem, 0)
        while f"{stem}{number}" in self.taken:
            number += 1
        self.next_number[stem] = number + 1
        return Site(f"%{stem}{number}", 0)

    def _argument(self, type_: Type, stem: str) -> Value:
        value = Unknown.of(type_, self._site(stem))
        self.arguments.append(f"{value.name}: {type_}")
        return value

    def start(self, source: ChainSource) -> None:
        dims, layout = parse_shape(source.shape, self.limits), None
        if source.strides is not None or source.offset != 0:
            require(source.kind == "memref", "only a memref has strides and an offset")
            identity = inference.strided_layout(Type("memref", dims, "")).strides
            given = parse_entries([source.offset], self.limits) + (
                [] if source.strides is None else parse_entries(source.strides, self.limits)
            )
            offset, *strides = (entry if isinstance(entry, int) else None for entry in given)
            layout = Layout(identity if source.strides is None else tuple(strides), offset)
        require(re.fullmatch(r"[\w!.<>]+", source.element.strip()), f"'{source.element[:40]}' is not an element type")
        spelled = str(Type(source.kind, dims, source.element.strip(), layout=layout))
        cursor = Cursor(spelled, self.limits)
        type_ = TypeReader(self.limits).read(cursor)
        require(cursor.finished and type_.dims == dims, f"'{source.element[:40]}' is not an element type")
        self.values.append(value := self._argument(type_, "v"))
        for dim, name in enumerate(parse_entries(source.shape, self.limits)):
            if isinstance(name, str):
                require(name not in self.symbols, f"{name} names two dims, which a type cannot say")
                position, self.symbols[name] = self._site("c").name, Symbol(name).value
                self.lines += [
                    f"{position} = arith.constant {dim} : index",
                    f"{name} = {type_.kind}.dim {value.name}, {position} : {type_}",
                ]

    def _indices(self, entries: Entries | None, what: str) -> Shape:
        if entries is None:
            raise ParseError(f"it needs {what}")
        indices: list[Index] = []
        for entry in parse_entries(entries, self.limits):
            name = self._site("n").name if entry is None else entry
            if isinstance(name, str) and name not in self.symbols:
                self.symbols[name] = Symbol(name).value
                self.arguments.append(f"{name}: index")
            indices.append(name if isinstance(name, int) else self.symbols[name])
        return tuple(indices)

    def _shape(self, op: ChainOp) -> tuple[Static, ...]:
        entries = op.output_shape if op.shape is None else op.shape
        if entries is None:
            raise ParseError("it needs a shape")
        return parse_shape(entries, self.limits)

    def add(self, op: ChainOp) -> None:
        source = self.values[-1]
        for_vectors = op.op in ("shape_cast", "extract", "transpose", "broadcast")
        kinds = (
            ("vector", "scalar")[: 1 + (op.op == "broadcast")]
            if for_vectors
            else ("tensor", "memref")[: 2 - (op.op == "insert_slice")]
        )
        require(source.type.kind in kinds, f"it takes a {' or a '.join(kinds)}, not {source.type}")
        named: dict[Value, Value] = {}
        for new in new_ops(built := self._vector_op(op, source) if for_vectors else self._shaped_op(op, source)):
            dialects.verify(new)
            named[new] = new.mapped(lambda operand: named.get(operand, operand), lambda index: index).named(
                self._site("v")
            )
        self.lines += map(print_op, named.values())
        self.values.append(named[built])

    def _shaped_op(self, op: ChainOp, source: Value) -> Value:
        if op.op == "cast":
            result_type = source.type.reshaped(self._shape(op), source.type.layout)
            verify.verify_cast(source.type, result_type)
            return Cast(result_type, source)
        if op.op == "collapse_shape":
            target = None if op.shape is None and op.output_shape is None else self._shape(op)
            result = inference.make_collapse(source, _groups(op, source.type.dims, target))
            require(
                target in (None, result.type.dims),
                f"the groups give {show_dims(result.type.dims)}, not {show_dims(target or ())}",
            )
            return result
        if op.op == "expand_shape":
            shape = self._indices(op.shape if op.output_shape is None else op.output_shape, "an output_shape")
            dims = [static(size) for size in shape]
            require(all((size or 0) >= 0 for size in dims), f"the shape {show_dims(dims)} has a negative size")
            groups = _groups(op, dims, source.type.dims)
            require(
                len(groups) == source.type.rank,
                f"{source.type} has rank {source.type.rank}, but there are {len(groups)} groups",
            )
            for number, (given, size) in enumerate(
                zip(source.type.dims, inference.collapsed_dims(dims, groups), strict=True)
            ):
                parts = show_dims(dims[dim] for dim in groups[number])
                require(
                    None in (given, size) or given == size,
                    f"group {number} is {parts} = {size}, but dim {number} of {source.type} is {given}",
                )
            return expand(source, groups, shape)
        window, kept = self._window(op)
        if op.op != "insert_slice":
            verify.verify_window(source.type, window)
            return inference.make_slice(source, window, kept)
        dest = self._argument(source.type.reshaped(self._shape(op)), "dest")
        return Insert(dest.type, source, window, verify.verify_slice(dest.type, window, source.type), dest)

    def _window(self, op: ChainOp) -> tuple[Window, list[int]]:
        offsets, sizes = self._indices(op.offsets, "offsets"), self._indices(op.sizes, "sizes")
        strides = self._indices(op.strides, "strides") if op.strides else (1,) * len(sizes)
        require(
            len(offsets) == len(sizes) == len(strides),
            f"it has {len(offsets)} offsets, {len(sizes)} sizes and {len(strides)} strides",
        )
        for dim in op.drop:
            require(
                0 <= dim < len(sizes) and sizes[dim] == 1,
                f"only a dim of size 1 can be dropped, and dim {dim} is not one",
            )
        return tuple(map(Range, offsets, sizes, strides)), [dim for dim in range(len(sizes)) if dim not in op.drop]

    def _vector_op(self, op: ChainOp, source: Value) -> Value:
        if op.op == "extract":
            position = self._indices(op.position, "a position")
            verify.verify_position(source.type, position)
            require(position or not source.shape, "it needs a position")
            window = at_position(position, source.shape)
            return inference.make_slice(source, window, range(len(position), len(window)))
        if op.op == "transpose":
            return inference.make_transpose(
                source, verify.verify_permutation(source.type, self._indices(op.permutation, "a permutation"))
            )
        dims = self._shape(op)
        require(all(dims), f"a vector's sizes must be static and positive, not {show_dims(dims)}")
        return (ShapeCast if op.op == "shape_cast" else Broadcast)(source.type.reshaped(dims), source)


def _groups(op: ChainOp, large: Sequence[Static], small: Sequence[Static] | None) -> Groups:
    if op.reassociation is not None:
        groups = tuple(map(tuple, op.reassociation))
        verify.verify_groups(groups, len(large))
        return groups
    if small is None or (found := reassociation_between(large, small)) is None:
        raise InvalidError(
            "it needs a reassociation"
            + ("" if small is None else f": none joins {show_dims(large)} and {show_dims(small)} in just one way")
        )
    return found
