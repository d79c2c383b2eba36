"""Functions with loops, branches and memory against damaged copies of themselves, with execution as the judge.

For a long run: python -m tests.check.test_imperative FIRST_SEED COUNT
"""

import random
import sys
from collections import Counter
from contextlib import suppress

from tests.check.imperative import UndefinedError, damaged, differs, random_function, text_of
from tests.check.pairs import proved

SAMPLES = 60


def judged(seed, counts):
    rng = random.Random(seed)
    before = random_function(rng)
    after = damaged(before, rng)
    before, after = rng.sample([before, damaged(after, rng) if rng.random() < 0.3 else after], 2)
    report = proved(text_of(before), text_of(after))
    story = f"seed {seed}: {report.reason}\n{text_of(before)}{text_of(after)}"
    counts[report.verdict] += 1
    if report.verdict == "different":
        values = report.counterexample.values
        data = [values.get("%e_x", 77), *range(101, 1300, 100)]
        assert differs(before, after, values["%n_i"], values["%n_j"], data, False), story
        return
    seen = False
    for _ in range(SAMPLES):
        inputs = rng.randint(-1, 4), rng.randint(-1, 4), rng.sample(range(-40, 40), 13), rng.random() < 0.4
        with suppress(UndefinedError):
            seen |= differs(before, after, *inputs)
            counts["defined runs"] += 1
            assert not (seen and report.verdict == "equivalent"), f"at {inputs}, {story}"
    counts["unknown, and seen to differ"] += seen


def test_verdicts_agree_with_execution():
    counts = Counter()
    for seed in range(300):
        judged(seed, counts)
    assert counts["equivalent"] >= 150, counts
    assert counts["different"] >= 20, counts
    assert counts["unknown, and seen to differ"] >= 15, counts
    assert counts["defined runs"] >= 6000, counts


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    totals = Counter()
    for seed in range(first, first + count):
        try:
            judged(seed, totals)
        except (AssertionError, UndefinedError) as error:
            totals["wrong"] += 1
            print(seed, repr(error).replace("\\n", "\n"), flush=True)
    print(dict(totals))
    sys.exit(bool(totals["wrong"]))
