"""The answers that need no rewrite, held to NumPy and to brute force."""

import itertools
import random
import re

import numpy as np
import pytest

from rewrite_core import Options, explore
from tests.support.mlir_text import joining, shaped
from tests.support.oracle import run

NO_STEPS = Options(moves=[])


def random_chain(rng, transposes=True):
    """Tensor ops, and what each does to an array that holds its own flat positions."""
    array = np.arange(np.prod(shape := rng.choices([2, 3, 4, 6], k=rng.randint(2, 3)))).reshape(shape)
    source, lines, arrays = array, [], []
    for number in range(rng.randint(1, 4)):
        name, before, dim = f"%v{number}", shaped("tensor", array.shape), rng.randrange(array.ndim)
        kind = rng.choice(["slice", "slice", "expand", "collapse", "collapse", "transpose" if transposes else "slice"])
        if kind == "collapse" and dim:
            groups = joining(array.ndim, dim - 1)
            array = array.reshape(*array.shape[: dim - 1], -1, *array.shape[dim + 1 :])
            op = f"tensor.collapse_shape {name} {groups} : {before} into {shaped('tensor', array.shape)}"
        elif kind == "expand" and array.shape[dim] % 2 == 0:
            groups = joining(array.ndim + 1, dim)
            array = array.reshape(*array.shape[:dim], 2, -1, *array.shape[dim + 1 :])
            sizes, after = list(array.shape), shaped("tensor", array.shape)
            op = f"tensor.expand_shape {name} {groups} output_shape {sizes} : {before} into {after}"
        elif kind == "transpose":
            array = array.transpose(order := rng.sample(range(array.ndim), array.ndim))
            lines.append(f"%e{number} = tensor.empty() : {(after := shaped('tensor', array.shape))}")
            op = f"linalg.transpose ins({name} : {before}) outs(%e{number} : {after}) permutation = {order}"
        else:
            starts = [rng.choice([0, rng.randrange(n)]) for n in array.shape]
            steps = [rng.choice([1, 1, 2]) for _ in array.shape]
            array = array[tuple(slice(start, None, step) for start, step in zip(starts, steps, strict=True))]
            after = shaped("tensor", array.shape)
            op = f"tensor.extract_slice {name}{starts} {list(array.shape)} {steps} : {before} to {after}"
        lines.append(f"%v{number + 1} = {op}")
        arrays.append(array)
    result = shaped("tensor", array.shape)
    body = "\n".join([*lines, f"return %v{len(arrays)} : {result}"])
    return f"func.func @f(%v0: {shaped('tensor', source.shape)}) -> {result} {{\n{body}\n}}", source, arrays


def mapped(index_map, at):
    results = index_map.partition(" -> ")[2].replace("floordiv", "//").replace("mod", "%")
    return eval(f"[{results[1:-1]}]", {f"d{n}": index for n, index in enumerate(at)})


def test_layouts_agree_with_numpy():
    rng, uneven = random.Random(1), 0
    for _ in range(250):
        text, source, arrays = random_chain(rng)
        layouts = explore(text, NO_STEPS).trace.answers.layouts
        for layout, array in zip(layouts, arrays, strict=True):
            assert (layout.source, layout.shape) == ("%v0", list(array.shape)), text
            positions = list(np.ndindex(array.shape))
            assert [source[tuple(mapped(layout.index_map, at))] for at in positions] == array.ravel().tolist(), text
            if layout.strides is None:
                uneven += 1
            else:
                assert [layout.offset + np.dot(at, layout.strides) for at in positions] == array.ravel().tolist(), text
            rows = array.reshape(-1, int(np.prod(array.shape[array.ndim - layout.contiguous_dims :])))
            assert (np.diff(rows) == 1).all(), text
            if layout.strides is not None and layout.contiguous_dims < array.ndim:
                longer = array.reshape(-1, int(np.prod(array.shape[array.ndim - layout.contiguous_dims - 1 :])))
                assert (np.diff(longer) != 1).any(), text
    assert uneven >= 20


def test_a_copy_is_announced_where_bufferization_makes_one(mlir_opt):
    rng = random.Random(2)
    texts = [random_chain(rng, transposes=False)[0] for _ in range(600)]
    flags = ["--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"]
    unused = [re.sub(r"\) -> .* \{", ") {", text).replace("return %", '"d.use"(%') for text in texts]
    unused = [re.sub(r'"d.use"\((%\w+) : (.*)', r'"d.use"(\1) : (\2) -> ()\nreturn', text) for text in unused]
    flags[0] += " allow-unknown-ops"
    done = run(mlir_opt, "\n// -----\n".join(unused), [*flags, "--split-input-file", "--allow-unregistered-dialect"])
    outputs = done.stdout.split("// -----")
    announced = [len(explore(text, NO_STEPS).trace.answers.copies) for text in texts]
    assert announced == [output.count("memref.copy") for output in outputs]
    assert sum(map(bool, announced)) >= 15


def test_a_pad_has_two_sources():
    text = """%p = tensor.pad %x low[1] high[2] { ^bb0(%i: index): tensor.yield %zero : f32 } : tensor<4xf32> to tensor<7xf32>"""
    (layout,) = explore(text).trace.answers.layouts
    assert (layout.source, layout.index_map, layout.otherwise) == ("%x", "(d0) -> (d0 - 1)", "%zero")
    assert (layout.condition, layout.strides, layout.contiguous_dims) == ("d0 >= 1 and d0 <= 4", None, 0)


