"""What the rules on accesses, lanes and views make of single inputs, and what they say when they refuse."""

# ruff: noqa: E501, ISC004 - the tables hold lines of MLIR

import re

import pytest

from rewrite_core import explore
from tests.accesses.samples import function
from tests.support import oracle

ROWS = "memref<4x8xf32>"
FLAT = f"%v = memref.collapse_shape %a [[0, 1]] : {ROWS} into memref<32xf32>\n"
PART = "memref<3xf32, strided<[1], offset: 4>>"
TURNED = "memref<8x4xf32, strided<[1, 8]>>"
TURN = f"%v = memref.transpose %a (i, j) -> (j, i) : {ROWS} to {TURNED}\n"
TILE = "memref<2x3xf32, strided<[8, 1], offset: ?>>"
IN_BOUNDS = "{in_bounds = [true]}"


def tile(name, row):
    return f"%{name} = memref.subview %a[{row}, 4] [2, 3] [1, 1] : $a to {TILE}\n"


def rebuilt(order):
    lines = ["%w0 = ub.poison : $a"]
    for lane, source in enumerate(order):
        lines.append(f"%x{lane} = vector.extract %a[{source}] : f32 from $a")
        lines.append(f"%w{lane + 1} = vector.insert %x{lane}, %w{lane}[{lane}] : f32 into $a")
    return "\n".join([*lines, f'"use"(%w{len(order)}) : ($a) -> ()'])


