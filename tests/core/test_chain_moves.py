"""The chain's ops that move tensors, and -1 in a shape, held to NumPy through mlir-runner."""

import random

import numpy as np
import pytest

from reslice.pages.explore.builder import add_op, describe_builder
from reslice.pages.explore.state import ExploreState
from rewrite_core import Limits
from rewrite_core.chain import Chain, ChainOp, ChainSource, write_chain
from rewrite_core.chain.reader import NotAChainError, read_chain
from tests.support import native
from tests.support.mlir_text import joining

PADDING, PART = -1, -2


def packed(array, dim, tile, order):
    padded = np.pad(array, [(0, -n % tile * (d == dim)) for d, n in enumerate(array.shape)], constant_values=PADDING)
    split = padded.reshape(*array.shape[:dim], -1, tile, *array.shape[dim + 1 :])
    return np.moveaxis(split, dim + 1, -1).transpose(*order, array.ndim)


def random_op(rng, array, parts):
    """An op, and what it makes of the array. A concat's other inputs are added to `parts`."""
    rank, dim = array.ndim, rng.randrange(array.ndim)
    order = rng.sample(range(rank), rank)
    match rng.choice(["transpose", "pad", "concat", *(["broadcast", "pack", "expand"] if rank < 4 else []), "unpack"]):
        case "pad":
            low, high = ([rng.randint(0, 1) for _ in order] for _ in range(2))
            return ChainOp("pad", low=low, high=high), np.pad(
                array, [*zip(low, high, strict=True)], constant_values=PADDING
            )
        case "concat":
            before, after = (np.full((*array.shape[:dim], n, *array.shape[dim + 1 :]), PART) for n in (1, 2))
            parts += [before, after]
            return ChainOp("concat", dim=dim, before=[1], after="2"), np.concatenate([before, array, after], dim)
        case "broadcast":
            op = ChainOp("broadcast", shape=[*[None] * dim, 2, *[None] * (rank - dim)], dimensions=[dim])
            return op, np.repeat(np.expand_dims(array, dim), 2, dim)
        case "pack":
            op = ChainOp("pack", inner_dims_pos=[dim], inner_tiles=[2], outer_dims_perm=order)
            return op, packed(array, dim, 2, order)
        case "unpack" if rank > 1:
            return ChainOp("unpack", inner_dims_pos=[rank - 2]), array.reshape(*array.shape[:-2], -1)
        case "expand":
            size = 2 - array.shape[-1] % 2
            groups = joining(rank + 1, rank - 1)
            return ChainOp("expand_shape", groups, [-1] * rank + [size]), array.reshape(*array.shape[:-1], -1, size)
    return ChainOp("transpose", permutation=order), array.transpose(order)


def test_chains_compute_what_numpy_does(mlir_runner):
    rng, texts, cases = random.Random(1), [], []
    for number in range(60):
        shape = [rng.randint(2, 4) for _ in range(rng.randint(1, 3))]
        array = source = np.arange(np.prod(shape)).reshape(shape)
        ops, parts = [], []
        for _ in range(rng.randint(1, 3)):
            op, array = random_op(rng, array, parts)
            ops.append(op)
        # LLVM cannot lower a pack or an unpack of every dynamic shape.
        is_dynamic = number % 2 and not any("pack" in op.op for op in ops)
        written = write_chain(Chain(ChainSource(["n", *shape[1:]] if is_dynamic else shape), ops), Limits())
        assert written.error is None
        texts.append(written.mlir.replace("@chain", f"@f{number}"))
        cases.append((source, iter(parts), array))
    calls, text = [], "\n".join(texts)
    for (name, (types, _)), (source, parts, _) in zip(native.signatures(text).items(), cases, strict=True):
        calls.append(native.Call(name, [source, *(PADDING if t.kind == "scalar" else next(parts) for t in types[1:])]))
    for outcome, (*_, expected), written in zip(native.run(text, calls), cases, texts, strict=True):
        assert np.array_equal(outcome.results[0], expected), written


def test_a_written_chain_is_read_back_as_itself():
    rng = random.Random(2)
    for _ in range(60):
        array, ops = np.zeros((3, 4)), []
        for _ in range(3):
            op, array = random_op(rng, array, [])
            ops.append(op)
        text = write_chain(Chain(ChainSource("3x4"), ops), Limits()).mlir
        state = ExploreState()
        state.set_chain(read_chain(text, Limits()))
        assert state.text(Limits()) == text


@pytest.mark.parametrize(
    ("source", "op", "outcome"),
    [
        (ChainSource("8x16"), ChainOp("expand_shape", output_shape="8x-1x8"), "tensor<8x2x8xf32>"),
        (ChainSource("n, 16"), ChainOp("expand_shape", output_shape="n, -1, 8"), "tensor<?x2x8xf32>"),
        (ChainSource("n"), ChainOp("expand_shape", output_shape="-1, 8"), "tensor<?x8xf32>"),
        (ChainSource("2x3x4"), ChainOp("collapse_shape", output_shape="-1x4"), "tensor<6x4xf32>"),
        (ChainSource("2x6", "vector"), ChainOp("shape_cast", shape=[4, -1]), "vector<4x3xf32>"),
        (ChainSource("2x6", "memref"), ChainOp("transpose", permutation="1 0"), "memref<6x2xf32, strided<[1, 6]>>"),
        (ChainSource("n, 6"), ChainOp("pack", inner_dims_pos="0 1", inner_tiles="t, 4"), "tensor<?x2x?x4xf32>"),
        (ChainSource("3x4"), ChainOp("unpack", inner_dims_pos="0", shape="10"), "tensor<10xf32>"),
        (ChainSource("10"), ChainOp("expand_shape", output_shape="-1, 4"), "10 is not a multiple of 4"),
        (ChainSource("12"), ChainOp("expand_shape", output_shape="-1, -1"), "only one size in [-1, -1] can be -1"),
        (ChainSource("3x4"), ChainOp("unpack", inner_dims_pos="0", shape="5"), "takes 2 tiles of 4"),
        (ChainSource("1x4"), ChainOp("broadcast", shape="2x3x4"), "stretches no dim"),
        (ChainSource("4"), ChainOp("pad", low="-1"), "low cannot have a negative number"),
        (ChainSource("4", "memref"), ChainOp("pad", low="1"), "it takes a tensor"),
    ],
)
def test_the_result_type_or_the_reason(source, op, outcome):
    written = write_chain(Chain(source, [op]), Limits())
    assert outcome in (written.error or str(written.types[-1]))


def test_a_computed_size_returns_to_the_builder_as_minus_one():
    text = write_chain(Chain(ChainSource("n"), [ChainOp("expand_shape", output_shape="-1, 8")]), Limits()).mlir
    assert read_chain(text, Limits()).ops[0].output_shape == [-1, 8]


def test_a_concat_of_a_value_with_itself_is_no_chain():
    with pytest.raises(NotAChainError, match="not an argument of its own"):
        read_chain("%y = tensor.concat dim(0) %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>", Limits())


@pytest.mark.parametrize(
    ("kind", "shape"),
    [("tensor", "6x8"), ("tensor", "n, 7, ?"), ("memref", "6x8"), ("memref", "?x?"), ("vector", "6x8")],
)
def test_each_new_card_is_valid(kind, shape):
    empty = ExploreState(mode="builder", source={"kind": kind, "shape": shape})
    addable = describe_builder(empty, Limits()).addable
    assert addable
    for op in addable:
        state = empty.model_copy(deep=True)
        add_op(state, op, Limits())
        assert describe_builder(state, Limits()).cards[0].error is None, op
