"""The slices of tensors and memrefs, which MLIR defines alike."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from rewrite_core.algebra.geometry import Range, Window, whole
from rewrite_core.algebra.index import Poly
from rewrite_core.dialects.common import require_kind
from rewrite_core.dialects.formats import read_only
from rewrite_core.ir.definition import Inferred, OpDefinition, Spelling
from rewrite_core.ir.errors import InvalidError
from rewrite_core.ir.inference import slice_type, strided_layout
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Slice, Value, Windowed
from rewrite_core.ir.types import Layout, Type, show_dims, show_static, static
from rewrite_core.ir.verify import verify_slice, verify_window
from rewrite_core.limits import remembered
from rewrite_core.syntax.directives import attributes, last_result_type, mixed, operand, type_of
from rewrite_core.syntax.format import Format, sequence
from rewrite_core.syntax.op_reader import OpReader

MOST_TYPES = 64


def _note_short_slices(reader: OpReader) -> None:
    """LLVM 13 let a slice leave out trailing dims. Its `func` tells that from a mistake in today's syntax."""
    if reader.parser.versions.newest <= 14:
        reader.fields["may be short"] = True


WINDOW = sequence(mixed("offsets"), " ", mixed("sizes"), " ", mixed("strides"), read_only(_note_short_slices))


def listed_ranges(op: Instance) -> Window:
    offsets, sizes, strides = op.indices("offsets"), op.indices("sizes"), op.indices("strides")
    if not len(offsets) == len(sizes) == len(strides):
        raise InvalidError(f"the slice has {len(offsets)} offsets, {len(sizes)} sizes and {len(strides)} strides")
    return tuple(map(Range, offsets, sizes, strides))


def window_of(op: Instance, around: Value) -> Window:
    window = listed_ranges(op)
    return window + whole(around.shape[len(window) :]) if op.has("may be short") else window


def window_fields(op: Windowed) -> dict[str, Any]:
    offsets, sizes, strides = zip(*op.window, strict=True) if op.window else ((), (), ())
    return {"offsets": offsets, "sizes": sizes, "strides": strides}


_verify_known_slice = remembered(4096)(verify_slice)


def kept_dims(around: Type, window: Window, part: Type) -> tuple[int, ...]:
    """Verifies the slice. A static one is asked about several times, and real models repeat them."""
    is_static = Poly not in map(type, itertools.chain.from_iterable(window))
    return (_verify_known_slice if is_static else verify_slice)(around, window, part)


def _infer(op: Instance) -> Iterator[Inferred]:
    """One for each choice of unit dims to drop, where that gives another type."""
    source = require_kind(op.value("source").type, op.name.partition(".")[0])
    verify_window(source, window := window_of(op, op.value("source")))
    units = [dim for dim, part in enumerate(window) if part.size == 1]
    seen: set[Type] = set()
    choices = itertools.chain.from_iterable(itertools.combinations(units, count) for count in range(len(units) + 1))
    for dropped in itertools.islice(choices, MOST_TYPES * MOST_TYPES):
        kept = [dim for dim in range(len(window)) if dim not in dropped]
        type_ = slice_type(source, window, kept)
        if type_ not in seen and len(seen) < MOST_TYPES:
            seen.add(type_)
            with suppress(InvalidError):  # LLVM cannot tell some choices from their strides
                verify_slice(source, window, type_)
                yield Inferred((type_,), _arithmetic(source, window, kept, type_), _drops(dropped))


def _drops(dims: Sequence[int]) -> str:
    if not dims:
        return ""
    return f"drops {'dim' if len(dims) == 1 else 'dims'} {', '.join(map(str, dims))}"


def _arithmetic(source: Type, window: Window, kept: Sequence[int], result: Type) -> list[str]:
    lines = [f"shape = the sizes of dims {list(kept)} = {show_dims(result.dims)}"]
    if isinstance(result.layout, Layout):
        strides, offset = strided_layout(source)
        for dim, stride in zip(kept, result.layout.strides, strict=True):
            factors = f"{show_static(strides[dim])}*{show_static(static(window[dim].stride))}"
            lines.append(f"stride of dim {dim} = {factors} = {show_static(stride)}")
        terms = [
            f"{show_static(static(part.offset))}*{show_static(stride)}"
            for part, stride in zip(window, strides, strict=True)
        ]
        lines.append(f"offset = {' + '.join([show_static(offset), *terms])} = {show_static(result.layout.offset)}")
    return lines


def slice_op(name: str, kind: str) -> OpDefinition:
    def parts(op: Instance) -> tuple[Value, Window, tuple[int, ...]]:
        source = op.value("source")
        window = window_of(op, source)
        return source, window, kept_dims(require_kind(source.type, kind), window, op.type)

    def verify(op: Instance) -> None:
        parts(op)

    return OpDefinition(
        name=name,
        format=Format(" ", operand("source"), WINDOW, attributes(), " : ", type_of("source"), last_result_type("to")),
        effects="pure",
        infer=_infer,
        verify=verify,
        meaning=lambda op, _: [Slice(op.type, *parts(op))],
        spelling=Spelling(
            Slice,
            lambda value: value.source.type.kind == value.type.kind == kind,
            lambda value: {"source": value.source, **window_fields(value)},
        ),
    )
