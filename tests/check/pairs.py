"""Short ways to write the programs that the tests compare."""

from rewrite_core import Limits
from rewrite_core.check import Report, check
from rewrite_core.check.report import UnsureError
from rewrite_core.check.units import split
from rewrite_core.check.verdict import compare
from rewrite_core.dialects import read

ARGUMENTS = (
    "%x: tensor<8xf32>, %y: tensor<8xf32>, %d: tensor<?xf32>, %m: memref<8xf32>, %k: memref<8xf32>, "
    "%i: index, %n: index, %f: f32, %p: i1"
)
LOOP = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"


def function(*lines, name="f", arguments=ARGUMENTS):
    ending = "" if lines and "return" in lines[-1] else "return\n"
    results = f" -> ({lines[-1].partition(' : ')[2]})" if not ending and " : " in lines[-1] else ""
    return f"func.func @{name}({arguments}){results} {{\n" + "".join(f"{line}\n" for line in lines) + f"{ending}}}\n"


def part(name, source, offset, size=2, extent=8):
    return f"{name} = tensor.extract_slice {source}[{offset}] [{size}] [1] : tensor<{extent}xf32> to tensor<{size}xf32>"


def use(name, type_="tensor<2xf32>"):
    return f'"test.use"({name}) : ({type_}) -> ()'


def give(name, type_="tensor<2xf32>"):
    return f"return {name} : {type_}"


def twice(name, source, first, second):
    """The same elements as `part(name, source, first + second)`, by way of a slice of 4."""
    return f"{part(name + '_4', source, first, 4)}\n{part(name, name + '_4', second, 2, 4)}"


def resource(name, byte):
    blob = f'{{-# dialect_resources: {{ builtin: {{ {name}: "0x01000000{byte}" }} }} #-}}'
    constant = f"%s = arith.constant dense_resource<{name}> : tensor<1xi8>"
    return function(constant, give("%s", "tensor<1xi8>")) + blob


def proved(before, after):
    """The prover's own verdict on the first function of each text, without running them."""
    documents = [read(text, Limits()) for text in (before, after)]
    assert not any(problem.severity == "error" for document in documents for problem in document.problems)
    try:
        return compare(*(split(document)[0] for document in documents), ()).report
    except UnsureError as error:
        return Report("unknown", str(error))


def report(before, after, assume=(), arguments=ARGUMENTS):
    """Each side is a text, or the lines of a function."""
    texts = (side if isinstance(side, str) else function(*side, arguments=arguments) for side in (before, after))
    found = check(*texts, assume).report
    assert found.valid, found.reason
    return found