READ = "%v = vector.transfer_read %m[%i, %j], %p {{in_bounds = [true, true]{}}} : {}, vector<4x8xf32>"
TURNED = ", permutation_map = affine_map<(a, b) -> (b, a)>"


@pytest.mark.parametrize(
    ("text", "one_run", "said"),
    [
        (READ.format("", "memref<8x8xf32>"), [True], "one run of 32"),
        (READ.format("", "memref<8x16xf32>"), [False], "4 runs of 8, 16 apart: dim 0 has stride 16, needs 8"),
        (READ.format("", "tensor<8x16xf32>"), [False], "4 runs of 8, 16 apart"),
        (READ.format("", "memref<8x?xf32>"), [None], "one run if dim(%m, 1) == 8"),
        (READ.format(TURNED, "memref<8x8xf32>"), [False], "32 runs of 1, the first ones 8 apart: dim 1 has stride 8"),
        ("%v = memref.load %m[%i] : memref<8xf32, strided<[3]>>", [True], "one run of 1"),
        (
            "memref.copy %a, %b : memref<2x3x4xf32> to memref<2x3x4xf32, strided<[24, 8, 1]>>",
            [True, False],
            "writes %b as 6 runs of 4, 8 apart",
        ),
    ],
)
def test_an_access_says_whether_it_is_one_run(text, one_run, said):
    accesses = explore(text).trace.answers.accesses
    assert [access.one_run for access in accesses] == one_run
    assert said in accesses[-1].summary


def test_the_summary_names_the_op_that_ends_a_chain():
    text = "%x = my.source : tensor<8xf32>\n%s = tensor.extract_slice %x[1] [4] [1] : tensor<8xf32> to tensor<4xf32>\nmy.other"
    assert explore(text).trace.summary == "No rule matches these ops; a chain ends at my.source, which is not modelled."


def warnings(text):
    trace = explore(text, NO_STEPS).trace
    assert trace.valid, trace.diagnostics
    return [found.message for found in trace.diagnostics if "is not defined" not in found.message]


def test_the_first_tile_out_of_bounds_is_the_one_that_brute_force_finds():
    rng, warned = random.Random(3), 0
    for _ in range(150):
        ends, steps = [rng.randint(0, 9), rng.randint(1, 9)], [rng.randint(1, 4), rng.randint(1, 4)]
        scale, size, extent = rng.randint(1, 4), rng.randint(1, 4), rng.randint(4, 36)
        found = warnings(f"""
        affine.for %i = 0 to {ends[0]} step {steps[0]} {{
          affine.for %j = 0 to {ends[1]} step {steps[1]} {{
            %o = affine.apply affine_map<(i, j) -> (i * {scale} + j)>(%i, %j)
            %s = tensor.extract_slice %t[%o] [{size}] [1] : tensor<{extent}xf32> to tensor<{size}xf32>
        }} }}""")
        iterations = itertools.product(*map(range, [0, 0], ends, steps))
        first = next(((i, j) for i, j in iterations if i * scale + j + size > extent), None)
        assert len(found) == bool(first)
        if first:
            warned += 1
            assert f"is %i = {first[0]}, %j = {first[1]}:" in found[0]
    assert warned >= 20


def test_overlapping_writes_are_the_ones_that_brute_force_finds():
    rng, warned = random.Random(4), 0
    for _ in range(100):
        counts, scales = [rng.randint(1, 3), rng.randint(1, 3)], [rng.randint(0, 9), rng.randint(0, 4)]
        size, stride = rng.randint(1, 3), rng.randint(1, 3)
        found = warnings(f"""
        %r = scf.forall (%i, %j) in ({counts[0]}, {counts[1]}) shared_outs(%out = %t) -> tensor<99xf32> {{
          %o = affine.apply affine_map<(i, j) -> (i * {scales[0]} + j * {scales[1]})>(%i, %j)
          scf.forall.in_parallel {{
            tensor.parallel_insert_slice %s into %out[%o] [{size}] [{stride}] : tensor<{size}xf32> into tensor<99xf32>
        }} }}""")
        written, first = set(), None
        for i, j in itertools.product(*map(range, counts)):
            elements = {i * scales[0] + j * scales[1] + n * stride for n in range(size)}
            first = first or (elements & written and f"%i = {i}, %j = {j}: it writes")
            written |= elements
        assert len(found) == bool(first)
        if first:
            warned += 1
            assert first in found[0]
    assert 20 <= warned <= 80


STORE = """%m = my.buffer
scf.forall (%i) in (4) {{
  {}
  affine.for %j = 0 to {} {{
    %o = affine.apply affine_map<(i, j) -> (i * 2 + j)>(%i, %j)
    {} memref.store %x, %m[%o] : memref<{}xf32> {}
}} }}"""


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        (("", 2, "", 8, ""), None),
        (("", 3, "", 9, ""), "%i = 1: it writes %m[2], as %i = 0 does"),
        (("", 2, "", 7, ""), "is %i = 3, %j = 1: it takes index 7"),
        (("", 3, "scf.if %c {", 7, "}"), None),
        (("", "%n", "", 7, ""), None),
        (("%m = memref.alloca() : memref<9xf32>", 3, "", 9, ""), None),
    ],
)
def test_only_what_is_certain_gets_a_warning(parts, said):
    found = warnings(STORE.format(*parts))
    assert [said in message for message in found] == ([True] if said else [])
