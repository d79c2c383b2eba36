"""IREE's bindings, which are a kernel's arguments, and its loads and stores of whole tensors.

IREE changes these ops freely, so one that does not fit what is known here stays opaque and is never an error.
"""

from collections.abc import Callable, Sequence

from rewrite_core.algebra.conditions import all_of, at_least, equal
from rewrite_core.algebra.geometry import Shape, weights
from rewrite_core.algebra.index import Index, floordiv, inline
from rewrite_core.algebra.notation import show_shape
from rewrite_core.algebra.site import Site
from rewrite_core.dialects.common import always_valid, does_nothing, sizes_of_type
from rewrite_core.dialects.operands import element_bits
from rewrite_core.dialects.slices import kept_dims, listed_ranges
from rewrite_core.ir.attributes import Text
from rewrite_core.ir.control import External
from rewrite_core.ir.definition import Context, OpDefinition, no_results
from rewrite_core.ir.errors import InvalidError, NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Effects
from rewrite_core.ir.primitives import Addressing, Slice, Unknown, Value, View
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import Type
from rewrite_core.syntax.cursor import parse_integer
from rewrite_core.syntax.directives import (
    attribute,
    attributes,
    mixed,
    operand,
    operands,
    optional,
    result_type,
    type_of,
)
from rewrite_core.syntax.format import Directive, Format, Stored, sequence
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer
from rewrite_core.syntax.type_reader import compact

Meaning = Callable[[Instance, Context], Sequence[Value]]
BYTE = 8


def _definition(
    name: str, effects: Effects, meaning: Meaning, *parts: Directive | str, order: Sequence[str] = ()
) -> OpDefinition:
    def tolerant(op: Instance, context: Context) -> Sequence[Value]:
        try:
            return meaning(op, context)
        except InvalidError as error:
            raise NotModelledError(str(error)) from None

    return OpDefinition(
        name=name,
        format=Format(*parts, order=order, unreadable="nothing"),
        effects=effects,
        infer=no_results,
        verify=always_valid,
        meaning=tolerant,
        spelling=None,
    )


def _clause(word: str, name: str) -> Directive:
    """` word(attribute)`, if it is there. What is not a number is kept as text."""

    def read(reader: OpReader) -> None:
        if reader.cursor.accept(word):
            text = compact(reader.parser.types.resolved(reader.cursor.bracketed()[1:-1]))
            reader.fields[name] = parse_integer(text, reader.cursor.limits) if text.isdecimal() else Text(text)

    def write(op: Instance, printer: Printer) -> str:
        return f" {word}({printer.attribute(op.fields[name])})" if op.has(name) else ""

    return Directive(read, write, (), (Stored(name),))


def _dynamic_dims(name: str) -> Directive:
    return optional(name, "{", operands(name, kind="index"), "}")


def _given_sizes(op: Instance, type_: Type) -> Shape:
    return sizes_of_type(type_, op.indices("dims") if op.has("dims") else ())


def _subspan(op: Instance, context: Context) -> Sequence[Value]:
    type_, bits = op.type, element_bits(op.type)
    require(type_.kind == "memref" and type_.ranked and type_.strided, f"a binding of type {type_} is not modelled")
    sizes, layout = _given_sizes(op, type_), type_.strided
    assert layout
    byte_offset = op.index("byte_offset") if op.has("byte_offset") else 0
    offset: Index = 0
    if inline(byte_offset) != 0:
        if not bits or bits % BYTE or type_.element == "index":
            raise NotModelledError(f"its offset is in bytes, and the size of {type_.element} in bytes is not known")
        offset = floordiv(byte_offset * BYTE, bits)
    strides = tuple(
        weight if known is None else known for known, weight in zip(layout.strides, weights(sizes), strict=True)
    )
    number = op.get("binding", int)
    name = f"set({op.get('set', int)}) binding({number})" if op.has("set") else f"binding({number})"
    buffer = Unknown.of(Type("memref", (None,), type_.element), Site(name, 0))
    context.perform(External(name, buffer), may_write=False)
    return (View(type_, buffer, sizes, Addressing(strides, offset)),)


def _window_of(op: Instance, tensor: Type, context: Context) -> Value:
    """The part of the binding that a load or store of `tensor` touches."""
    buffer = op.value("buffer")
    require(buffer.type.kind == "memref" and tensor.kind == "tensor", f"{buffer.type} is not modelled")
    _require_shape(buffer, _given_sizes(op, buffer.type), context)
    window = listed_ranges(op)
    kept = kept_dims(tensor.reshaped(buffer.type.dims), window, tensor)
    return Slice(buffer.type.with_shape(window[dim].size for dim in kept), buffer, window, kept)


def _require_shape(value: Value, shape: Shape, context: Context) -> None:
    def explain(number: IndexMap) -> str:
        return f"{value.name} is {show_shape(map(number, value.shape))}, not {show_shape(map(number, shape))}"

    context.undefined_unless(all_of(map(equal, value.shape, shape)), explain)


