"""Every NumPy op, held to NumPy; and expressions with names, held to the same expressions with numbers."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

from rewrite_core import Limits
from rewrite_core.dialects import read
from rewrite_core.views import numpy_ops, read_views
from tests.support import oracle
from tests.support.expressions import fate, programs, reported


@pytest.fixture(scope="module")
def cases():
    return [(code, fates, read_views(code).report) for code, fates in programs("np", np, 1, 1200)]


def test_each_step_is_what_numpy_makes_of_it(cases):
    for code, fates, report in cases:
        assert [reported(step) for step in report.steps[1:]] == fates, code
        assert all(step.view or step.reason for step in report.steps), code
    assert min(Counter(fate.kind for _, fates, _ in cases for fate in fates).values()) > 200


def test_no_op_is_left_out(cases):
    text = "\n".join(code for code, _, _ in cases)
    calls = [*(f"x.{name}(" for name in numpy_ops.METHODS), *(f"np.{name}(" for name in numpy_ops.FUNCTIONS)]
    assert [call for call in calls if call not in text] == []


def test_the_mlir_is_valid_and_has_the_same_layout(cases, mlir_opt):
    reports = [report for _, _, report in cases[:400]]
    assert all(oracle.accepted(mlir_opt, [report.mlir for report in reports]))
    for report in reports:
        (result,) = read(report.mlir, Limits()).functions[0].function.blocks[0].results
        last = [step for step in report.steps if step.shape is not None][-1]
        assert fate("", result.shape, *result.addressing) == fate("", last.shape, last.strides, last.offset), (
            report.mlir
        )


def test_what_is_suggested_is_a_view(cases):
    tried = 0
    for code, _, report in cases:
        for line, step in enumerate(report.steps):
            for other in step.suggestions:
                names = {"np": np}
                exec("\n".join(code.split("\n")[:line]), names)
                suggested = eval(f"x{other.code}", names)
                assert np.shares_memory(suggested, names["x"]) or not suggested.size, (code, other)
                tried += 1
    assert tried > 100


def with_names(rng):
    """A source with names for sizes, a turn or a slice, and a reshape that regroups the same factors."""
    sizes = rng.choices(["a", "b", "2", "3", "4"], k=rng.randint(2, 4))
    order = rng.sample(range(len(sizes)), len(sizes))
    code, factors = f"np.zeros(({', '.join(sizes)})).transpose({order})", [sizes[dim] for dim in order]
    if rng.random() < 0.4:
        code, factors[-1] = f"{code}[..., :2]", "2"
    if rng.random() < 0.3:
        rng.shuffle(factors)
    cut = rng.randint(1, len(factors))
    return f"{code}.reshape({'*'.join(factors[:cut])}, {rng.choice(['-1', '*'.join(factors[cut:]) or '1'])})"


def test_a_condition_holds_exactly_where_numpy_gives_a_view(mlir_opt):
    rng, conditional, texts = random.Random(1), 0, []
    for _ in range(120):
        code = with_names(rng)
        report = read_views(code).report
        *_, last = report.steps
        conditional += last.condition is not None
        texts.append(report.mlir)
        for a, b in itertools.product([1, 2, 3, 4, 6], repeat=2):
            names = {"np": np, "a": a, "b": b}

            def value(text, names=names):
                return eval(str(text), names)

            if all(value(text) for step in report.steps for text in step.assumptions):
                before, _, reshape = code.rpartition(".reshape")
                names["x"] = value(before)
                array = value(f"x.reshape{reshape}")
                assert np.shares_memory(array, names["x"]) == (last.view or value(last.condition or False)), (
                    code,
                    a,
                    b,
                )
                assert tuple(map(value, last.shape)) == array.shape
                if last.view:
                    strides = [stride // array.itemsize for stride in array.strides]
                    assert fate("", array.shape, map(value, last.strides), 0) == fate("", array.shape, strides, 0)
    assert conditional > 30
    assert all(oracle.accepted(mlir_opt, texts))


def with_a_name_for_each_dim(rng):
    """A reshape that regroups four or five names, after at most one swap."""
    names = list("abcde"[: rng.randint(4, 5)])
    first, second = (rng.randrange(len(names)) for _ in range(2))
    array = f"np.zeros(({', '.join(names)})).swapaxes({first}, {second})"
    names[first], names[second] = names[second], names[first]
    cuts = sorted({0, len(names), *rng.sample(range(len(names)), rng.randint(0, 2))})
    return array, f".reshape({', '.join('*'.join(names[start:end]) for start, end in itertools.pairwise(cuts))})"


def test_a_reshape_that_is_a_view_for_all_sizes_has_no_condition():
    rng, views = random.Random(1), 0
    for _ in range(60):
        array, reshape = with_a_name_for_each_dim(rng)
        last, outcomes = read_views(array + reshape).report.steps[-1], set()
        for sizes in itertools.product([1, 2, 3], repeat=5):
            names = {"np": np, **dict(zip("abcde", sizes, strict=True))}
            names["x"] = eval(array, names)
            outcomes.add(is_view := np.shares_memory(eval(f"x{reshape}", names), names["x"]))
            assert is_view == (last.view or eval(last.condition or "False", names)), (array, reshape, sizes)
        assert last.view == all(outcomes), (array, reshape)
        views += last.view
    assert 10 < views < 50


def test_as_many_names_as_the_rank_limit_allows_get_a_verdict():
    source = f"np.zeros(({', '.join(f'n{dim}' for dim in range(32))}))"
    assert read_views(f"{source}.reshape(-1)", Limits(seconds=600)).report.steps[-1].view
    turned = read_views(f"{source}.T.reshape(-1)", Limits(seconds=600)).report.steps[-1]
    assert (turned.kind, turned.condition) == ("copy", None)
    assert sorted(turned.assumptions) == sorted(f"n{dim} >= 2" for dim in range(32))
