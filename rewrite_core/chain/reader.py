"""Reads MLIR back into shape and slice definitions, where it is one plain chain of ops."""

from collections.abc import Iterable, Iterator

from rewrite_core.algebra.index import Index, as_symbol, inline, product
from rewrite_core.algebra.notation import show
from rewrite_core.chain.definitions import Chain, ChainOp, ChainSource
from rewrite_core.chain.moving import needs_padding
from rewrite_core.chain.reshaping import INFERRED, with_inferred_size
from rewrite_core.chain.writer import write_chain
from rewrite_core.dialects import op_name, read
from rewrite_core.dialects.linalg import Tiling
from rewrite_core.dialects.tensor.padding import padding_value
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import (
    Broadcast,
    Cast,
    Collapse,
    Expand,
    Insert,
    ShapeCast,
    Slice,
    Transpose,
    Unknown,
    Value,
)
from rewrite_core.ir.types import Layout
from rewrite_core.limits import Limits
from rewrite_core.syntax.document import Document

_Entries = list[int | str | None]


class NotAChainError(Exception):
    """The message says what definitions cannot express."""


def read_chain(text: str, limits: Limits) -> Chain:
    """The chain has the text's ops and types. Its value names, comments and constants are not kept."""
    ops = list(_chained_ops(read(text, limits)))
    if not ops:
        raise NotAChainError("it has no reshape or slice")
    source = ops[0].operands[0]
    if op_name(ops[0]) == "tensor.concat":  # any input could be the source, so take the first argument
        source = min(ops[0].operands, key=lambda value: value.site.position if value.site else 0)
    if not isinstance(source, Unknown):
        raise NotAChainError(f"a chain starts from an argument, not from {op_name(source)}")
    definitions = _Definitions(source)
    chain_ops = [definitions.op(op, previous) for previous, op in zip([source, *ops], ops, strict=False)]
    chain = Chain(definitions.source(), chain_ops)
    written = write_chain(chain, limits)
    for number, value in enumerate([source, *ops]):
        if written.types[number : number + 1] != [value.type]:
            raise NotAChainError(f"the type of {value.name}, {value.type}, cannot be defined by shapes alone")
    return chain


def _chained_ops(document: Document) -> Iterator[Value]:
    if problem := next((problem for problem in document.problems if problem.severity == "error"), None):
        raise NotAChainError(f"line {document.source.line(problem.position)} has an error")
    for statement in document.statements:
        value = statement.value
        if value and value.operands and value.formula is None:
            yield value
        elif not _is_scaffolding(statement):
            raise NotAChainError(f"a chain has no place for {statement.name}")


def _is_scaffolding(statement: Statement) -> bool:
    """Functions and terminators, and the constants, sizes and empty tensors that ops take."""
    if statement.name == "builtin.module" or statement.name.endswith(".func") or statement.op.effects == "ends":
        return True
    return statement.value is not None and not statement.op.regions


