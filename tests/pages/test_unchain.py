import numpy as np
import pytest

from reslice.pages.explore.state import ExploreState
from rewrite_core import Limits
from rewrite_core.chain.reader import NotAChainError, read_chain
from rewrite_core.dialects import read
from rewrite_core.ir.primitives import Derived, origin
from tests.support.programs import random_program

CAST = "tensor.cast %x : tensor<4xf32> to tensor<?xf32>"


def through_the_builder(text):
    state = ExploreState()
    state.set_chain(read_chain(text, Limits()))
    return state.text(Limits())


def last_op(text):
    return [s.value for s in read(text, Limits()).statements if isinstance(s.value, Derived)][-1]


def elements(op):
    return [(found.value.type, found.at) for found in (origin(op, at) for at in np.ndindex(*op.shape))]


def test_a_chain_reads_the_same_elements_as_its_text():
    converted = 0
    for seed in range(300):
        text = random_program(seed, dynamic=0).text
        try:
            written = through_the_builder(text)
        except NotAChainError:
            continue
        before, after = last_op(text), last_op(written)
        assert before.type == after.type
        if all(isinstance(size, int) for size in before.shape):
            assert elements(before) == elements(after)
            converted += 1
    assert converted > 100


def test_a_dynamic_size_keeps_its_tie_to_the_source():
    chain = read_chain(
        """%c0 = arith.constant 0 : index
        %n = tensor.dim %x, %c0 : tensor<?x4xf32>
        %y = tensor.extract_slice %x[0, %j] [%n, 2] [1, 1] : tensor<?x4xf32> to tensor<?x2xf32>""",
        Limits(),
    )
    assert (chain.source.shape, chain.ops[0].offsets, chain.ops[0].sizes) == (["%n", 4], [0, "%j"], ["%n", 2])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("%y = tensor.cast %x : tensor<4xf32> to tensor<5xf32>", "line 1 has an error"),
        ("%y = arith.negf %x : tensor<4xf32>", "no place for arith.negf"),
        ("%c = arith.constant 0 : index", "no reshape or slice"),
        ("%y = memref.cast %x : memref<4xf32, 3> to memref<?xf32, 3>", "cannot be defined by shapes alone"),
        (f"%y = {CAST}\n%z = {CAST}", "%z does not continue the chain"),
        (
            "%j = arith.addi %i, %i : index\n%y = tensor.extract_slice %x[%j] [1] [1] : tensor<4xf32> to tensor<1xf32>",
            "%j is computed",
        ),
    ],
)
def test_what_a_chain_cannot_hold_is_named(text, reason):
    with pytest.raises(NotAChainError, match=reason):
        read_chain(text, Limits())
