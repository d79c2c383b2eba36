"""Operands that are equal but computed differently: the verdict sees what mlir-opt sees, and no more."""

import pytest

from rewrite_core import Options, explore
from tests.support.oracle import CRASH, INVALID, run_each, save_script

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(3))


def ops(*lines):
    return "".join(f"{line}\n" if "affine" in line or " : " in line else f"{line} : index\n" for line in lines)


def apply(expression, *operands):
    dims = ", ".join(f"d{n}" for n in range(len(operands)))
    return f"affine.apply affine_map<({dims}) -> ({expression})>({', '.join(operands)})"


# Each defines %x and %y, which are equal.
EQUAL = {
    "plus 0": ops("%x = arith.addi %a, %c0", "%y = arith.addi %c0, %a"),
    "times 1": ops("%x = arith.muli %a, %c1", "%y = arith.subi %a, %c0"),
    "by 1": ops("%x = arith.floordivsi %a, %c1", "%y = arith.minsi %a, %a"),
    "identity map": ops(f"%x = {apply('d0', '%a')}", "%y = arith.addi %a, %c0"),
    "cancelled": ops("%s = arith.addi %a, %b", "%x = arith.subi %s, %b", "%y = arith.addi %a, %c0"),
    "the same sum twice": ops("%x = arith.addi %a, %b", "%y = arith.addi %a, %b"),
    "commuted sum": ops("%x = arith.addi %a, %b", f"%y = {apply('d1 + d0', '%a', '%b')}"),
    "doubled": ops("%x = arith.addi %a, %a", "%y = arith.muli %a, %c2"),
    "the same product twice": ops("%x = arith.muli %a, %b", "%y = arith.muli %a, %b"),
    "commuted product": ops("%x = arith.muli %a, %b", "%y = arith.muli %b, %a"),
    "the same minimum twice": ops("%x = arith.minsi %a, %b", "%y = arith.minsi %a, %b"),
    "the same quotient twice": ops(f"%x = {apply('d0 floordiv 4', '%a')}", f"%y = {apply('d0 floordiv 4', '%a')}"),
    "a product and back": ops("%p = arith.muli %a, %c2", "%x = arith.floordivsi %p, %c2", "%y = arith.addi %a, %c0"),
    "the same dim twice": ops("%x = tensor.dim %t, %c0 : tensor<?xf32>", "%y = tensor.dim %t, %c0 : tensor<?xf32>"),
}
# Each defines %x, which is 1.
ONE = {
    "computed": ops("%x = arith.subi %c2, %c1"),
    "cancelled": ops("%s = arith.addi %a, %c1", "%x = arith.subi %s, %a"),
    "times 0": ops("%z = arith.muli %a, %c0", "%x = arith.addi %z, %c1"),
    "products that cancel": ops(
        "%p = arith.muli %a, %b", "%q = arith.muli %b, %a", "%z = arith.subi %p, %q", "%x = arith.addi %z, %c1"
    ),
}
SLICE_OF_INSERT = """%w = tensor.insert_slice %s2 into %t[%x] [2] [1] : tensor<2xf32> into tensor<?xf32>
%r = tensor.extract_slice %w[%y] [2] [1] : tensor<?xf32> to tensor<2xf32>
return %r : tensor<2xf32>"""
WHOLE_ROWS = """%w = tensor.expand_shape %t [[0, 1]] output_shape [%n, %x] : tensor<?xf32> into tensor<?x?xf32>
%r = tensor.extract_slice %w[1, 0] [2, %y] [1, 1] : tensor<?x?xf32> to tensor<2x?xf32>
return %r : tensor<2x?xf32>"""
UNIT_STRIDE = WHOLE_ROWS.replace("%x", "%b").replace("%y] [1,", "%b] [%x,")


def function(definitions, body):
    arguments = "%t: tensor<?xf32>, %s2: tensor<2xf32>, %a: index, %b: index, %n: index"
    return f"func.func @f({arguments}) -> {body.rpartition(' : ')[2]} {{\n{CONSTANTS}{definitions}{body}\n}}"


@pytest.mark.parametrize(
    ("spellings", "body", "rule", "sign_of_the_pair"),
    [
        (EQUAL, SLICE_OF_INSERT, "read-through-insert", "insert_slice"),
        (EQUAL, WHOLE_ROWS, "bubble-slice-above-expand", "extract_slice %expanded"),
        (ONE, UNIT_STRIDE, "bubble-slice-above-expand", "extract_slice %expanded"),
    ],
    ids=["folds", "value bounds", "constants"],
)
def test_the_verdict_agrees_with_its_command(spellings, body, rule, sign_of_the_pair, mlir_opt, tmp_path):
    claimed, seen = {}, {}
    for name, definitions in spellings.items():
        text = function(definitions, body)
        trace = explore(text, Options(rules=[rule])).trace
        verdict = (trace.steps or trace.refusals)[0].llvm
        save_script(tmp_path, verdict.command, verdict.script)
        (output,) = run_each(mlir_opt, [text], verdict.command.split()[2:], tmp_path)
        assert output not in (INVALID, CRASH)
        claimed[name], seen[name] = verdict.applies, sign_of_the_pair not in output
    assert claimed == seen
    assert set(seen.values()) == {True, False}