# Each has the function's argument types, its body, and a pattern for the ops that are left.
APPLIED = {
    "dynamic collapse": (
        "memref<?x?xf32>; index",
        "%v = memref.collapse_shape %a [[0, 1]] : $a into memref<?xf32>\n%r = memref.load %v[%b] : memref<?xf32>",
        r"floordivsi.*memref.load %a\[",
    ),
    "affine stays affine": (
        f"{ROWS}; index",
        FLAT + "%r = affine.load %v[%b + 1] : memref<32xf32>",
        r"affine.load %a\[.*floordiv 8",
    ),
    "affine with a dynamic offset": (
        f"{ROWS}; index",
        tile("v", "%b") + f"%r = affine.load %v[1, 2] : {TILE}",
        r"memref.load %a\[",
    ),
    "padding becomes a mask": (
        "memref<12xf32>; index; f32",
        f"%v = memref.subview %a[4] [3] [1] : $a to {PART}\n%r = vector.transfer_read %v[%b], %c : {PART}, vector<5xf32>",
        r"create_mask.*transfer_read %a\[%\w+\], %c, %",
    ),
    "a transpose becomes a map": (
        f"{ROWS}; index; vector<3xf32>",
        TURN + f"vector.transfer_write %c, %v[%b, %b] {IN_BOUNDS} : $c, {TURNED}",
        r"transfer_write %c, %a\[%b, %b\] {in_bounds = \[true\], permutation_map = affine_map<\(d0, d1\) -> \(d0\)>}",
    ),
    "a load that skips a dim becomes a transfer": (
        "memref<4x6x8xf32>; index",
        "%v = memref.subview %a[0, 0, 0] [4, 1, 8] [1, 1, 1] : $a to memref<4x8xf32, strided<[48, 1]>>\n"
        "%r = vector.load %v[%b, %b] : memref<4x8xf32, strided<[48, 1]>>, vector<2x2xf32>",
        r"transfer_read %a.*-> \(d0, d2\)",
    ),
    "unit dims that the buffer lacks": (
        "memref<8xf32>; index; vector<1x4xf32>",
        "%v = memref.expand_shape %a [[0, 1]] output_shape [2, 4] : $a into memref<2x4xf32>\n"
        "vector.store %c, %v[%b, %b] : memref<2x4xf32>, $c",
        r"shape_cast %c.*vector.store %\w+, %a\[",
    ),
    "whole rows of a collapse": (
        f"{ROWS}; index",
        FLAT
        + "%at = affine.apply affine_map<(i) -> (i * 8)>(%b)\n%r = vector.load %v[%at] : memref<32xf32>, vector<16xf32>",
        r"transfer_read %a\[%b, %c0\].* : memref<4x8xf32>, vector<2x8xf32>\s*%r = vector.shape_cast",
    ),
    "whole rows of an expand_shape": (
        "memref<?xf32>; index; vector<3x2xf32>",
        "%c0 = arith.constant 0 : index\n%v = memref.expand_shape %a [[0, 1]] output_shape [%b, 2] : $a into memref<?x2xf32>\n"
        "vector.transfer_write %c, %v[%c0, %c0] {in_bounds = [true, false]} : $c, memref<?x2xf32>",
        r"shape_cast %c.*transfer_write %\w+, %a\[%c0\] {in_bounds = \[true\]} : vector<6xf32>",
    ),
    "a masked write through a transpose": (
        f"{ROWS}; index; vector<2x3xf32>; vector<2x3xi1>",
        TURN + f"vector.transfer_write %c, %v[%b, %b], %d : $c, {TURNED}",
        r"transpose %[cd].*transpose %[cd].*transfer_write %\w+, %a\[%b, %b\], %\w+ : vector<3x2xf32>",
    ),
    "a read through a linalg.transpose": (
        "tensor<4x8xf32>; tensor<8x4xf32>; index; f32",
        "%v = linalg.transpose ins(%a : $a) outs(%b : $b) permutation = [1, 0]\n"
        f"%r = vector.transfer_read %v[%c, %c], %d {IN_BOUNDS} : $b, vector<2xf32>",
        r"\A[^\n]*\n *%r = vector.transfer_read %a",
    ),
    "a tile that is written in place": (
        "tensor<?x8xf32>; index; vector<2xf32>",
        "%t = tensor.extract_slice %a[%b, 2] [2, 4] [1, 1] : $a to tensor<2x4xf32>\n"
        "%c1 = arith.constant 1 : index\n%w = vector.transfer_write %c, %t[%c1, %c1] : $c, tensor<2x4xf32>\n"
        "%r = tensor.insert_slice %w into %a[%b, 2] [2, 4] [1, 1] : tensor<2x4xf32> into $a",
        r"\A(?!.*_slice).*%r = vector.transfer_write %c, %a\[",
    ),
    "a tile that is filled": (
        "tensor<8x8xf32>; tensor<4xf32>; vector<4xf32>; index",
        f"%c0 = arith.constant 0 : index\n%w = vector.transfer_write %c, %b[%c0] {IN_BOUNDS} : $c, $b\n"
        "%r = tensor.insert_slice %w into %a[2, %d] [4, 1] [1, 1] : $b into $a",
        r"%r = vector.transfer_write %c, %a\[%c2, %d\].*-> \(d0\)",
    ),
    "a copy onto itself": (
        f"{ROWS}; index",
        tile("x", "%b") + tile("y", "%b") + f"memref.copy %x, %y : {TILE} to {TILE}",
        r"{\s*return",
    ),
    "a store of what was loaded": (
        f"{ROWS}; index; index",
        TURN + f"%x = memref.load %a[%b, %c] : $a\nmemref.store %x, %v[%c, %b] : {TURNED}",
        r"{\s*return",
    ),
    "a tensor that gets back what was read": (
        "tensor<?xf32>; index; f32",
        "%x = vector.transfer_read %a[%b], %c : $a, vector<4xf32>\n"
        '%r = vector.transfer_write %x, %a[%b] : vector<4xf32>, $a\n"use"(%r) : ($a) -> ()',
        r'{\s*"use"\(%a\)',
    ),
    "rebuilt in place": ("vector<4xf32>", rebuilt([0, 1, 2, 3]), r'{\s*"use"\(%a\)'),
    "rebuilt in another order": (
        "vector<4xf32>",
        rebuilt([2, 0, 3, 3]),
        r"{\s*%w4 = vector.shuffle %a, %a \[2, 0, 3, 3\]",
    ),
    "rebuilt as a transpose": (
        "vector<2x2xf32>",
        "%x:4 = vector.to_elements %a : $a\n%r = vector.from_elements %x#0, %x#2, %x#1, %x#3 : $a",
        r"{\s*%r = vector.transpose %a, \[1, 0\]",
    ),
    "two shuffles": (
        "vector<4xf32>; vector<4xf32>",
        "%x = vector.shuffle %a, %b [0, 4, 1, 5] : $a, $b\n%r = vector.shuffle %x, %x [1, 3] : $a, $a",
        r"{\s*%r = vector.extract_strided_slice %b {offsets = \[0\], sizes = \[2\]",
    ),
    "one broadcast": (
        "vector<5x1xf32>",
        "%x = vector.shape_cast %a : $a to vector<5xf32>\n%y = vector.broadcast %x : vector<5xf32> to vector<7x5xf32>\n"
        "%r = vector.transpose %y, [1, 0] : vector<7x5xf32> to vector<5x7xf32>",
        r"{\s*%r = vector.broadcast %a",
    ),
    "two transposes": (
        ROWS,
        TURN + f'%r = memref.transpose %v (i, j) -> (j, i) : {TURNED} to $a\n"use"(%r) : ($a) -> ()',
        r'{\s*"use"\(%a\)',
    ),
    "a subview between transposes": (
        f"{ROWS}; index",
        TURN
        + f"%s = memref.subview %v[4, %b] [3, 2] [1, 1] : {TURNED} to memref<3x2xf32, strided<[1, 8], offset: ?>>\n"
        f"%r = memref.transpose %s (i, j) -> (j, i) : memref<3x2xf32, strided<[1, 8], offset: ?>> to {TILE}",
        r"{\s*%\w+ = memref.subview %a\[%b, 4\] \[2, 3\][^\n]*\s*return",
    ),
    "metadata and a reinterpret_cast are a subview": (
        ROWS,
        "%x:6 = memref.extract_strided_metadata %a : $a -> memref<f32>, index, index, index, index, index\n"
        "%r = memref.reinterpret_cast %x#0 to offset: [10], sizes: [2, 3], strides: [8, 2] : memref<f32> to "
        "memref<2x3xf32, strided<[8, 2], offset: 10>>",
        r"{\s*%r = memref.subview %a\[1, 2\] \[2, 3\] \[1, 2\]",
    ),
    "a subview of a reinterpret_cast": (
        "memref<?xf32>; index",
        f"%v = memref.reinterpret_cast %a to offset: [0], sizes: [4, 8], strides: [8, 1] : $a to {ROWS}\n"
        f"%r = memref.subview %v[%b, 4] [2, 3] [1, 1] : {ROWS} to {TILE}",
        r"\A(?!.*subview).*%r = memref.reinterpret_cast %a to offset: \[%\w+\], sizes: \[2, 3\]",
    ),
}
# Each has the argument types, the body, the kind of the refusal and a part of its reason.
REFUSED = {
    "across a row": (
        f"{ROWS}; f32",
        FLAT
        + f"%c6 = arith.constant 6 : index\n%r = vector.transfer_read %v[%c6], %b {IN_BOUNDS} : memref<32xf32>, vector<4xf32>",
        "impossible",
        "the 4 lanes of dim 0 go from %a[0, 6] to %a[1, 1], across the end of a row",
    ),
    "perhaps across a row": (
        f"{ROWS}; index",
        FLAT + "%r = vector.load %v[%b] : memref<32xf32>, vector<4xf32>",
        "conditional",
        "applies if %b mod 8 <= 4; it fails at %b = 5",
    ),
    "rows of an expand_shape": (
        "memref<3x8xf32>; index",
        "%v = memref.expand_shape %a [[0], [1, 2]] output_shape [3, 2, 4] : $a into memref<3x2x4xf32>\n"
        "%r = vector.load %v[%b, %b, %b] : memref<3x2x4xf32>, vector<2x2xf32>",
        "impossible",
        "neighbouring lanes of dim 0 are [0, 4] apart in %a",
    ),
    "a dynamic stride": (
        "memref<32xf32>; index; f32",
        "%v = memref.subview %a[0] [8] [%b] : $a to memref<8xf32, strided<[?]>>\n"
        f"%r = vector.transfer_read %v[%b], %c {IN_BOUNDS} : memref<8xf32, strided<[?]>>, vector<4xf32>",
        "conditional",
        "applies if %b == 1",
    ),
    "a tile that is not filled": (
        "tensor<8xf32>; tensor<4xf32>; vector<2xf32>",
        f"%c0 = arith.constant 0 : index\n%w = vector.transfer_write %c, %b[%c0] {IN_BOUNDS} : $c, $b\n"
        "%r = tensor.insert_slice %w into %a[2] [4] [1] : $b into $a",
        "impossible",
        "the vector fills 2 at [0] of the 4 of %b",
    ),
    "a copy to another row": (
        f"{ROWS}; index; index",
        tile("x", "%b") + tile("y", "%c") + f"memref.copy %x, %y : {TILE} to {TILE}",
        "conditional",
        "applies if",
    ),
}
UNCHANGED = {
    "a store in between": (
        f"{ROWS}; index; f32; memref<f32>",
        "%x = memref.load %a[%b, %b] : $a\nmemref.store %c, %d[] : $d\nmemref.store %x, %a[%b, %b] : $a",
    ),
    "a transposed copy": (
        "memref<4x4xf32>",
        "%v = memref.transpose %a (i, j) -> (j, i) : $a to memref<4x4xf32, strided<[1, 4]>>\n"
        "memref.copy %v, %a : memref<4x4xf32, strided<[1, 4]>> to $a",
    ),
    "padding that would be written": (
        "tensor<?xf32>; index; f32; vector<4xi1>",
        "%x = vector.transfer_read %a[%b], %c, %d : $a, vector<4xf32>\n%r = vector.transfer_write %x, %a[%b] : vector<4xf32>, $a",
    ),
    "a lane that is left": ("vector<4xf32>", rebuilt([0, 1, 2]).replace("ub.poison", "arith.constant dense<1.0>")),
}


@pytest.mark.parametrize("name", APPLIED)
def test_applies(name):
    types, body, left = APPLIED[name]
    trace = explore(function(types, body)).trace
    assert re.search(left, trace.mlir, re.DOTALL), (trace.mlir, trace.diagnostics, trace.refusals)


def test_llvm_accepts_each_output(mlir_opt):
    outputs = [explore(function(types, body)).trace.mlir for types, body, _ in APPLIED.values()]
    assert [text for text, valid in zip(outputs, oracle.accepted(mlir_opt, outputs), strict=True) if not valid] == []


@pytest.mark.parametrize("name", REFUSED)
def test_refuses(name):
    types, body, kind, reason = REFUSED[name]
    trace = explore(function(types, body)).trace
    assert [refusal.kind for refusal in trace.refusals if reason in refusal.reason] == [kind], trace.refusals
    assert not trace.steps


@pytest.mark.parametrize("name", UNCHANGED)
def test_leaves(name):
    trace = explore(function(*UNCHANGED[name])).trace
    assert trace.valid
    assert not trace.steps
