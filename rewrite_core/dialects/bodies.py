"""The regions that give one element: checking how they end, and making one that only yields a value."""

from collections.abc import Sequence

from rewrite_core.algebra.site import Site
from rewrite_core.dialects.common import require_known, terminator
from rewrite_core.dialects.constants import CONSTANT
from rewrite_core.ir.control import Body, Statement
from rewrite_core.ir.definition import OpDefinition
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Operation
from rewrite_core.ir.primitives import Clobber, Constant, Value
from rewrite_core.ir.scope import Scope
from rewrite_core.ir.types import Type

LINALG_YIELD, TENSOR_YIELD = terminator("linalg.yield"), terminator("tensor.yield")


def require_scalar_elements(*types: Type) -> None:
    require_known(*types)
    for type_ in types:
        is_nested = type_.element.startswith(("vector", "memref", "tensor"))
        require(not is_nested, f"the elements of {type_} are not scalars", NotModelledError)


def is_element_of(element: Type, whole: Type) -> bool:
    return not element.surely_differs(whole.scalar)


def body_ending_in(ending: OpDefinition, op: Instance) -> Body:
    body = op.body()
    require(body.statements and body.statements[-1].op.name == ending.name, f"its region must end in {ending.name}")
    require(body.statements[-1].instance, f"its {ending.name} is not understood", NotModelledError)
    return body


def _statement(op: Instance, results: tuple[Value, ...], memory: Value) -> Statement:
    """For an op that stands in no text."""
    definition, sites = op.definition, tuple(result.site for result in results if result.site)
    written = Operation(
        op.name,
        (),
        sites,
        op.result_types,
        {},
        (),
        definition.effects,
        definition,
        (0, 0),
        0,
        Scope(None),
        False,
        "",
        "",
        {},
    )
    return Statement(written, op, results, (), memory, None)


def yielding_body(ending: OpDefinition, arguments: Sequence[Value], value: Value) -> Body:
    """A constant that is not in the program yet is put into the body."""
    memory, statements = Clobber.new(), []
    if isinstance(value, Constant) and value.site is None:
        value = value.named(Site("%cst", 0))
        assert CONSTANT.spelling
        statements.append(
            _statement(Instance(CONSTANT, CONSTANT.spelling.fields(value), (value.type,)), (value,), memory)
        )
    statements.append(_statement(Instance(ending, {"operands": (value,)}, ()), (), memory))
    return Body(tuple(arguments), memory, tuple(statements), (value,), memory)
