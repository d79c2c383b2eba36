"""The regions that give one element: checking how they end, and making one that only yields a value."""

from collections.abc import Sequence

from rewrite_core.algebra.site import Site
from rewrite_core.dialects.constants import CONSTANT
from rewrite_core.dialects.formats import terminator
from rewrite_core.ir.control import Body, Statement
from rewrite_core.ir.definition import OpDefinition
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Operation
from rewrite_core.ir.primitives import Clobber, Constant, Value
from rewrite_core.ir.scope import Scope

LINALG_YIELD, TENSOR_YIELD = terminator("linalg.yield"), terminator("tensor.yield")


def body_ending_in(ending: OpDefinition, op: Instance) -> Body:
    body = op.body()
    require(body.statements and body.statements[-1].op.name == ending.name, f"its region must end in {ending.name}")
    require(body.statements[-1].instance, f"its {ending.name} is not understood", NotModelledError)
    return body


def _statement(op: Instance, results: tuple[Value, ...], memory: Value) -> Statement:
    """For an op that stands in no text."""
    definition, sites = op.definition, tuple(result.site for result in results if result.site)
    written = Operation(
        name=op.name, operands=(), results=sites, result_types=op.result_types, fields={}, regions=(),
        effects=definition.effects, definition=definition, span=(0, 0), name_start=0, scope=Scope(None), generic=False,
        attributes="", location="", spans={},
    )  # fmt: skip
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
