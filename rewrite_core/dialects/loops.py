"""The loops of `scf` and `affine`, and `scf.if`."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rewrite_core.algebra.conditions import all_of, at_least
from rewrite_core.algebra.facts import Facts
from rewrite_core.dialects.affine import map_application
from rewrite_core.dialects.common import always_valid, does_nothing, read_only, terminator
from rewrite_core.dialects.tensor.slices import inserted
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.control import Body, Branch, Loop, LoopRange
from rewrite_core.ir.definition import Context, Inferred, OpDefinition, Slot, no_results
from rewrite_core.ir.errors import NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Value, position
from rewrite_core.ir.types import BOOL, INDEX
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.format import Directive, Format, Stored
from rewrite_core.syntax.op_reader import Argument, OpReader, Typed

_INDEX = Typed(INDEX, None)


def _read_carried(reader: OpReader, keyword: str, name: str) -> None:
    """`iter_args(%a = %x) -> (T)`"""
    cursor = reader.cursor
    reader.fields[name], reader.result_types = (), ()
    if not cursor.accept(keyword):
        return

    def assignment() -> tuple[Argument, object]:
        argument = Argument(cursor.reference())
        cursor.skip_location()
        cursor.expect("=")
        return argument, reader.use()

    pairs = cursor.listed("()", assignment)
    cursor.expect("->")
    types = reader.types[name] = reader.type_list()
    if len(types) != len(pairs):
        raise ParseError(f"it carries {len(pairs)} values, but has {len(types)} result types")
    reader.set_results(types)
    reader.fields[name] = tuple(use for _, use in pairs)
    reader.arguments += (argument._replace(typed=typed) for (argument, _), typed in zip(pairs, types, strict=True))


def _read_body(reader: OpReader) -> None:
    reader.region()
    if not reader.cursor.starts_line:
        reader.dictionary()


def _read_variable(reader: OpReader) -> None:
    reader.arguments.append(Argument(reader.cursor.reference(), _INDEX))
    reader.cursor.skip_location()


def _read_for(reader: OpReader) -> None:
    cursor = reader.cursor
    reader.fields["unsignedCmp"] = cursor.accept("unsigned")
    _read_variable(reader)
    for keyword, name in (("=", "lowerBound"), ("to", "upperBound"), ("step", "step")):
        cursor.expect(keyword)
        reader.fields[name] = reader.use()
    _read_carried(reader, "iter_args", "inits")
    counter = reader.typed() if cursor.accept(":") else _INDEX
    reader.types |= {name: [counter] for name in ("lowerBound", "upperBound", "step")}
    reader.arguments[0] = reader.arguments[0]._replace(typed=counter)
    _read_body(reader)


def _read_ranges(reader: OpReader) -> None:
    """`(%i, %j) = (0, 0) to (%n, 8) step (1, 2)`, or `(%i, %j) in (%n, 8)`"""
    cursor, fields = reader.cursor, reader.fields
    count = len(cursor.listed("()", lambda: _read_variable(reader)))
    if cursor.accept("in"):
        fields["lowerBound"], fields["upperBound"], fields["step"] = (0,) * count, reader.mixed("()"), (1,) * count
        return
    for keyword, name in (("=", "lowerBound"), ("to", "upperBound"), ("step", "step")):
        cursor.expect(keyword)
        fields[name] = reader.mixed("()")


def _read_forall(reader: OpReader) -> None:
    _read_ranges(reader)
    _read_carried(reader, "shared_outs", "inits")
    _read_body(reader)


def _read_parallel(reader: OpReader) -> None:
    _read_ranges(reader)
    reader.fields["inits"] = reader.cursor.listed("()", reader.use) if reader.cursor.accept("init") else ()
    reader.types["inits"] = reader.type_list() if reader.cursor.accept("->") else ()
    reader.set_results(reader.types["inits"])
    _read_body(reader)


def _read_affine_bound(reader: OpReader, keyword: str, name: str) -> None:
    cursor = reader.cursor
    cursor.accept(keyword)
    if cursor.sees(("#", "affine_map")):
        map_application(f"{name}Map", f"{name}Operands").read(reader)
    elif cursor.sees("%"):
        reader.fields |= {f"{name}Map": AffineMap(0, 1, position(1)), f"{name}Operands": (reader.use(),)}
    else:
        reader.fields |= {f"{name}Map": AffineMap(0, 0, (cursor.integer("a loop bound"),)), f"{name}Operands": ()}


def _read_affine_for(reader: OpReader) -> None:
    cursor = reader.cursor
    _read_variable(reader)
    cursor.expect("=")
    _read_affine_bound(reader, "max", "lowerBound")
    cursor.expect("to")
    _read_affine_bound(reader, "min", "upperBound")
    reader.fields["step"] = cursor.integer() if cursor.accept("step") else 1
    _read_carried(reader, "iter_args", "inits")
    _read_body(reader)


def _read_if(reader: OpReader) -> None:
    reader.fields["condition"], reader.types["condition"] = reader.use(), [Typed(BOOL, None)]
    reader.set_results(reader.type_list() if reader.cursor.accept("->") else ())
    reader.region()
    if reader.cursor.accept("else"):
        _read_body(reader)
    elif not reader.cursor.starts_line:
        reader.dictionary()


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


def _affine_for(op: Instance, context: Context) -> Sequence[Value]:
    names = ("lowerBound", "upperBound")
    lowers, uppers = (op.affine_map(f"{name}Map").applied(op.indices(f"{name}Operands")) for name in names)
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
        require(last.instance, "its terminator is not understood", NotModelledError)
        for statement in (s for block in (last.instance.blocks() if last.instance else ()) for s in block.statements):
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
        is_pure = not any(statement.actions for statement in region.statements)
        if not is_pure or len(region.results) != 1 or len(region.arguments) != 2 or not all(region.arguments):
            raise NotModelledError("its reductions are not understood")
        total, following = filter(None, region.arguments)
        totals.append(total)
        results.append(substituted(region.results[0], following, value, region))
    return _loop(op, context, ranges, replace(body, arguments=(*body.arguments, *totals), results=tuple(results)), True)


def substituted(result: Value, argument: Value, value: Value, region: Body) -> Value:
    """A region's result with `value` for one of its arguments."""
    require(argument.type != INDEX, "it reduces indices", NotModelledError)
    copies = {argument: value}
    for statement in region.statements:
        for old in statement.results:
            copies[old] = old.mapped(lambda operand: copies.get(operand, operand), lambda index: index).named(None)
    return copies.get(result, result)


