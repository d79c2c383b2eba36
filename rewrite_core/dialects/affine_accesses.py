"""`affine.load` and `affine.store`, whose indices are an affine map of their operands."""

from collections.abc import Sequence

from rewrite_core.algebra.index import Index, Symbol, substitute
from rewrite_core.algebra.notation import show
from rewrite_core.dialects import accesses
from rewrite_core.dialects.accesses import Transfer
from rewrite_core.dialects.affine import require_divisors
from rewrite_core.dialects.common import infer_by
from rewrite_core.dialects.elements import verify_load_or_store
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.definition import Context, OpDefinition, Slot, no_results
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Use
from rewrite_core.ir.primitives import Value, position
from rewrite_core.ir.primitives.maps import POSITION_SYMBOLS
from rewrite_core.syntax.affine import Expressions
from rewrite_core.syntax.directives import attributes, element_of, operand, type_of
from rewrite_core.syntax.format import Directive, Format, Stored, sequence
from rewrite_core.syntax.op_reader import OpReader
from rewrite_core.syntax.printer import Printer


def _read_subscripts(reader: OpReader) -> None:
    """`[%i + 1, symbol(%n)]`. Each mention is an operand of its own, so that each can be renamed."""
    cursor = reader.cursor
    dims: dict[Symbol, Use] = {}
    symbols: dict[Symbol, Use] = {}

    def variable() -> Index:
        mention = Symbol("operand")
        if cursor.accept("symbol"):
            cursor.expect("(")
            symbols[mention] = reader.use()
            cursor.expect(")")
        else:
            dims[mention] = reader.use()
        return mention.value

    expressions = Expressions(cursor, variable)
    results = cursor.listed("[]", expressions.read)
    places = dict(zip(dims | symbols, position(len(dims | symbols)), strict=True))
    divisors = [divisor for divisor in expressions.divisors if not isinstance(divisor, int) or divisor < 1]
    formulas = (tuple(substitute(formula, places.get) for formula in part) for part in (results, divisors))
    reader.fields["map"] = AffineMap(len(dims), len(symbols), *formulas)
    reader.fields["indices"] = tuple((dims | symbols).values())


def _write_subscripts(op: Instance, printer: Printer) -> str:
    map_, operands = op.affine_map("map"), op.indices("indices")

    def name(symbol: Symbol) -> str:
        number = POSITION_SYMBOLS[symbol]
        return printer.name(operands[number]) if number < map_.dims else f"symbol({printer.name(operands[number])})"

    return f"[{', '.join(show(result, name) for result in map_.results).replace('*', ' * ')}]"


def _verify(op: Instance) -> None:
    verify_load_or_store(op, _describe(op))


def _describe(op: Instance) -> Transfer:
    start = op.affine_map("map").applied(op.indices("indices"))
    return Transfer(op.value("base"), start, stored=op.optional("valueToStore"))


def _meaning(op: Instance, context: Context) -> Sequence[Value]:
    require_divisors(op.affine_map("map"), op.indices("indices"), context)
    return accesses.perform(_describe(op), op, context)


_SUBSCRIPTS = Directive(_read_subscripts, _write_subscripts, (Slot("indices", "index", "many"),), (Stored("map"),))
_PLACE = sequence(operand("base"), _SUBSCRIPTS, attributes(), " : ", type_of("base"))

LOAD = OpDefinition(
    name="affine.load",
    format=Format(" ", _PLACE),
    effects="reads",
    infer=infer_by(lambda op: op.value("base").type.scalar),
    verify=_verify,
    meaning=_meaning,
    spelling=None,
)
STORE = OpDefinition(
    name="affine.store",
    format=Format(
        " ", operand("valueToStore"), ", ", _PLACE,
        element_of("valueToStore", "base"),
    ),
    effects="writes",
    infer=no_results,
    verify=_verify,
    meaning=_meaning,
    spelling=None,
)  # fmt: skip
DEFINITIONS = (LOAD, STORE)
accesses.DESCRIPTIONS.update({definition.name: _describe for definition in DEFINITIONS})
