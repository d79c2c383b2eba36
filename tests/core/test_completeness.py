"""On static shapes, a refusal means that no rewrite exists: brute force decides."""

import itertools
import math
import random

import numpy as np
import pytest

from rewrite_core import explore
from rewrite_core.algebra.geometry import consecutive_groups
from rewrite_core.chain import Chain, ChainOp, ChainSource
from tests.support.interpreter import difference
from tests.support.programs import factors, random_range


def is_box(elements, shape):
    """Whether one slice of `shape` holds exactly these flat indices, in this order."""
    axes = [list(dict.fromkeys(axis)) for axis in np.unravel_index(elements.ravel(), shape)]
    even = all(len(set(np.diff(axis))) <= 1 for axis in axes)
    return even and np.array_equal(np.ravel_multi_index(np.ix_(*axes), shape).ravel(), elements.ravel())


def slices_come_first(text):
    ops = [line for line in text.splitlines() if " = tensor." in line]
    return not any("extract_slice" in line for line in ops[1:])


def groups_of(lengths):
    return [list(group) for group in consecutive_groups(lengths)]


def slice_op(window):
    offsets, sizes, strides = (list(column) for column in zip(*window, strict=True))
    return ChainOp("extract_slice", offsets=offsets, sizes=sizes, strides=strides)


def take(elements, window):
    return elements[np.ix_(*(offset + stride * np.arange(size) for offset, size, stride in window))]


def check(shape, ops, elements):
    trace = explore(Chain(ChainSource(list(shape)), ops)).trace
    assert difference(trace.input, trace.mlir, {}) is None
    assert slices_come_first(trace.mlir) == is_box(elements, shape), trace.input
    assert slices_come_first(trace.mlir) or {refusal.kind for refusal in trace.refusals} == {"impossible"}
    return trace


def every_range(extent, strides):
    for offset, stride in itertools.product(range(extent), strides):
        sizes = range(1 if stride == 1 else 2, extent + 1)
        yield from ((offset, size, stride) for size in sizes if 0 <= offset + (size - 1) * stride < extent)


def test_every_slice_of_a_collapse():
    for part in every_range(24, [1, 2, 4, 5, 12, -1, -4]):
        check((2, 3, 4), [ChainOp("collapse_shape", [[0, 1, 2]]), slice_op([part])], take(np.arange(24), [part]))


def test_every_slice_of_an_expand():
    for window in itertools.product(*(list(every_range(extent, [1, 2, -1])) for extent in (3, 4))):
        check(
            (12,),
            [ChainOp("expand_shape", [[0, 1]], [3, 4]), slice_op(window)],
            take(np.arange(12).reshape(3, 4), window),
        )


def random_chain(rng):
    shape = rng.choices([2, 3, 4, 6], k=rng.randint(1, 3))
    elements, ops = np.arange(math.prod(shape)).reshape(shape), []
    for _ in range(rng.randint(1, 3)):
        sizes = factors(rng, elements.size)
        ops += [
            ChainOp("collapse_shape", groups_of([elements.ndim])),
            ChainOp("expand_shape", groups_of([len(sizes)]), sizes),
        ]
        window = [random_range(rng, size, odd=False) for size in sizes]
        ops.append(slice_op(window))
        elements = take(elements.reshape(sizes), window)
    return shape, ops, elements


def test_whole_chains():
    rng = random.Random(1)
    traces = [check(*random_chain(rng)) for _ in range(400)]
    assert any(step.rule == "merge-chain" for trace in traces for step in trace.steps)


@pytest.mark.parametrize("inner", [True, False])
def test_the_same_chains_with_2_to_the_40_times_the_elements(inner):
    """Scales the innermost or the outermost dim of every value, and takes all of the growth."""
    rng, scale = random.Random(2), 2**40

    def extend(entries, extra):
        return [*entries, extra] if inner else [extra, *entries]

    for _ in range(150):
        shape, ops, elements = random_chain(rng)
        grown = []
        for op in ops:
            if op.op == "collapse_shape":
                grown.append(ChainOp(op.op, groups_of([len(op.reassociation[0]) + 1])))
            elif op.op == "expand_shape":
                grown.append(ChainOp(op.op, groups_of([len(op.output_shape) + 1]), extend(op.output_shape, scale)))
            else:
                grown.append(slice_op(extend(zip(op.offsets, op.sizes, op.strides, strict=True), (0, scale, 1))))
        trace = explore(Chain(ChainSource(extend(shape, scale)), grown)).trace
        assert slices_come_first(trace.mlir) == is_box(elements, shape), trace.input
        assert all(refusal.kind == "impossible" for refusal in trace.refusals)


def test_two_reshapes_become_one_whenever_one_joins_the_shapes():
    shapes = [
        list(s) for rank in (1, 2, 3) for s in itertools.product([1, 2, 3, 4, 6, 12], repeat=rank) if math.prod(s) == 12
    ]
    for source, result in itertools.product(shapes, shapes):
        ops = [
            ChainOp("collapse_shape", groups_of([len(source)])),
            ChainOp("expand_shape", groups_of([len(result)]), result),
        ]
        small, large = sorted([source, result], key=len)
        cuts = itertools.combinations(range(1, len(large)), len(small) - 1)
        joins = any(
            [math.prod(large[a:b]) for a, b in itertools.pairwise([0, *cut, len(large)])] == small for cut in cuts
        )
        assert (explore(Chain(ChainSource(source), ops)).trace.mlir.count(" = tensor.") <= 1) == joins
