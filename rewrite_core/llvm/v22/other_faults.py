"""Transformations that no rule of Reslice resembles. Of these, only the defects are modelled."""

from collections.abc import Iterator

from rewrite_core.algebra.notation import show
from rewrite_core.ir.control import Loop, Statement
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Insert, Value
from rewrite_core.llvm.pattern import Pattern, Review, Uses
from rewrite_core.llvm.triggers import CANONICALIZE, VECTORIZE_INSERTS
from rewrite_core.llvm.v22.indices import constant, resolved
from rewrite_core.llvm.v22.operands import first, misplaced_dims

VECTORIZE = Pattern("vectorizeAsInsertSliceOp", VECTORIZE_INSERTS, "", "tensor.insert_slice")
INLINE = Pattern("ForallOpSingleOrZeroIterationDimsFolder", CANONICALIZE, "", "scf.forall")


def other_faults(statement: Statement, uses: Uses) -> Iterator[Review]:
    if statement.name == VECTORIZE.ops and isinstance(statement.value, Insert):
        yield (review := Review(VECTORIZE, statement.value, uses))
        _vectorized_insert(statement.value, review)
    elif statement.name == INLINE.ops and statement.instance and statement.results:
        yield (review := Review(INLINE, statement.results[0], uses))
        _inlined_forall(statement, statement.instance, review)


def _vectorized_insert(op: Insert, review: Review) -> None:
    """It writes a static source as one vector, densely, into the last dims."""
    if not all(op.source.type.dims):
        return
    last_dims = list(range(len(op.window) - len(op.kept), len(op.window)))
    if misplaced_dims(op, last_dims):
        review.goes_wrong("wrong", f"it writes the source along dims {last_dims}, and not {list(op.kept)}")
    strided = (
        f"it ignores the stride of dim {dim}, which is {show(part.stride)}"
        for dim, part in enumerate(op.window)
        if part.size != 1 and resolved(part.stride) != 1
    )
    review.goes_wrong("wrong", first(strided))


def _runs_once(loop: Loop) -> bool:
    for lowers, uppers, step in loop.ranges:
        lower, upper, stride = constant(lowers[0]), constant(uppers[0]), constant(step)
        if lower is None or upper is None or stride is None or not 0 < upper - lower <= stride:
            return False
    return True


def _inlined_forall(statement: Statement, op: Instance, review: Review) -> None:
    """A loop of one trip is inlined, and its nth result becomes its nth insert. Unused results have gone by then."""
    loop = next(action for action in statement.actions if isinstance(action, Loop))
    ending = op.body().statements[-1].instance if op.body().statements else None
    if op.fields.get("mapping") or not _runs_once(loop) or not ending or ending.name != "scf.forall.in_parallel":
        return
    outputs = zip(op.body().arguments[len(loop.ranges) :], statement.results, strict=True)
    results: dict[Value | None, Value] = {output: result for output, result in outputs if review.uses(result)}
    inserts = (insert.instance for block in ending.blocks() for insert in block.statements if insert.instance)
    written = [results[dest] for insert in inserts if (dest := insert.value("dest")) in results]
    for result, taken in zip((result for result in results.values() if result in written), written, strict=False):
        if result is not taken:
            defect = f"the loop runs once, and {result.name} becomes what it writes to {taken.name}"
            review.goes_wrong("wrong" if result.type == taken.type else "invalid", defect)
    twice = (result for result in results.values() if written.count(result) > 1)
    review.goes_wrong("wrong", first(f"the loop runs once, and only one insert into {r.name} is kept" for r in twice))