def _load(view: Value, op: Instance, context: Context) -> Sequence[Value]:
    _require_alike(view, op.type)
    return (context.load(view, op.type),)


def _store(view: Value, op: Instance, context: Context) -> Sequence[Value]:
    _require_alike(view, op.value("value").type)
    _require_shape(op.value("value"), view.shape, context)
    context.write(view, op.value("value"))
    return ()


def _require_alike(view: Value, tensor: Type) -> None:
    kinds = view.type.kind == "memref" and tensor.kind == "tensor" and view.type.ranked and tensor.ranked
    alike = view.type.rank == tensor.rank and view.type.element == tensor.element and not tensor.attribute
    require(kinds and alike, f"an access to {view.type} as {tensor} is not modelled")


def _given_by_the_host(label: Callable[[Instance], str], lowest: int | None) -> Meaning:
    def meaning(op: Instance, context: Context) -> Sequence[Value]:
        # A pass may add a bound, or rely on one, because of what it knows of the host.
        require(not op.has("upper_bound") and not op.has("alignment"), "a promise about the host is not modelled")
        (value,) = context.unknown_results([op.type])
        context.perform(External(label(op), value), may_write=False)
        if lowest is not None:
            context.undefined_unless(at_least(value.number, lowest), lambda _: f"{label(op)} is less than {lowest}")
        return (value,)

    return meaning


def _workgroup(what: str, lowest: int) -> OpDefinition:
    meaning = _given_by_the_host(lambda op: f"workgroup.{what}[{op.get('dimension', int)}]", lowest)
    bound = optional("upper_bound", " upper_bound ", attribute("upper_bound"))
    parts = "[", attribute("dimension"), "]", bound, _RESULT
    return _definition(f"hal.interface.workgroup.{what}", "pure", meaning, *parts)


def _load_window(op: Instance, context: Context) -> Sequence[Value]:
    return _load(_window_of(op, op.type, context), op, context)


def _store_window(op: Instance, context: Context) -> Sequence[Value]:
    return _store(_window_of(op, op.value("value").type, context), op, context)


def _dispatch_tensor_ops(dialect: str) -> tuple[OpDefinition, ...]:
    lists = [sequence(f", {name} = ", mixed(name)) for name in ("offsets", "sizes", "strides")]
    place = sequence(operand("buffer"), *lists, attributes(), " : ")
    buffer_type = sequence(type_of("buffer"), _dynamic_dims("dims"))
    order = ("buffer", "dims", "offsets", "sizes", "strides")
    load = " ", place, buffer_type, " -> ", result_type()
    store = " ", operand("value"), ", ", place, type_of("value"), " -> ", buffer_type
    return (
        _definition(f"{dialect}.dispatch.tensor.load", "reads", _load_window, *load, order=order),
        _definition(f"{dialect}.dispatch.tensor.store", "writes", _store_window, *store, order=("value", *order)),
    )


_RESULT = sequence(attributes(), " : ", result_type())
_LAYOUT = _clause("layout", "layout")

SUBSPAN = _definition(
    "hal.interface.binding.subspan", "pure", _subspan,
    _LAYOUT, _clause("set", "set"), _clause("binding", "binding"), _clause("type", "descriptor_type"),
    _clause("alignment", "alignment"), optional("byte_offset", " offset", "(", operand("byte_offset", "index"), ")"),
    _clause("flags", "descriptor_flags"), _RESULT, _dynamic_dims("dims"),
)  # fmt: skip
CONSTANT_LOAD = _definition(
    "hal.interface.constant.load", "pure", _given_by_the_host(lambda op: f"constant({op.get('ordinal', int)})", None),
    _LAYOUT, _clause("ordinal", "ordinal"), _clause("alignment", "alignment"), _RESULT,
)  # fmt: skip
LOAD_FROM_BUFFER = _definition(
    "iree_codegen.load_from_buffer", "reads", lambda op, context: _load(op.value("buffer"), op, context),
    " ", operand("buffer"), attributes(), " : ", type_of("buffer"), " -> ", result_type(),
)  # fmt: skip
STORE_TO_BUFFER = _definition(
    "iree_codegen.store_to_buffer", "writes", lambda op, context: _store(op.value("buffer"), op, context),
    " ", operand("value"), ", ", operand("buffer"), attributes(), " : ", type_of("value"), " into ",
    type_of("buffer"),
)  # fmt: skip
COUNT_HINT = _definition("iree_codegen.workgroup_count_hint", "pure", does_nothing, mixed("sizes", "()"), attributes())
DEFINITIONS = (
    SUBSPAN,
    CONSTANT_LOAD,
    LOAD_FROM_BUFFER,
    STORE_TO_BUFFER,
    COUNT_HINT,
    *_dispatch_tensor_ops("iree_tensor_ext"),
    *_dispatch_tensor_ops("flow"),  # their earlier dialect
    _workgroup("id", 0),
    _workgroup("count", 1),
    _workgroup("size", 1),
)
