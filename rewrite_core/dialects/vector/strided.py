"""`vector.extract_strided_slice` and `vector.insert_strided_slice`."""

from collections.abc import Iterator, Sequence
from typing import Any

from rewrite_core.algebra.geometry import Range, Window, whole
from rewrite_core.dialects.common import infer_by, require_kind, require_result
from rewrite_core.dialects.formats import read_bare_attributes
from rewrite_core.dialects.operands import require_same_elements, require_vector
from rewrite_core.dialects.slices import listed_ranges
from rewrite_core.dialects.vector.positions import as_written, drops_dims, is_position
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Spelling
from rewrite_core.ir.errors import require
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Insert, ShapeCast, Slice, Value
from rewrite_core.ir.verify import verify_strided_slice
from rewrite_core.syntax.directives import (
    attributes,
    last_result_type,
    operand,
    result_type,
    type_of,
)
from rewrite_core.syntax.format import Directive, Format, Stored
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer

FIRST_WITH_KEYWORDS = 23


def _keyword_lists(*names: str) -> Directive:
    """` {offsets = [...], sizes = [...]}`, which after LLVM 22 has no braces."""
    braced = attributes(*names)

    def read(reader: OpReader) -> None:
        if reader.cursor.sees("{"):
            reader.saw_spelling(13, FIRST_WITH_KEYWORDS - 1)
        if read_bare_attributes(reader, names):
            reader.saw_spelling(FIRST_WITH_KEYWORDS, 99)
        braced.read(reader)

    def write(op: Instance, printer: Printer) -> str:
        if printer.version < FIRST_WITH_KEYWORDS:
            return braced.write(op, printer)
        lists = ", ".join(f"{name} = {printer.attribute(op.fields[name])}" for name in names)
        return f" {lists}{printer.dictionary(op, ())}"

    return Directive(read, write, (), tuple(map(Stored, names)))


def _strided_window(op: Instance) -> Window:
    source = op.value("source")
    rank, listed = require_kind(source.type, "vector").rank, listed_ranges(op)
    require(len(listed) <= rank, f"the slice has {len(listed)} dims, but {source.type} has {rank}")
    # In a scalable dim the size counts in units of vscale.
    parts = zip(listed, source.type.dims, source.shape, strict=False)
    window = tuple(part._replace(size=extent) if part.size == base else part for part, base, extent in parts)
    window += whole(source.shape[len(window) :])
    verify_strided_slice(source, window)
    return window


def _strided_slice(op: Instance) -> Value:
    source, window = op.value("source"), _strided_window(op)
    return make_slice(source, window) if window else ShapeCast(source.type, source)


def _infer_strided_slice(op: Instance) -> Iterator[Inferred]:
    yield Inferred((_strided_slice(op).type,), ["shape = the sizes, then the dims that they leave out"])


def _strided_fields(op: Slice) -> dict[str, Any]:
    offsets, strides = tuple(part.offset for part in op.window), tuple(part.stride for part in op.window)
    return {"source": op.source, "offsets": offsets, "sizes": op.type.dims, "strides": strides}


def _verify_insert(op: Instance) -> None:
    source, dest = op.value("valueToStore").type, op.value("dest").type
    offsets, strides = op.integers("offsets"), op.integers("strides")
    require_vector(source, 1)
    require_vector(dest, 1)
    require_same_elements(source, dest)
    require_result(op, dest)
    require(len(offsets) == dest.rank, f"{dest} needs {dest.rank} offsets, not {len(offsets)}")
    require(len(strides) == source.rank, f"{source} needs {source.rank} strides, not {len(strides)}")
    require(source.rank <= dest.rank, f"{source} has more dims than {dest}")
    require(set(strides) == {1}, f"its strides must all be 1, not {list(strides)}")
    added = dest.rank - source.rank
    for dim, (offset, size, extent) in enumerate(zip(offsets, (1,) * added + source.dims, dest.dims, strict=True)):
        last = offset + (size or 0) - 1
        require(
            offset >= 0 and last < (extent or 0), f"it writes {offset} to {last} of dim {dim}, which has size {extent}"
        )
        if dim >= added:
            scalable = dim in dest.scalable
            require(scalable == (dim - added in source.scalable), f"dim {dim} is scalable in only one of the vectors")
            require(
                not scalable or size == extent, f"it must fill the scalable dim {dim}, but writes {size} of {extent}"
            )


def _insert(op: Instance, _: Context) -> Sequence[Value]:
    source, dest = op.value("valueToStore"), op.value("dest")
    added = dest.type.rank - source.type.rank
    window = tuple(map(Range, op.integers("offsets"), (1,) * added + source.shape))
    return (Insert(op.type, source, window, tuple(range(added, len(window))), dest),)


def _insert_fields(op: Insert) -> dict[str, Any]:
    offsets, strides = tuple(part.offset for part in op.window), tuple(op.window[dim].stride for dim in op.kept)
    return {"valueToStore": op.source, "dest": op.dest, "offsets": offsets, "strides": strides}


EXTRACT_STRIDED_SLICE = OpDefinition(
    name="vector.extract_strided_slice",
    format=Format(
        " ",
        operand("source"),
        _keyword_lists("offsets", "sizes", "strides"),
        " : ",
        type_of("source"),
        last_result_type("to"),
    ),
    effects="pure",
    infer=_infer_strided_slice,
    verify=lambda op: require_result(op, _strided_slice(op).type),
    meaning=lambda op, _: as_written(_strided_slice(op), op),
    spelling=Spelling(
        Slice, lambda value: value.source.type.kind == "vector" and not drops_dims(value), _strided_fields
    ),
)
INSERT_STRIDED_SLICE = OpDefinition(
    name="vector.insert_strided_slice",
    format=Format(
        " ", operand("valueToStore"), ", ", operand("dest"), _keyword_lists("offsets", "strides"), " : ",
        type_of("valueToStore"), " into ", result_type("dest"),
    ),
    effects="pure",
    infer=infer_by(lambda op: op.value("dest").type),
    verify=_verify_insert,
    meaning=_insert,
    spelling=Spelling(Insert, lambda op: op.type.kind == "vector" and not is_position(op), _insert_fields),
)  # fmt: skip
DEFINITIONS = (EXTRACT_STRIDED_SLICE, INSERT_STRIDED_SLICE)
