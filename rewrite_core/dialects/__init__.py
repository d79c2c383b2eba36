"""The op definitions, and reading, verifying and printing by them."""

from rewrite_core.dialects import (
    affine,
    affine_accesses,
    bufferization,
    comparisons,
    constants,
    conversions,
    extended,
    floats,
    functions,
    index,
    index_casts,
    integers,
    iree,
    jumps,
    linalg,
    loops,
    math,
    memref,
    tensor,
    vector,
)
from rewrite_core.dialects.registry import Registry
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.errors import InvalidError, NotModelledError
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Number, Value
from rewrite_core.ir.types import MEMORY
from rewrite_core.ir.verify import INT64
from rewrite_core.limits import Limits
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.parsed import Parsed
from rewrite_core.syntax.parser import parse as _parse
from rewrite_core.syntax.printer import Printer
from rewrite_core.syntax.translate import translate

_REGISTRY = Registry(
    (
        *affine.DEFINITIONS,
        *bufferization.DEFINITIONS,
        *affine_accesses.DEFINITIONS,
        *comparisons.DEFINITIONS,
        *constants.DEFINITIONS,
        *conversions.DEFINITIONS,
        *extended.DEFINITIONS,
        *floats.DEFINITIONS,
        *functions.DEFINITIONS,
        *index.DEFINITIONS,
        *index_casts.DEFINITIONS,
        *integers.DEFINITIONS,
        *jumps.DEFINITIONS,
        *linalg.DEFINITIONS,
        *iree.DEFINITIONS,
        *loops.DEFINITIONS,
        *math.DEFINITIONS,
        *memref.DEFINITIONS,
        *tensor.DEFINITIONS,
        *vector.DEFINITIONS,
    )
)
DEFINITIONS = _REGISTRY.definitions


def parse(text: str, limits: Limits) -> Parsed:
    """The structure alone."""
    return _parse(text, _REGISTRY, limits)


def read(text: str, limits: Limits) -> Document:
    return translate(parse(text, limits))


def op_name(value: Value) -> str:
    """The name that LLVM 22 has for the op behind a value."""
    if definition := _REGISTRY.definition_of(value):
        return definition.name
    return "arith.constant" if isinstance(value, Number) else "unknown"


def instance_of(value: Value) -> Instance:
    if isinstance(value, Composite):
        return value.op
    if isinstance(value, Number):
        return Instance(DEFINITIONS["arith.constant"], {"value": value.index}, (value.type,))
    definition = _REGISTRY.definition_of(value)
    if not definition or not definition.spelling:
        sources = " and ".join(str(operand.type) for operand in value.operands)
        raise InvalidError(f"no one op is this {type(value).__name__.lower()}, from {sources} to {value.type}")
    return Instance(definition, definition.spelling.fields(value), (value.type,))


def verify(value: Value) -> None:
    """Runs LLVM 22's verifier on an op that a rule built."""
    spelled = value.type.numbers if value.type.layout else value.type.dims
    for number in (*value.indices, *spelled):
        if isinstance(number, int) and number not in INT64:
            raise InvalidError(f"{number} does not fit in 64 bits")
    op = instance_of(value)
    try:
        op.definition.verify(op)
    except NotModelledError as error:
        raise InvalidError(str(error)) from None


def print_op(value: Value, printer: Printer = Printer()) -> str:  # noqa: B008 - immutable
    """A value that no op is behind, such as an argument, is described in a comment."""
    if not (isinstance(value, Number) or _REGISTRY.definition_of(value)):
        return f"// {value.name} : {value.type}"
    op = instance_of(value)
    if len(op.result_types) > 1:
        return printer.op(op, [f"{value.name.partition('#')[0]}:{len(op.result_types)}"])
    return printer.op(op, [] if value.type is MEMORY else [value.name])
