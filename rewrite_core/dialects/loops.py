"""What the loops of `scf` and `affine`, and `scf.if`, mean."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rewrite_core.algebra.conditions import all_of, at_least
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Index, Symbol, substitute
from rewrite_core.dialects import loop_syntax
from rewrite_core.dialects.affine import require_divisors
from rewrite_core.dialects.common import always_valid, does_nothing
from rewrite_core.dialects.formats import terminator
from rewrite_core.dialects.tensor.slices import inserted
from rewrite_core.ir.control import Body, Branch, Loop, LoopRange
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, no_results
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value
from rewrite_core.ir.types import BOOL
from rewrite_core.syntax.format import Directive, Format


def _one_block(op: Instance, number: int, ranges: Sequence[LoopRange] = ()) -> Body:
    blocks = op.blocks(number, ranges)
    require(len(blocks) == 1, "its region is not one block", NotModelledError)
    return blocks[0]


def _require_yield(op: Instance, body: Body, context: Context) -> None:
    if not op.result_types and not body.results:
        return
    last = body.statements[-1] if body.statements else None
    require(
        last and last.instance and last.op.effects == "ends", "its region does not end in a yield", NotModelledError
    )
    context.require_types(body, op.result_types, f"the {op.name} gives")


def _loop(op: Instance, context: Context, ranges: Sequence[LoopRange], body: Body, parallel: bool) -> Sequence[Value]:
    initial = op.values("inits")
    require(len(body.arguments) == len(ranges) + len(initial), "its region has the wrong number of arguments")
    require(tuple(value.type for value in initial) == op.result_types, "it must give the types that it starts from")
    results = context.unknown_results(op.result_types)
    context.perform(Loop(tuple(ranges), initial, body, results, parallel), body.memory_after is not body.memory_before)
    return results


def _for(op: Instance, context: Context) -> Sequence[Value]:
    lower, upper, step = (op.value(name).number for name in ("lowerBound", "upperBound", "step"))
    if op.flag("unsignedCmp") and not Facts().proves(all_of(at_least(bound, 0) for bound in (lower, upper, step))):
        raise NotModelledError("its bounds are unsigned")
    ranges = [LoopRange((lower,), (upper,), step)]
    _require_yield(op, body := _one_block(op, 0, ranges), context)
    return _loop(op, context, ranges, body, parallel=False)


def _affine_bound(op: Instance, name: str, context: Context) -> Shape:
    map_, operands = op.affine_map(f"{name}Map"), op.indices(f"{name}Operands")
    require_divisors(map_, operands, context)
    return map_.applied(operands)


def _affine_for(op: Instance, context: Context) -> Sequence[Value]:
    lowers, uppers = (_affine_bound(op, name, context) for name in ("lowerBound", "upperBound"))
    require(lowers and uppers, "a bound's map has no result")
    ranges = [LoopRange(lowers, uppers, op.index("step"))]
    _require_yield(op, body := _one_block(op, 0, ranges), context)
    return _loop(op, context, ranges, body, parallel=False)


def _ranges(op: Instance) -> list[LoopRange]:
    lowers, uppers, steps = op.indices("lowerBound"), op.indices("upperBound"), op.indices("step")
    require(len(lowers) == len(uppers) == len(steps), "its lower bounds, upper bounds and steps differ in number")
    return [LoopRange((lower,), (upper,), step) for lower, upper, step in zip(lowers, uppers, steps, strict=True)]


def _forall(op: Instance, context: Context) -> Sequence[Value]:
    """The iterations write to different elements, so they may as well run in order, each inserting its slices."""
    body = _one_block(op, 0, ranges := _ranges(op))
    current = {argument: argument for argument in body.arguments[len(ranges) :] if argument}
    last = body.statements[-1] if body.statements else None
    if last and last.op.name == "scf.forall.in_parallel":
        if not last.instance:
            raise NotModelledError("its terminator is not understood")
        for statement in (statement for block in last.instance.blocks() for statement in block.statements):
            insert = statement.instance
            if not insert or insert.name != "tensor.parallel_insert_slice" or insert.value("dest") not in current:
                raise NotModelledError(f"what {statement.op.name} writes is not known")
            current[insert.value("dest")] = inserted(insert, current[insert.value("dest")])
    return _loop(op, context, ranges, replace(body, results=tuple(current.values())), parallel=True)


def _parallel(op: Instance, context: Context) -> Sequence[Value]:
    """Each `scf.reduce` region folds one value of each iteration into a carried one."""
    body = _one_block(op, 0, ranges := _ranges(op))
    if not op.result_types:
        return _loop(op, context, ranges, body, parallel=True)
    reduce = body.statements[-1].instance if body.statements else None
    if (
        not reduce
        or reduce.name != "scf.reduce"
        or not len(reduce.regions) == len(body.results) == len(op.result_types)
    ):
        raise NotModelledError("its reductions are not understood")
    totals, results = [], []
    for number, value in enumerate(body.results):
        region = _one_block(reduce, number)
        is_plain = not any(statement.actions or statement.op.regions for statement in region.statements)
        if not is_plain or len(region.results) != 1 or len(region.arguments) != 2 or not all(region.arguments):
            raise NotModelledError("its reductions are not understood")
        total, following = filter(None, region.arguments)
        totals.append(total)
        results.append(_substituted(region.results[0], following, value, region))
    body = replace(body, arguments=(*body.arguments, *totals), results=tuple(results))
    return _loop(op, context, ranges, body, parallel=True)


def _substituted(result: Value, argument: Value, value: Value, region: Body) -> Value:
    """A region's result with `value` for one of its arguments."""
    copies = {argument: value}

    def number(symbol: Symbol) -> Index | None:
        return copies[symbol.holder].number if symbol.holder in copies else None

    for statement in region.statements:
        for old in statement.results:
            new = old.mapped(lambda operand: copies.get(operand, operand), lambda index: substitute(index, number))
            copies[old] = new.named(None)
    return copies.get(result, result)


