"""A rule says `impossible` only where brute force finds no rewrite of its form, and rewrites only where one is found."""

import itertools
import math
import random
from collections import Counter

import numpy as np
import pytest

from rewrite_core import Move, Options, explore
from rewrite_core.algebra.geometry import Range
from rewrite_core.rewrite.windows import disjoint
from tests.core.test_completeness import groups_of, is_box, take
from tests.support.interpreter import difference, execute
from tests.support.mlir_text import shaped, window_lists

STRIDES = [1, 1, 1, 2, 3, -1, -2, 0]


def ranges(extent, strides=STRIDES, least=0):
    triples = itertools.product(range(extent), range(least, extent + 1), strides)
    return [(o, n, s) for o, n, s in triples if 0 <= o + (n - 1) * s < extent]


def tensor(*shape):
    return shaped("tensor", shape)


def extract(name, source, extent, part):
    return f"{name} = tensor.extract_slice {source}{window_lists([part])} : {tensor(extent)} to {tensor(part[1])}"


def insert(name, source, dest, extent, part):
    types = f"{tensor(part[1])} into {tensor(extent)}"
    return f"{name} = tensor.insert_slice {source} into {dest}{window_lists([part])} : {types}"


def function(arguments, lines, *shape):
    signature = ", ".join(f"{name}: {tensor(size)}" for name, size in arguments.items())
    body = "\n".join(lines)
    return f"func.func @f({signature}) -> {tensor(*shape)} {{\n{body}\nreturn %r : {tensor(*shape)}\n}}"


def gives(text):
    return execute(text, {})[0]


