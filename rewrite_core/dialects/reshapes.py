"""The reshapes, casts and dims of tensors and memrefs, which MLIR defines alike."""

import itertools
import math
from collections.abc import Iterator, Sequence

from rewrite_core.algebra.conditions import choose, equal, inside
from rewrite_core.algebra.geometry import Groups, Shape
from rewrite_core.algebra.index import floordiv, inline
from rewrite_core.dialects.common import infer_by, require_kind, require_known, require_result
from rewrite_core.dialects.formats import read_only
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Spelling, cannot_infer
from rewrite_core.ir.errors import InvalidError, NotModelledError, require
from rewrite_core.ir.inference import collapse_type, expand_type
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Cast, Collapse, Dim, Expand, Number, Value
from rewrite_core.ir.types import INDEX, Layout, Type, show_dims, show_static, static
from rewrite_core.ir.verify import verify_cast, verify_collapse, verify_expand, verify_groups
from rewrite_core.syntax.directives import attribute, attributes, last_result_type, mixed, operand, optional, type_of
from rewrite_core.syntax.format import Format, sequence
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer

LAST_WITHOUT_OUTPUT_SHAPE = 18
_GIVEN_SHAPE = optional("output_shape", " output_shape ", mixed("output_shape"), even_if_empty=True)
_SOURCE_AND_GROUPS = sequence(" ", operand("source"), " ", attribute("reassociation"))
_TYPES = sequence(attributes(), " : ", type_of("source"), last_result_type("into"))
CONVERTED = sequence(" ", operand("source"), attributes(), " : ", type_of("source"), last_result_type("to"))
CONVERSION = Format(CONVERTED)


def _note_spelling(reader: OpReader) -> None:
    if reader.fields.get("output_shape") is None:
        reader.saw_spelling(13, LAST_WITHOUT_OUTPUT_SHAPE)
    else:
        reader.saw_spelling(LAST_WITHOUT_OUTPUT_SHAPE + 1, 99)


def _before_output_shape(op: Instance, printer: Printer) -> Instance:
    if printer.version > LAST_WITHOUT_OUTPUT_SHAPE:
        return op
    _implied_shape(op)
    return op.changed(output_shape=None)


def _implied_shape(op: Instance) -> Shape:
    """Before `output_shape`, a group could have one dynamic dim, and it took what the others left."""
    dims, groups = op.type.dims, op.groups("reassociation")
    require(groups or None not in dims, "a dynamic result needs an output_shape")
    shape: Shape = ()
    for number, (group, extent) in enumerate(zip(groups, op.value("source").shape, strict=True)):
        known = [size for dim in group if (size := dims[dim]) is not None]
        if len(known) < len(group) and (len(known) < len(group) - 1 or 0 in known):
            raise InvalidError(f"the sizes of group {number} do not follow from the types, so it needs an output_shape")
        shape += tuple(floordiv(extent, math.prod(known)) if (size := dims[dim]) is None else size for dim in group)
    return shape or tuple(size or 0 for size in dims)


def _given_shape(op: Instance) -> Shape | None:
    return op.indices("output_shape") if op.has("output_shape") else None


def _expanded_strides(result: Type, groups: Groups) -> Iterator[str]:
    if isinstance(result.layout, Layout):
        strides = [show_static(stride) for stride in result.layout.strides]
        for outer, inner in (pair for group in groups for pair in itertools.pairwise(group)):
            yield f"stride {outer} = {strides[inner]}*{show_static(result.dims[inner])} = {strides[outer]}"


def expand_op(kind: str) -> OpDefinition:
    def infer(op: Instance) -> Iterator[Inferred]:
        source = require_kind(op.value("source").type, kind)
        groups, given = op.groups("reassociation"), _given_shape(op)
        dims = op.type.dims if given is None else [static(size) for size in given]
        verify_groups(groups, len(dims))
        require(len(groups) == source.rank, f"{source} has rank {source.rank}, but there are {len(groups)} groups")
        result = expand_type(source, groups, dims)
        verify_expand(source, groups, given, result)
        yield Inferred((result,), [f"shape = {show_dims(dims)}", *_expanded_strides(result, groups)])

    def verify(op: Instance) -> None:
        verify_expand(
            require_kind(op.value("source").type, kind), op.groups("reassociation"), _given_shape(op), op.type
        )
        if not op.has("output_shape"):
            _implied_shape(op)

    def meaning(op: Instance, _: Context) -> Sequence[Value]:
        shape = op.indices("output_shape") if op.has("output_shape") else _implied_shape(op)
        return [Expand(op.type, op.value("source"), op.groups("reassociation"), shape)]

    note = read_only(_note_spelling)
    return OpDefinition(
        name=f"{kind}.expand_shape",
        format=Format(
            _SOURCE_AND_GROUPS, _GIVEN_SHAPE, note, _TYPES, from_generic=_note_spelling, respell=_before_output_shape
        ),
        effects="pure",
        infer=infer,
        verify=verify,
        meaning=meaning,
        spelling=Spelling(
            Expand,
            lambda value: value.type.kind == kind,
            lambda value: {"source": value.source, "reassociation": value.groups, "output_shape": value.output_shape},
        ),
    )


