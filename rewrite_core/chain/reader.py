"""Reads MLIR back into shape and slice definitions, where it is one plain chain of ops."""

from collections.abc import Iterable

from rewrite_core.algebra.index import Index, as_symbol, inline
from rewrite_core.algebra.notation import show
from rewrite_core.chain.writer import Chain, ChainOp, ChainSource, write_chain
from rewrite_core.dialects import op_name, read
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import (
    Broadcast,
    Cast,
    Collapse,
    Derived,
    Dim,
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


class NotAChainError(Exception):
    """The message says what definitions cannot express."""


_AROUND_A_CHAIN = ("builtin.module", "func.func", "func.return")


def _may_be_in_chain(statement: Statement) -> bool:
    return bool(statement.results) and not statement.actions


def read_chain(text: str, limits: Limits) -> Chain:
    """The chain has the text's ops and types. Its value names, comments and index constants are not kept."""
    document = read(text, limits)
    if problem := next((problem for problem in document.problems if problem.severity == "error"), None):
        raise NotAChainError(f"line {document.source.line(problem.position)} has an error")
    inner = [statement for statement in document.statements if statement.name not in _AROUND_A_CHAIN]
    if opaque := next((statement for statement in inner if not _may_be_in_chain(statement)), None):
        raise NotAChainError(f"a chain has no place for {opaque.name}")
    ops = [s.value for s in document.statements if s.value and s.value.operands and not isinstance(s.value, Dim)]
    if not ops:
        raise NotAChainError("it has no reshape or slice")
    source = ops[0].operands[0]
    for previous, op in zip([source, *ops], ops, strict=False):
        if op.operands[0] is not previous:
            raise NotAChainError(f"{op.name} does not continue the chain from {previous.name}")
    if not isinstance(source, Unknown):
        raise NotAChainError(f"a chain starts from an argument, not from {op_name(source)}")
    definitions = _Definitions(source)
    chain_ops = list(map(definitions.op, ops))
    chain = Chain(definitions.source(), chain_ops)
    written = write_chain(chain, limits)
    for number, value in enumerate([source, *ops]):
        if written.types[number : number + 1] != [value.type]:
            raise NotAChainError(f"the type of {value.name}, {value.type}, cannot be defined by shapes alone")
    return chain


class _Definitions:
    def __init__(self, source: Unknown) -> None:
        self._source = source
        self._shape: list[int | str | None] = list(source.type.dims)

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
        if own and value in self._source.shape:
            dim = self._source.shape.index(value)
            name = self._shape[dim] = self._shape[dim] or own.name
            return name
        if not own or own.definition is not None or own.facts:
            raise NotAChainError(f"{show(index)} is computed, and a chain has only numbers and names")
        return own.name

    def _entries(self, indices: Iterable[Index]) -> list[int | str | None]:
        return list(map(self._entry, indices))

    def op(self, op: Value) -> ChainOp:
        name, dims = op_name(op), list[int | str | None](op.type.dims)
        match op:
            case Expand():
                return ChainOp("expand_shape", list(map(list, op.groups)), self._entries(op.output_shape))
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
        raise NotAChainError(f"a chain has no place for {name}")

    def _windowed(self, op: Slice | Insert) -> ChainOp:
        offsets, sizes, strides = (self._entries(part[field] for part in op.window) for field in range(3))
        found = ChainOp("subview" if op.type.kind == "memref" else "extract_slice", None, None, offsets, sizes, strides)
        if isinstance(op, Slice):
            found.drop = [dim for dim in range(len(op.window)) if dim not in op.kept]
        elif isinstance(op.dest, Derived) or op.dest is self._source:
            raise NotAChainError(f"{op.name} inserts into a value of the chain")
        else:
            found.op, found.shape = "insert_slice", list(op.dest.type.dims)
        return found
