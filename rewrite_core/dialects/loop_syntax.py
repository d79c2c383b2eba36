"""Reads the custom forms of the loops of `scf` and `affine`, and of `scf.if`."""

from rewrite_core.dialects.affine import map_application
from rewrite_core.dialects.formats import read_only
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.definition import Slot
from rewrite_core.ir.primitives import position
from rewrite_core.ir.types import BOOL, INDEX
from rewrite_core.syntax.cursor import ParseError
from rewrite_core.syntax.format import Stored
from rewrite_core.syntax.op_reader import OpReader, RegionArgument, Typed

_INDEX = Typed(INDEX, None)
_BOUNDS = {"lowerBound": "=", "upperBound": "to", "step": "step"}  # each with the word before it


def _read_carried(reader: OpReader, keyword: str, name: str) -> None:
    """`iter_args(%a = %x) -> (T)`"""
    cursor = reader.cursor
    reader.fields[name], reader.result_types = (), ()
    if not cursor.accept(keyword):
        return

    def assignment() -> tuple[RegionArgument, object]:
        argument = RegionArgument(cursor.reference())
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
    _read_trailing_attributes(reader)


def _read_trailing_attributes(reader: OpReader) -> None:
    if not reader.cursor.starts_line:
        reader.dictionary()


def _read_variable(reader: OpReader) -> None:
    reader.arguments.append(RegionArgument(reader.cursor.reference(), _INDEX))
    reader.cursor.skip_location()


def _read_for(reader: OpReader) -> None:
    cursor = reader.cursor
    reader.fields["unsignedCmp"] = cursor.accept("unsigned")
    _read_variable(reader)
    for name, keyword in _BOUNDS.items():
        cursor.expect(keyword)
        reader.fields[name] = reader.use()
    _read_carried(reader, "iter_args", "inits")
    counter = reader.typed() if cursor.accept(":") else _INDEX
    reader.types |= {name: [counter] for name in _BOUNDS}
    reader.arguments[0] = reader.arguments[0]._replace(typed=counter)
    _read_body(reader)


def _read_ranges(reader: OpReader) -> None:
    """`(%i, %j) = (0, 0) to (%n, 8) step (1, 2)`, or `(%i, %j) in (%n, 8)`"""
    cursor, fields = reader.cursor, reader.fields
    count = len(cursor.listed("()", lambda: _read_variable(reader)))
    if cursor.accept("in"):
        fields["lowerBound"], fields["upperBound"], fields["step"] = (0,) * count, reader.mixed("()"), (1,) * count
        return
    for name, keyword in _BOUNDS.items():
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
        reader.region()
    _read_trailing_attributes(reader)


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


_INITS = Slot("inits", "value", "many")
_BOUND_LISTS = tuple(Slot(name, "index", "many") for name in _BOUNDS)
_STATIC_BOUNDS = tuple(Stored(name, "mixed", (f"static{name[0].upper()}{name[1:]}",)) for name in _BOUNDS)
_AFFINE_BOUNDS = tuple(Slot(f"{name}Operands", "index", "many") for name in ("lowerBound", "upperBound"))

FOR = read_only(_read_for, *(Slot(name, "value", "one") for name in _BOUNDS), _INITS)
FORALL = read_only(_read_forall, *_BOUND_LISTS, _INITS, stored=_STATIC_BOUNDS)
PARALLEL = read_only(_read_parallel, *_BOUND_LISTS, _INITS)
IF = read_only(_read_if, Slot("condition", "value", "one"))
AFFINE_FOR = read_only(_read_affine_for, *_AFFINE_BOUNDS, _INITS)
IN_PARALLEL = read_only(_read_body)
REDUCE = read_only(_read_reduce, Slot("operands", "value", "many"))