def collapse_op(kind: str) -> OpDefinition:
    def infer(op: Instance) -> Iterator[Inferred]:
        source, groups = require_kind(op.value("source").type, kind), op.groups("reassociation")
        verify_groups(groups, source.rank)
        result = collapse_type(source, groups)
        verify_collapse(source, groups, result)
        lines = [
            f"dim {number} = {show_dims(source.dims[dim] for dim in group)} = {show_static(result.dims[number])}"
            for number, group in enumerate(groups)
        ]
        if result.layout:
            lines.append("each stride is that of its group's innermost dim longer than 1")
        yield Inferred((result,), lines)

    def verify(op: Instance) -> None:
        verify_collapse(require_kind(op.value("source").type, kind), op.groups("reassociation"), op.type)

    return OpDefinition(
        name=f"{kind}.collapse_shape",
        format=Format(_SOURCE_AND_GROUPS, _TYPES),
        effects="pure",
        infer=infer,
        verify=verify,
        meaning=lambda op, _: [Collapse(op.type, op.value("source"), op.groups("reassociation"))],
        spelling=Spelling(
            Collapse,
            lambda value: value.type.kind == kind,
            lambda value: {"source": value.source, "reassociation": value.groups},
        ),
    )


def cast_op(kind: str) -> OpDefinition:
    def meaning(op: Instance, _: Context) -> Sequence[Value]:
        source = op.value("source")
        rank_is_known = isinstance(source, Cast) and (not op.type.ranked or op.type.rank == len(source.shape))
        require(source.type.ranked or rank_is_known, f"the rank of {source.name} is not known", NotModelledError)
        return [Cast(op.type, source)]

    return OpDefinition(
        name=f"{kind}.cast",
        format=CONVERSION,
        effects="pure",
        infer=cannot_infer,
        verify=lambda op: verify_cast(require_kind(op.value("source").type, kind, ranked=False), op.type),
        meaning=meaning,
        spelling=Spelling(Cast, lambda value: value.type.kind == kind, lambda value: {"source": value.source}),
    )


def dim_op(kind: str) -> OpDefinition:
    def note_old_use(reader: OpReader) -> None:
        reader.fields["takes tensors"] = reader.parser.versions.newest <= 14  # as memref.dim once did

    def verify(op: Instance) -> None:
        require_known(type_ := op.value("source").type)
        is_taken = type_.kind == kind or (type_.kind == "tensor" and op.flag("takes tensors"))
        require(is_taken and (type_.rank or not type_.ranked), f"it takes a {kind} that has dims, not {type_}")
        require_result(op, INDEX)

    def meaning(op: Instance, _: Context) -> Sequence[Value]:
        source, position = op.value("source"), op.index("index")
        require(source.type.ranked, f"the rank of {source.name} is not known", NotModelledError)
        if isinstance(dim := inline(position), int) and 0 <= dim < len(source.shape):
            return [Dim(INDEX, source, dim, position)]
        sizes = [Dim(INDEX, source, dim, dim).number for dim in range(len(source.shape))]
        chosen = sizes[0]
        for dim, size in enumerate(sizes[1:], 1):
            chosen = choose(equal(position, dim), size, chosen)
        return [Number(INDEX, chosen, (position,), inside(position, len(sizes)))]

    old_use = read_only(note_old_use)
    return OpDefinition(
        name=f"{kind}.dim",
        format=Format(
            attributes(), " ", operand("source"), ", ", operand("index", "index"), " : ", type_of("source"), old_use
        ),
        effects="pure",
        infer=infer_by(lambda _: INDEX),
        verify=verify,
        meaning=meaning,
        spelling=Spelling(
            Dim,
            lambda value: value.source.type.kind == kind,
            lambda value: {"source": value.source, "index": value.position},
        ),
    )