def _if(op: Instance, context: Context) -> Sequence[Value]:
    require(op.value("condition").type == BOOL, "its condition must be an i1")
    blocks = [op.blocks(number) for number in range(len(op.regions))]
    require(blocks and all(len(region) <= 1 for region in blocks), "a region is not one block", NotModelledError)
    nothing = Body((), context.memory, (), (), context.memory)
    then, *others = next(iter(blocks[0]), nothing), *(region[0] for region in blocks[1:] if region)
    require(others or not op.result_types, "it has results, so it needs an else")
    for body in (then, *others):
        _require_yield(op, body, context)
    results = context.unknown_results(op.result_types)
    may_write = any(body.memory_after is not body.memory_before for body in (then, *others))
    context.perform(Branch(op.value("condition"), then, others[0] if others else None, results), may_write)
    return results


def _read_reduce(reader: OpReader) -> None:
    cursor = reader.cursor
    reader.fields["operands"] = ()
    if cursor.accept("("):
        reader.fields["operands"] = reader.uses()
        if not cursor.accept(":"):  # before LLVM 18, each reduction was an op of its own
            reader.give_up()
        reader.types["operands"] = reader.separated(reader.typed)
        cursor.expect(")")
        reader.separated(reader.region)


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


_INITS = Slot("inits", "value", "many")
_BOUND_NAMES = ("lowerBound", "upperBound", "step")
_BOUND_LISTS = tuple(Slot(name, "index", "many") for name in _BOUND_NAMES)
_STATIC_BOUNDS = tuple(Stored(name, "mixed", (f"static{name[0].upper()}{name[1:]}",)) for name in _BOUND_NAMES)
_AFFINE_BOUNDS = tuple(Slot(f"{name}Operands", "index", "many") for name in _BOUND_NAMES[:2])
DEFINITIONS = (
    _control_op("scf.for", read_only(_read_for, *(Slot(name, "value", "one") for name in _BOUND_NAMES), _INITS), _for),
    _control_op("scf.forall", read_only(_read_forall, *_BOUND_LISTS, _INITS, stored=_STATIC_BOUNDS), _forall),
    _control_op("scf.parallel", read_only(_read_parallel, *_BOUND_LISTS, _INITS), _parallel),
    _control_op("scf.if", read_only(_read_if, Slot("condition", "value", "one")), _if),
    _control_op("affine.for", read_only(_read_affine_for, *_AFFINE_BOUNDS, _INITS), _affine_for),
    _ending_with_regions("scf.forall.in_parallel", read_only(_read_body)),
    _ending_with_regions("scf.reduce", read_only(_read_reduce, Slot("operands", "value", "many"))),
    terminator("scf.yield"),
    terminator("scf.reduce.return"),
    terminator("affine.yield"),
)