def slice_of_insert(rng):
    written, read = rng.choices(ranges(9), k=2)
    lines = [insert("%w", "%s", "%t", 9, written), extract("%r", "%w", 9, read)]
    text = function({"%t": 9, "%s": written[1]}, lines, read[1])
    return text, len(set(gives(text) // 10**9)) <= 1


def insert_into_insert(rng):
    first, second = rng.choices(ranges(6), k=2)
    lines = [insert("%w", "%a", "%t", 6, first), insert("%r", "%b", "%w", 6, second)]
    text = function({"%t": 6, "%a": first[1], "%b": second[1]}, lines, 6)
    return text, 2 not in gives(text) // 10**9


def write_back(rng):
    read = rng.choice(ranges(4))
    written = rng.choice([part for part in ranges(4) if part[1] == read[1]])
    text = function({"%t": 4}, [extract("%s", "%t", 4, read), insert("%r", "%s", "%t", 4, written)], 4)
    return text, np.array_equal(gives(text) % 10**9, np.arange(4))


def insert_of_insert(rng):
    outer = rng.choice(ranges(6, least=1))
    inner = rng.choice(ranges(outer[1]))
    rest = rng.choice(["%d", "%own"])
    lines = [
        extract("%own", "%t", 6, outer),
        insert("%w", "%s", rest, outer[1], inner),
        insert("%r", "%w", "%t", 6, outer),
    ]
    arguments = {"%t": 6, "%s": inner[1], "%d": outer[1]}
    text, parts = function(arguments, lines, 6), {part for part in ranges(6, range(-6, 7)) if part[1] == inner[1]}
    direct = (function(arguments, [insert("%r", "%s", "%t", 6, part)], 6) for part in parts)
    wanted = gives(text)
    return text, any(np.array_equal(gives(other), wanted) for other in direct)


def splits(count, rank):
    if rank == 1:
        return [[count]]
    return [[n, *rest] for n in range(1, count + 1) if count % n == 0 for rest in splits(count // n, rank - 1)]


def expand_of_slice(rng):
    extent = rng.choice([8, 10, 12])
    part = rng.choice([part for part in ranges(extent, least=2) if part[2]])
    shape = rng.choice(splits(part[1], rng.choice([2, 3])))
    types = f"{tensor(part[1])} into {tensor(*shape)}"
    lines = [
        extract("%s", "%t", extent, part),
        f"%r = tensor.expand_shape %s {groups_of([len(shape)])} output_shape {shape} : {types}",
    ]
    elements = take(np.arange(extent), [part])

    def is_slice_of(source):
        sizes = [len(set(axis)) for axis in np.unravel_index(elements, source)]
        return sizes == shape and is_box(elements, source)

    return function({"%t": extent}, lines, *shape), any(map(is_slice_of, splits(extent, len(shape))))


def slice_of_expand(rng):
    window = [rng.choice(ranges(extent)) for extent in (3, 4)]
    sizes = [size for _, size, _ in window]
    lines = [
        f"%e = tensor.expand_shape %t [[0, 1]] output_shape [3, 4] : {tensor(12)} into {tensor(3, 4)}",
        f"%r = tensor.extract_slice %e{window_lists(window)} : {tensor(3, 4)} to {tensor(*sizes)}",
    ]
    text = function({"%t": 12}, lines, *sizes)
    return text, len(set(np.diff(gives(text).ravel()))) <= 1


def expand_of_collapse(rng):
    before, after = rng.choices(splits(24, 2), k=2)
    lines = [
        f"%a = tensor.expand_shape %t [[0, 1]] output_shape {before} : {tensor(24)} into {tensor(*before)}",
        f"%c = tensor.collapse_shape %a [[0, 1]] : {tensor(*before)} into {tensor(24)}",
        f"%r = tensor.expand_shape %c [[0, 1]] output_shape {after} : {tensor(24)} into {tensor(*after)}",
    ]
    cuts = ({math.prod(fine[:n]) for n in range(4)} for fine in splits(24, 3))
    return function({"%t": 24}, lines, *after), any({before[0], after[0]} <= found for found in cuts)


@pytest.mark.parametrize(
    ("rule", "make"),
    [
        ("read-through-insert", slice_of_insert),
        ("drop-overwritten-insert", insert_into_insert),
        ("drop-write-back", write_back),
        ("insert-directly", insert_of_insert),
        ("hoist-expand-above-slice", expand_of_slice),
        ("bubble-slice-above-expand", slice_of_expand),
        ("swap-parallel-reshapes", expand_of_collapse),
    ],
)
def test_against_brute_force(rule, make):
    rng, outcomes = random.Random(rule), Counter()
    for _ in range(400):
        text, exists = make(rng)
        trace = explore(text, Options(rules=[rule], moves=[Move(rule, "%r")])).trace
        assert trace.valid, text
        outcome = "rewritten" if trace.steps else trace.refusals[0].kind if trace.refusals else "no match"
        assert outcome != ("impossible" if exists else "rewritten"), text
        assert difference(text, trace.mlir, {}) is None, text
        outcomes[outcome] += 1
    assert min(outcomes["rewritten"], outcomes["impossible"]) >= 15, outcomes


def test_the_test_for_disjoint_windows_is_exact():
    parts = ranges(11, [1, 2, 3, 4, 6, -1, -3, -5], least=1)
    indices = {part: set(take(np.arange(11), [part])) for part in parts}
    for a, b in itertools.product(parts, parts):
        assert disjoint((Range(*a),), (Range(*b),)) == indices[a].isdisjoint(indices[b]), (a, b)


DYNAMIC = {
    "one collapse may join the shapes": """
        %c = tensor.collapse_shape %t [[0, 1, 2]] : tensor<?x?x?xf32> into tensor<?xf32>
        %r = tensor.expand_shape %c [[0, 1]] output_shape [%a, %b] : tensor<?xf32> into tensor<?x?xf32>""",
    "one expand may join the shapes": """
        %c = tensor.collapse_shape %t [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
        %r = tensor.expand_shape %c [[0, 1, 2]] output_shape [2, %b, 3] : tensor<?xf32> into tensor<2x?x3xf32>""",
    "a stride of 1 would take whole rows": """
        %c = tensor.collapse_shape %t [[0, 1]] : tensor<6x4xf32> into tensor<24xf32>
        %s = affine.max affine_map<(d0) -> (d0, 1)>(%a)
        %r = tensor.extract_slice %c[0] [8] [%s] : tensor<24xf32> to tensor<8xf32>""",
    "a slice may fall between two writes": """
        %w = tensor.insert_slice %s into %t[0] [2] [7] : tensor<2xf32> into tensor<8xf32>
        %r = tensor.extract_slice %w[%a] [3] [1] : tensor<8xf32> to tensor<3xf32>""",
}


@pytest.mark.parametrize("name", DYNAMIC)
def test_what_some_values_allow_is_conditional(name):
    (refusal,) = explore(DYNAMIC[name]).trace.refusals
    assert refusal.kind == "conditional"
    assert refusal.rule in [
        step.rule for step in explore(DYNAMIC[name], Options(assume=refusal.assumption)).trace.steps
    ]


def test_a_cast_can_fix_several_merged_sizes():
    text = """%c = tensor.collapse_shape %t [[0, 1, 2]] : tensor<?x4x?xf32> into tensor<?xf32>
    %r = tensor.cast %c : tensor<?xf32> to tensor<4xf32>"""
    assert "tensor<1x4x1xf32> into tensor<4xf32>" in explore(text).trace.mlir
