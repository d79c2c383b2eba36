"""Random programs against damaged rewrites of themselves, with execution as the judge."""

import random
import re
from collections import Counter

import numpy as np
import pytest

from rewrite_core import explore
from rewrite_core.check import check
from tests.check.pairs import LOOP
from tests.support.interpreter import UNSPECIFIED, Runs, difference, execute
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


def shortened(program, rng):
    """No op's result is returned, so all that counts is whether the second program's further ops are defined."""
    header, *ops, _, _ = program.text.splitlines()
    counts = rng.randint(0, len(ops)), len(ops)
    start = header.rpartition(") -> ")[0] + ", %f: f32) -> f32 {"
    return ["\n".join([start, *ops[:count], "return %f : f32", "}"]) for count in counts]


def looped(program, rng):
    """The last ops are in a loop that may not run. The second program has it start elsewhere, or is rewritten."""
    header, *ops, returned, _ = program.text.splitlines()
    names, _, types = returned.strip().removeprefix("return ").partition(" : ")
    counter = rng.choice([*re.findall(r"(%\w+): index", header), "%none"])
    start = [header.rpartition(") -> ")[0] + ", %n: index) {", LOOP]
    program.inputs["%n"] = rng.randint(0, 3)

    def text(first):
        body = [re.sub(rf"{counter}\b", "%j", op) if number >= inside else op for number, op in enumerate(ops)]
        loop = ["scf.for %j = %c0 to %n step %c1 {", *body[first:], f'"test.use"({names}) : ({types}) -> ()', "}"]
        return "\n".join([*start, *body[:first], *loop, "return", "}"])

    inside = rng.randint(0, len(ops))
    before, after = (text(rng.randint(0, inside)) for _ in range(2))
    after = explore(after).trace.mlir
    return before, mutated(after, rng) if rng.random() < 0.3 else after


def judged(make_pair, seed, runs):
    """The verdict on one pair, once execution has found nothing against it."""
    rng, program = random.Random(seed), random_program(seed)
    before, after = make_pair(program, rng)
    report = check(before, after).report
    story = f"seed {seed}: {report.reason}\n{before}{after}"
    if not report.valid:
        return "invalid"
    if report.verdict == "equivalent":
        assert runs.difference(before, after, program.samples(rng, 20)) is None, story
    elif report.verdict == "different" and "?" not in "".join(re.findall("strided<.*?>", before.partition("->")[0])):
        example = report.counterexample  # the interpreter picks `?` strides itself
        assert difference(before, after, inputs_of(example)), story
        if example.kind == "element":
            ours, theirs = (execute(text, inputs_of(example))[example.result] for text in (before, after))
            assert np.argwhere((ours != theirs) & (ours != UNSPECIFIED))[0].tolist() == example.index, story
    if report.assumption:
        assert check(before, after, [report.assumption]).report.verdict == "equivalent", story
    return report.verdict


@pytest.mark.parametrize(
    ("make_pair", "count", "expected"),
    [
        (rewritten, 300, {"equivalent", "different"}),
        (shortened, 150, {"equivalent", "different"}),
        (looped, 150, {"equivalent", "unknown"}),
    ],
)
def test_verdicts_agree_with_execution(make_pair, count, expected):
    with Runs(least=count) as runs:
        verdicts = Counter(judged(make_pair, seed, runs) for seed in range(count))
    assert {verdict for verdict, times in verdicts.items() if times >= count / 20} - {"invalid"} == expected