def _if(op: Instance, context: Context) -> Sequence[Value]:
    require(op.value("condition").type == BOOL, "its condition must be an i1")
    blocks = [op.blocks(number) for number in range(len(op.regions))]
    require(blocks and all(len(region) <= 1 for region in blocks), "a region is not one block", NotModelledError)
    nothing = Body((), context.memory, (), (), context.memory)
    then = blocks[0][0] if blocks[0] else nothing
    others = [region[0] for region in blocks[1:] if region]
    require(others or not op.result_types, "it has results, so it needs an else")
    for body in (then, *others):
        _require_yield(op, body, context)
    results = context.unknown_results(op.result_types)
    may_write = any(body.memory_after is not body.memory_before for body in (then, *others))
    context.perform(Branch(op.value("condition"), then, others[0] if others else None, results), may_write)
    return results


def _control_op(name: str, syntax: Directive, meaning: Callable[[Instance, Context], Sequence[Value]]) -> OpDefinition:
    return OpDefinition(
        name=name,
        format=Format(syntax, unreadable="warning", printed="generic"),
        effects="regions",
        infer=lambda op: [Inferred(tuple(value.type for value in op.fields.get("inits") or ()))],
        verify=always_valid,  # what there is to verify needs the body, which `meaning` gives its bounds
        meaning=meaning,
        spelling=None,
    )


def _ending_with_regions(name: str, syntax: Directive) -> OpDefinition:
    return OpDefinition(
        name=name,
        format=Format(syntax, unreadable="warning", printed="generic"),
        effects="ends",
        infer=no_results,
        verify=always_valid,
        meaning=does_nothing,  # the loop around it looks inside
        spelling=None,
    )


DEFINITIONS = (
    _control_op("scf.for", loop_syntax.FOR, _for),
    _control_op("scf.forall", loop_syntax.FORALL, _forall),
    _control_op("scf.parallel", loop_syntax.PARALLEL, _parallel),
    _control_op("scf.if", loop_syntax.IF, _if),
    _control_op("affine.for", loop_syntax.AFFINE_FOR, _affine_for),
    _ending_with_regions("scf.forall.in_parallel", loop_syntax.IN_PARALLEL),
    _ending_with_regions("scf.reduce", loop_syntax.REDUCE),
    terminator("scf.yield"),
    terminator("scf.reduce.return"),
    terminator("affine.yield"),
)
