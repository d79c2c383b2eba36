"""Random programs against damaged rewrites of themselves, with execution as the judge."""

import random
import re
from collections import Counter
from contextlib import suppress

import numpy as np

from rewrite_core import explore
from rewrite_core.check import check
from tests.support.interpreter import UNSPECIFIED, Runs, UndefinedError, difference, execute
from tests.support.programs import random_program

ENTRY = re.compile(r"(?<=[\[ (])(?:-?\d+|%i\w+)(?=[,\])])")


def mutated(text, rng):
    """Changes one offset, size, stride, position or index operand."""
    header, body = text.split("\n", 1)
    spots = [found for found in ENTRY.finditer(body) if " : " not in body[: found.start()].rpartition("\n")[2]]
    if not spots:
        return text
    spot, names = rng.choice(spots), re.findall(r"(%\w+): index", header)
    if spot[0].startswith("%"):
        word = rng.choice([*names, "0", "1"])
    else:
        word = rng.choice([str(int(spot[0]) + 1), str(int(spot[0]) - 1), "0", *rng.sample(names, bool(names))])
    return f"{header}\n{body[: spot.start()]}{word}{body[spot.end() :]}"


def inputs_of(example):
    return {
        a.name: a.shape if a.value is None else a.value for a in example.arguments if a.shape or a.value is not None
    }


def rewritten(program, rng):
    after = explore(program.text).trace.mlir
    return rng.sample([program.text, mutated(after, rng) if rng.random() < 0.75 else after], 2)


def judged(seed, runs):
    """The verdict on one pair, once execution has found nothing against it."""
    rng, program = random.Random(seed), random_program(seed)
    before, after = rewritten(program, rng)
    report = check(before, after).report
    story = f"seed {seed}: {report.reason}\n{before}{after}"
    if not report.valid:
        return "invalid"
    if report.verdict == "equivalent":
        found = runs.difference(before, after, program.samples(rng, 20))
        if found and found.startswith("undefined") and "insert" in after:  # the poison may be overwritten
            return "not confirmed"
        assert found is None, story
    elif report.verdict == "different" and "?" not in "".join(re.findall("strided<.*?>", before.partition("->")[0])):
        example = report.counterexample  # the interpreter picks `?` strides itself
        try:
            assert difference(before, after, inputs_of(example)), story
        except UndefinedError:  # the interpreter stops at any poison, even in another result
            return "not confirmed"
        if example.kind == "element":
            with suppress(UndefinedError):
                ours, theirs = (execute(text, inputs_of(example))[example.result] for text in (before, after))
                assert np.argwhere((ours != theirs) & (ours != UNSPECIFIED))[0].tolist() == example.index, story
    if report.assumption:
        assert check(before, after, [report.assumption]).report.verdict == "equivalent", story
    return report.verdict


def test_verdicts_agree_with_execution():
    with Runs(least=300) as runs:
        verdicts = Counter(judged(seed, runs) for seed in range(300))
    assert min(verdicts["equivalent"], verdicts["different"]) >= 15, verdicts
    assert verdicts["unknown"] + verdicts["not confirmed"] < 15, verdicts
