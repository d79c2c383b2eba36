"""`vector.extract` and `vector.insert`, which index the leading dims of a vector."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rewrite_core.algebra.geometry import Shape, Window, at_position, whole
from rewrite_core.dialects.common import infer_by, require_kind, require_result
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Spelling
from rewrite_core.ir.errors import InvalidError, NotModelledError, SuspectError, require
from rewrite_core.ir.inference import make_slice, slice_type
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Insert, Slice, Value, Windowed
from rewrite_core.ir.verify import verify_position
from rewrite_core.syntax.directives import attributes, mixed, operand, result_type, type_of
from rewrite_core.syntax.format import Directive, Format
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer

LAST_WITHOUT_FROM = 17
_POSITION = mixed("position", keys=("static_position", "position"))


def _read_extracted_types(reader: OpReader) -> None:
    first = reader.typed()
    if reader.cursor.accept("from"):
        reader.set_results([first])
        reader.types["source"] = [reader.typed()]
        reader.saw_spelling(LAST_WITHOUT_FROM + 1, 99)
    else:
        reader.types["source"] = [first]
        reader.saw_spelling(13, LAST_WITHOUT_FROM)


def _write_extracted_types(op: Instance, printer: Printer) -> str:
    source = printer.type(op.value("source").type)
    if printer.version > LAST_WITHOUT_FROM:
        return f"{printer.type(op.type)} from {source}"
    require(all(isinstance(index, int) for index in op.indices("position")), "a vector position must be constant")
    return source


def _placement(op: Instance, vector: Value) -> tuple[Window, tuple[int, ...]]:
    position = op.indices("position")
    verify_position(require_kind(vector.type, "vector"), position)
    window = at_position(position, vector.shape)
    return window, tuple(range(len(position), len(window)))


def is_position(op: Windowed) -> bool:
    """Whether the window is one index of each leading dim, and all of the others."""
    dropped = len(op.window) - len(op.kept)
    return op.kept == tuple(range(dropped, len(op.window))) and op.window[dropped:] == whole(op.extents[dropped:])


def position_of(op: Windowed) -> Shape:
    return tuple(part.offset for part in op.window[: len(op.window) - len(op.kept)])


def _position(op: Windowed) -> Shape:
    require(is_position(op), "a vector position indexes leading dims only, and takes all of the others")
    return position_of(op)


def _extracted(op: Instance) -> Slice:
    return make_slice(op.value("source"), *_placement(op, op.value("source")))


def _infer_extract(op: Instance) -> Iterator[Inferred]:
    yield Inferred((_extracted(op).type,), ["the position removes the leading dims"])


def _verify_extract(op: Instance) -> None:
    wanted = _extracted(op).type
    # LLVM lets a scalar and a vector of one element stand in for each other here.
    alike = {wanted.scalar, wanted.reshaped([1]), wanted.reshaped([1], scalable=(0,))}
    if wanted != op.type and {wanted, op.type} <= alike:
        raise NotModelledError(f"it gives {wanted} as {op.type}")
    require_result(op, wanted)


def drops_dims(op: Slice) -> bool:
    return len(op.kept) < len(op.window) or op.type.kind == "scalar"


def _verify_insert(op: Instance) -> None:
    source, dest = op.value("source").type, op.value("dest")
    require_result(op, dest.type)
    wanted = slice_type(dest.type, *_placement(op, dest))
    if wanted != source:
        accepted = (wanted.kind, wanted.rank, wanted.element) == (source.kind, source.rank, source.element)
        error = SuspectError if accepted else InvalidError  # LLVM 22 compares only the ranks
        raise error(f"this position in {dest.type} holds {wanted}, not {source}")


def _insert(op: Instance, _: Context) -> Sequence[Value]:
    return [Insert(op.type, op.value("source"), *_placement(op, op.value("dest")), op.value("dest"))]


def as_written(value: Value, op: Instance) -> Sequence[Value]:
    """With the alias that the op uses for its type."""
    return [replace(value, type=op.type) if op.type.spelling else value]


DEFINITIONS = (
    OpDefinition(
        name="vector.extract",
        format=Format(
            " ",
            operand("source"),
            _POSITION,
            attributes(),
            " : ",
            Directive(_read_extracted_types, _write_extracted_types),
        ),
        effects="pure",
        infer=_infer_extract,
        verify=_verify_extract,
        meaning=lambda op, _: as_written(_extracted(op), op),
        spelling=Spelling(
            Slice,
            lambda value: value.source.type.kind == "vector" and drops_dims(value),
            lambda value: {"source": value.source, "position": _position(value)},
        ),
    ),
    OpDefinition(
        name="vector.insert",
        format=Format(
            " ",
            operand("source"),
            ", ",
            operand("dest"),
            " ",
            _POSITION,
            attributes(),
            " : ",
            type_of("source"),
            " into ",
            result_type("dest"),
        ),
        effects="pure",
        infer=infer_by(lambda op: op.value("dest").type),
        verify=_verify_insert,
        meaning=_insert,
        spelling=Spelling(
            Insert,
            lambda value: value.type.kind == "vector" and is_position(value),
            lambda value: {"source": value.source, "dest": value.dest, "position": _position(value)},
        ),
    ),
)
