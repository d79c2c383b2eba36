"""One-op functions for the ops of `arith`, `math` and `index`."""

from rewrite_core.dialects import DEFINITIONS, conversions, extended, floats, integers, math
from rewrite_core.dialects import index as index_dialect
from rewrite_core.dialects.comparisons import PREDICATES

CASTS = [definition.name for definition in conversions.DEFINITIONS] + ["arith.index_cast", "arith.index_castui"]
CLASSIFICATIONS = ["math.isfinite", "math.isinf", "math.isnan", "math.isnormal"]
_SPECIAL = [*CLASSIFICATIONS, "arith.cmpf", "math.clampf", "math.fpowi", "math.sincos"]
SAME_TYPE = [d.name for module in (floats, integers, math) for d in module.DEFINITIONS if d.name not in _SPECIAL]
INDEX_OPS = [d.name for d in index_dialect.DEFINITIONS if len(d.format.slots) == 2 and d.name != "index.cmp"]


def with_element(type_, element):
    return f"{type_.rpartition('x')[0]}x{element}>" if "<" in type_ and "index" not in type_ else element


def function(op, arguments, results):
    """The text, with `@f` for its name, and the argument types."""
    parameters = ", ".join(f"%{'abc'[n]}: {type_}" for n, type_ in enumerate(arguments))
    names, types = ", ".join(f"%r{n}" for n in range(len(results))), ", ".join(results)
    return f"func.func @f({parameters}) -> ({types}) {{\n  {names} = {op}\n  return {names} : {types}\n}}", arguments


def same_type(name, type_, flags=""):
    count = len(DEFINITIONS[name].format.slots)
    return function(f"{name} {', '.join(['%a', '%b', '%c'][:count])} {flags} : {type_}", [type_] * count, [type_])


def cast(name, source, target, flags=""):
    return function(f"{name} %a {flags} : {source} to {target}", [source], [target])


def special(type_):
    """The ops that have a form of their own."""
    mask, exponent = with_element(type_, "i1"), with_element(type_, "i32")
    for name, predicates in (("arith.cmpf", floats.PREDICATES), ("arith.cmpi", PREDICATES)):
        yield from (function(f"{name} {word}, %a, %b : {type_}", [type_] * 2, [mask]) for word in predicates)
    yield from (function(f"{name} %a : {type_}", [type_], [mask]) for name in CLASSIFICATIONS)
    yield function(f"math.clampf %a to [%b, %c] : {type_}", [type_] * 3, [type_])
    yield function(f"math.fpowi %a, %b : {type_}, {exponent}", [type_, exponent], [type_])
    yield function(f"math.sincos %a : {type_}", [type_], [type_] * 2)
    yield function(f"arith.addui_extended %a, %b : {type_}, {mask}", [type_] * 2, [type_, mask])
    yield from (function(f"{d.name} %a, %b : {type_}", [type_] * 2, [type_] * 2) for d in extended.DEFINITIONS[1:])


def on_indices(type_):
    yield from (function(f"{name} %a, %b", [type_] * 2, ["index"]) for name in INDEX_OPS)
    yield from (function(f"index.cmp {word}(%a, %b)", [type_] * 2, ["i1"]) for word in PREDICATES)
    for name in ("index.casts", "index.castu"):
        yield from (cast(name, type_, "i8"), cast(name, "i8", type_))
    yield function("index.constant -7", [], [type_])
    yield function("index.bool.constant true", [], ["i1"])
