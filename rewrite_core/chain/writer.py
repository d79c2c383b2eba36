"""Shape and slice definitions, written out as an MLIR function with inferred result types."""

from dataclasses import dataclass, replace

from rewrite_core.chain.definitions import Chain, ChainOp
from rewrite_core.chain.operands import Operands
from rewrite_core.chain.ops import CHAIN_OPS
from rewrite_core.ir.errors import InvalidError, NotModelledError, require
from rewrite_core.ir.primitives import Unknown, Value
from rewrite_core.ir.types import Type
from rewrite_core.limits import LimitError, Limits, check_time
from rewrite_core.syntax.cursor import ParseError


@dataclass
class ChainText:
    """The function for the valid ops. If one is not, `error` says why and `failed` is its index (-1: the source)."""

    mlir: str
    types: list[Type]  # of the source, and after each valid op
    error: str | None = None
    failed: int | None = None


def write_chain(chain: Chain, limits: Limits) -> ChainText:
    operands, written = Operands(chain, limits), ChainText("", [])
    values: list[Value] = []
    try:
        values.append(operands.source(chain.source))
        for op in chain.ops:
            check_time()
            values.append(_write_op(op, values[-1], operands))
    except (InvalidError, NotModelledError, ParseError, LimitError) as error:
        place = f"op {len(values)} ({chain.ops[len(values) - 1].op})" if values else "the source"
        written.error, written.failed = f"{place}: {error}", len(values) - 1
    if values:
        written.mlir, written.types = operands.function.text(values[-1:]), [value.type for value in values]
    return written


def _write_op(op: ChainOp, source: Value, operands: Operands) -> Value:
    definition = CHAIN_OPS[op.op]
    require(source.type.kind in definition.kinds, f"it takes a {' or a '.join(definition.kinds)}, not {source.type}")
    result = definition.build(op, source, operands)
    if result.type.rank > operands.limits.rank:
        raise LimitError(f"its result has more dims than the rank limit of {operands.limits.rank}")
    return _as_typed(operands.function.add(result))


def _as_typed(value: Value) -> Value:
    """The next op sees a size as a number only where the type has one, as LLVM's verifier does."""
    assert value.site
    unknown = Unknown.of(value.type, value.site)
    pairs = zip(value.shape, unknown.shape, strict=True)
    return replace(unknown, sizes=tuple(named if isinstance(size, int) else size for size, named in pairs))