class _Definitions:
    def __init__(self, source: Unknown) -> None:
        self._source = source
        self._shape: _Entries = list(source.type.dims)
        self._used: set[Value] = {source}
        self._paddings: set[object] = set()

    def source(self) -> ChainSource:
        """Ask last: a dim gets a name once an op uses its size."""
        type_ = self._source.type
        if type_.kind == "scalar":
            raise NotAChainError("a chain starts from a tensor, memref or vector")
        source = ChainSource(self._shape, type_.kind, type_.element)
        if isinstance(type_.layout, Layout):
            source.strides, source.offset = list(type_.layout.strides), type_.layout.offset
        return source

    def _entry(self, index: Index) -> int | str:
        value, own = inline(index), as_symbol(index)
        if isinstance(value, int):
            return value
        if own and own.dim is None and value in self._source.shape:
            dim = self._source.shape.index(value)
            name = self._shape[dim] = self._shape[dim] or own.name
            return name
        if not own or own.definition is not None or own.facts:
            raise NotAChainError(f"{show(index)} is computed, and a chain has only numbers and names")
        return own.name

    def _entries(self, indices: Iterable[Index]) -> _Entries:
        return list(map(self._entry, indices))

    def _take_argument(self, value: Value, user: Value) -> None:
        """An operand that the chain makes a new argument for."""
        if not isinstance(value, Unknown) or value in self._used:
            raise NotAChainError(f"{user.name} takes {value.name}, which is not an argument of its own")
        self._used.add(value)

    def op(self, op: Value, previous: Value) -> ChainOp:
        name, dims = op_name(op), _Entries(op.type.dims)
        if previous is not op.operands[0] and not (name == "tensor.concat" and previous in op.operands):
            raise NotAChainError(f"{op.name} does not continue the chain from {previous.name}")
        match op:
            case Expand():
                return ChainOp("expand_shape", list(map(list, op.groups)), self._output_shape(op))
            case Collapse():
                return ChainOp("collapse_shape", list(map(list, op.groups)))
            case Slice() if name == "vector.extract":
                position = op.window[: len(op.window) - len(op.kept)]
                return ChainOp("extract", position=self._entries(part.offset for part in position))
            case Slice() | Insert() if not name.startswith("vector."):
                return self._windowed(op)
            case Transpose():
                return ChainOp("transpose", permutation=list(op.permutation))
            case Cast():
                return ChainOp("cast", shape=dims)
            case ShapeCast() | Broadcast():
                return ChainOp("shape_cast" if isinstance(op, ShapeCast) else "broadcast", shape=dims)
            case Composite() if op.type.kind == "tensor" and (found := self._on_tensors(op, previous)):
                return found
        raise NotAChainError(f"a chain has no place for {name}")

    def _output_shape(self, op: Expand) -> _Entries:
        """A computed size that its group leaves no choice of is a -1."""
        entries: _Entries = []
        for group, extent in zip(op.groups, op.source.shape, strict=True):
            sizes = tuple(op.output_shape[dim] for dim in group)
            computed = [size for size in sizes if (own := as_symbol(size)) and own.definition is not None]
            free = next((size for size in computed if not isinstance(inline(size), int)), None)
            asked = tuple(INFERRED if size == free else inline(size) for size in sizes)
            is_inferred = (
                asked.count(INFERRED) == 1 and product(asked) != 0 and inline(free or 0) not in self._source.shape
            )
            if is_inferred and with_inferred_size(asked, inline(extent)) == tuple(map(inline, sizes)):
                sizes = tuple(INFERRED if size == free else size for size in sizes)
            entries += self._entries(sizes)
        return entries if op.groups else self._entries(op.output_shape)

    def _windowed(self, op: Slice | Insert) -> ChainOp:
        offsets, sizes, strides = (self._entries(part[field] for part in op.window) for field in range(3))
        found = ChainOp("subview" if op.type.kind == "memref" else "extract_slice", None, None, offsets, sizes, strides)
        if isinstance(op, Slice):
            found.drop = [dim for dim in range(len(op.window)) if dim not in op.kept]
        elif op.dest.operands or op.dest is self._source:
            raise NotAChainError(f"{op.name} inserts into a value of the chain")
        else:
            found.op, found.shape = "insert_slice", list(op.dest.type.dims)
        return found

    def _on_tensors(self, value: Composite, previous: Value) -> ChainOp | None:
        op = value.op
        match op.name.partition(".")[2]:
            case "transpose":
                return ChainOp("transpose", permutation=list(op.integers("permutation")))
            case "broadcast":
                added = op.integers("dimensions")
                sizes = [self._entry(n) if d in added else value.type.dims[d] for d, n in enumerate(value.shape)]
                return ChainOp("broadcast", shape=sizes, dimensions=list(added))
            case "pad":
                self._pad_with(padding_value(op), value)
                return ChainOp("pad", low=self._entries(op.indices("low")), high=self._entries(op.indices("high")))
            case "concat":
                return self._concat(value, previous)
            case "pack" | "unpack":
                return self._packing(value)
        return None

    def _pad_with(self, padding: Value | None, user: Value) -> None:
        self._paddings.add(getattr(padding, "elements", padding))  # equal constants are one value
        if padding is None or len(self._paddings) > 1:
            raise NotAChainError(f"a chain pads with one value throughout, and {user.name} does not")

    def _concat(self, value: Composite, previous: Value) -> ChainOp:
        inputs, dim = value.op.values("inputs"), value.op.get("dim", int)
        own = inputs.index(previous)
        for other in (*inputs[:own], *inputs[own + 1 :]):
            self._take_argument(other, value)
        sizes = _Entries(part.type.dims[dim] for part in inputs)
        return ChainOp("concat", dim=dim, before=sizes[:own], after=sizes[own + 1 :])

    def _packing(self, value: Composite) -> ChainOp:
        op, tiling = value.op, Tiling.of(value.op)
        is_in_order = list(tiling.outer_order) == sorted(tiling.outer_order)
        found = ChainOp("pack", inner_dims_pos=list(tiling.positions))
        found.outer_dims_perm = None if is_in_order else list(tiling.outer_order)
        if op.name.endswith(".unpack"):
            covered = tiling.covered_shape(op.value("source").shape)
            is_whole = tuple(map(inline, value.shape)) == tuple(map(inline, covered))
            found.op, found.shape = "unpack", None if is_whole else self._entries(value.shape)
            return found
        if needs_padding(tiling, op.value("source")):
            self._pad_with(op.optional("padding_value"), value)
        found.inner_tiles = self._entries(tiling.tiles)
        return found
