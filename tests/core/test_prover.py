"""The prover on its own: it must refute wrong rewrites, and its verdicts must match NumPy's."""

import random
import re

import pytest

from rewrite_core.algebra.conditions import at_least, equal
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.solver import solve
from rewrite_core.dialects import read
from rewrite_core.ir.graph import cone
from rewrite_core.ir.primitives import Unknown
from rewrite_core.limits import Limits
from rewrite_core.proof.facts import facts_of
from rewrite_core.proof.prover import prove
from tests.support.interpreter import difference
from tests.support.programs import random_program


def proof_of(text, before="%before", after="%after"):
    """Ops that only `after` uses count as new, so that they must be shown defined."""
    document = read(text, Limits())
    assert not document.problems
    values = {site.name: value for site, value in document.values.items()}
    old, new = cone([values[before]]), {}
    for value in cone([values[after]], lambda value: value not in old and not isinstance(value, Unknown)):
        new[value] = value.mapped(lambda operand: new.get(operand, operand), lambda index: index).named(None)
    return prove(values[before], new.get(values[after], values[after]), facts_of(old), smallest=True)


WRONG = {
    "a run past the end of its row": (
        "defined",
        """%flat = tensor.collapse_shape %x [[0, 1]] : tensor<3x7xf32> into tensor<21xf32>
        %before = tensor.extract_slice %flat[12] [3] [1] : tensor<21xf32> to tensor<3xf32>
        %five = arith.constant 5 : index
        %after = tensor.extract_slice %x[1, %five] [1, 3] [1, 1] : tensor<3x7xf32> to tensor<3xf32>""",
    ),
    "offsets added without the stride": (
        "element",
        """%thirds = tensor.extract_slice %x[1] [10] [3] : tensor<32xf32> to tensor<10xf32>
        %before = tensor.extract_slice %thirds[%i] [3] [1] : tensor<10xf32> to tensor<3xf32>
        %sum = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
        %after = tensor.extract_slice %x[%sum] [3] [3] : tensor<32xf32> to tensor<3xf32>""",
    ),
    "equal types taken for equal shapes": (
        "shape",
        """%flat = tensor.collapse_shape %after [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
        %before = tensor.expand_shape %flat [[0, 1]] output_shape [%h, %w] : tensor<?xf32> into tensor<?x?xf32>""",
    ),
    "a reversal taken for a cast": (
        "element",
        "%before = tensor.extract_slice %after[4] [5] [-1] : tensor<5xf32> to tensor<5xf32>",
    ),
    "a stride of 0 taken for distinct writes": (
        "element",
        """%written = tensor.insert_slice %after into %d[0] [4] [%s] : tensor<4xf32> into tensor<64xf32>
        %before = tensor.extract_slice %written[0] [4] [%s] : tensor<64xf32> to tensor<4xf32>""",
    ),
    "vscale taken for 1": (
        "element",
        """%flat = vector.shape_cast %x : vector<3x[2]xi32> to vector<[6]xi32>
        %before = vector.extract %flat[3] : i32 from vector<[6]xi32>
        %after = vector.extract %x[1, 1] : i32 from vector<3x[2]xi32>""",
    ),
    "a collapse of memory that may have gaps": (
        "defined",
        """%before = memref.cast %x : memref<2x4xf32, strided<[?, 1]>> to memref<2x4xf32, strided<[?, ?]>>
        %flat = memref.collapse_shape %x [[0, 1]] : memref<2x4xf32, strided<[?, 1]>> into memref<8xf32, strided<[1]>>
        %after = memref.expand_shape %flat [[0, 1]] output_shape [2, 4] : memref<8xf32, strided<[1]>> into memref<2x4xf32>""",
    ),
    "wrong only far from the origin": (
        "element",
        """%before = tensor.extract_slice %x[%i] [1] [1] : tensor<1099511627776xf32> to tensor<1xf32>
        %wrapped = affine.apply affine_map<(d0) -> (d0 mod 1099511627775)>(%i)
        %after = tensor.extract_slice %x[%wrapped] [1] [1] : tensor<1099511627776xf32> to tensor<1xf32>""",
    ),
    "a cast that is false in a unit dim": (
        "offset",
        """%before = memref.cast %x : memref<1x4xf32, strided<[?, 1]>> to memref<1x4xf32, strided<[?, ?]>>
        %after = memref.cast %x : memref<1x4xf32, strided<[?, 1]>> to memref<1x4xf32, strided<[9, 1]>>""",
    ),
    "an unwritten element read as a written one": (
        "element",
        """%empty = tensor.empty() : tensor<4xf32>
        %before = tensor.insert_slice %x into %empty[0] [2] [1] : tensor<2xf32> into tensor<4xf32>
        %after = tensor.insert_slice %x into %empty[2] [2] [1] : tensor<2xf32> into tensor<4xf32>""",
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_wrong_rewrites_are_refuted(name):
    subject, text = WRONG[name]
    proof = proof_of(text)
    assert (proof.status, proof.failed.subject) == ("refuted", subject)


def test_verdicts_on_a_changed_number_match_numpy():
    rng, verdicts = random.Random(1), []
    for seed in range(700):
        header, *body, returned, _ = random_program(seed, rng.choice(["tensor", "vector"]), dynamic=0).text.splitlines()
        before, last = "\n".join(body), re.search(r"%\w+", returned)[0]
        spots = [
            s
            for op in re.finditer(r"(?:slice|extract|insert) %[^\[:{]*\[([^\]]*)", before)
            for s in re.compile(r"\d+").finditer(before, *op.span(1))
        ]
        if not spots or "," in returned.partition(":")[0] or any("%i" in line for line in body):
            continue
        spot = rng.choice(spots)
        after = before[: spot.start()] + str(abs(int(spot[0]) - 1)) + before[spot.end() :]
        if read(after, Limits()).problems or facts_of(read(before, Limits()).values.values()).contradictory:
            continue
        proof = proof_of(f"{before}\n{after.replace('%v', '%w')}", last, last.replace("%v", "%w"))
        differs = difference(*(f"{header}\n{ops}\n{returned}\n}}" for ops in (before, after)), {})
        assert proof.status == ("refuted" if differs else "proved"), f"{before}\n\n{after}"
        verdicts.append(proof.status)
    assert min(verdicts.count("proved"), verdicts.count("refuted")) > 15


def test_z3_is_asked_an_equal_question_once_in_each_request(monkeypatch):
    import z3

    contexts, make = [], z3.Context
    monkeypatch.setattr(z3, "Context", lambda: contexts.append(make()) or contexts[-1])
    for _ in range(2):
        with Limits().running():
            for symbol in (Symbol("%a"), Symbol("%b")):
                assert solve([equal(symbol.value * symbol.value, 49), at_least(symbol.value, 0)], False) == {symbol: 7}
    assert len(contexts) == 2
