"""How many random programs reach their best form, with Reslice and with every pattern that `mlir-opt` has for them."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rewrite_core import explore
from rewrite_core.chain import Chain, ChainSource
from tests.accesses.programs import access
from tests.core.test_completeness import is_box, random_chain, slices_come_first
from tests.support import native, oracle, tensor_moves
from tests.support.round_trips import round_trip

CASES = 300
ONE_ROUND = [
    "--transform-interpreter",
    "--test-linalg-transform-patterns=test-swap-subtensor-padtensor",
    "--test-linalg-transform-patterns=test-bubble-up-extract-slice-op-pattern",
    "--test-linalg-transform-patterns=test-simplify-pack-unpack-patterns",
    "--fold-tensor-subset-ops",
    "--fold-memref-alias-ops",
    "--canonicalize",
]
PRELOAD = f"--transform-preload-library=transform-library-paths={Path(__file__).with_name('patterns.mlir')}"
EVERY_PATTERN = [PRELOAD, *ONE_ROUND, *ONE_ROUND]


@dataclass
class Case:
    text: str
    is_best: Callable[[str], bool]


def reshapes_and_slices(rng: random.Random) -> Iterator[Case]:
    while True:
        shape, ops, elements = random_chain(rng)
        if is_box(elements, shape):
            yield Case(explore(Chain(ChainSource(shape), ops)).trace.input, slices_come_first)


def slices_of_other_ops(rng: random.Random) -> Iterator[Case]:
    while True:
        kind = rng.choice(tensor_moves.PRODUCERS)
        builder = tensor_moves.slice_of(rng, kind)
        most = tensor_moves.most_needed(builder, kind)
        case = Case(builder.function("f"), lambda text, most=most: tensor_moves.largest_made(text) <= most)
        if not case.is_best(case.text):
            yield case


def round_trips(rng: random.Random) -> Iterator[Case]:
    while True:
        yield Case(round_trip(rng).function("f"), lambda text: not tensor_moves.moves_in(text))


def accesses_through_views(rng: random.Random) -> Iterator[Case]:
    while True:
        text = access(rng.randrange(10**9), 0).text
        yield Case(text, lambda text: not re.search(r"subview|_shape|memref.transpose", text))


def table() -> None:
    for family in (reshapes_and_slices, slices_of_other_ops, round_trips, accesses_through_views):
        seed = random.randrange(10**6)
        made = family(random.Random(seed))
        cases = [next(made) for _ in range(CASES)]
        ours = sum(case.is_best(explore(case.text).trace.mlir) for case in cases)
        outputs = oracle.run_each(native.MLIR_OPT, [case.text for case in cases], EVERY_PATTERN)
        ran = [pair for pair in zip(cases, outputs, strict=True) if pair[1] not in (oracle.INVALID, oracle.CRASH)]
        theirs = sum(case.is_best(output) for case, output in ran)
        name = family.__name__.replace("_", " ").capitalize()
        print(f"{name} (seed {seed}): of {CASES}, Reslice {ours}, mlir-opt {theirs}, which fails on {CASES - len(ran)}")
