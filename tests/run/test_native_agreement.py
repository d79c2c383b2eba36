"""The runner gives what mlir-runner gives.

For a long run: python -m tests.run.test_native_agreement FIRST_SEED COUNT
"""

import lzma
import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from rewrite_core.run import control, together
from rewrite_core.run.trial import Agreement, Difference, try_both
from tests.run.helpers import count_agreeing, defined_samples, native_call, program
from tests.run.loop_programs import loop_program
from tests.support import native, oracle
from tests.support.programs import random_program

LOGS = Path(__file__).parent / "logs"
UNDEFINED_DUMPS = {"unit-dims-vectorize": 2}  # from the pass on that LLVM 22 miscompiles


def agreeing_elements(texts, runs=3):
    """For texts whose first functions have different names: on how many elements the two agreed, for each."""
    programs = [program(text) for text in texts]
    cases = [
        (n, sample, outcome)
        for n, each in enumerate(programs)
        for sample, outcome in defined_samples(each, runs).items()
    ]
    outcomes = native.run("\n".join(texts), [native_call(programs[n], sample) for n, sample, _ in cases])
    counts = Counter()
    for (n, sample, ours), theirs in zip(cases, outcomes, strict=True):
        try:
            counts[n] += count_agreeing(ours, theirs)
        except AssertionError as error:
            raise AssertionError(f"{texts[n]}\n{sample}\n{error}") from None
    return [counts[n] for n in range(len(texts))]


def test_random_loop_nests(mlir_runner, monkeypatch):
    attempts, attempt = Counter(), control._attempt

    def counted(*arguments):
        failure = attempt(*arguments)
        attempts["in order" if failure else "together"] += 1
        return failure

    monkeypatch.setattr(control, "_attempt", counted)
    assert all(agreeing_elements([loop_program(seed) for seed in range(40)]))
    assert min(attempts["in order"], attempts["together"]) > 15


def test_the_comparison_fails_if_dependent_iterations_run_together(mlir_runner, monkeypatch):
    monkeypatch.setattr(together.Together, "require_independent", lambda _: None)
    with pytest.raises(AssertionError, match="Mismatched elements"):
        agreeing_elements([loop_program(seed) for seed in range(15)])


@pytest.mark.parametrize("cleaning", [[], ["--canonicalize"]], ids=["as lowered", "canonicalized"])
def test_random_loop_nests_lowered_to_blocks(mlir_opt, cleaning):
    texts = [loop_program(seed) for seed in range(40)]
    lowered = oracle.run_each(mlir_opt, texts, ["--convert-scf-to-cf", *cleaning])
    findings = [try_both(program(before), program(after)) for before, after in zip(texts, lowered, strict=True)]
    assert all("cf.cond_br" in text for text in lowered) or cleaning
    assert not any(isinstance(finding, Difference) for finding in findings)
    assert sum(isinstance(finding, Agreement) for finding in findings) >= (30 if cleaning else 40)


def moving_programs(seeds):
    """Without those that LLVM 22 cannot lower: it crashes on some subviews that drop dims."""
    texts = [random_program(seed, odd=False).text.replace("@f(", f"@f{seed}(") for seed in seeds]
    lowered = oracle.run_each(native.MLIR_OPT, texts, native.LOWER)
    failed = (output in (oracle.CRASH, oracle.INVALID) or " vector." in output for output in lowered)
    return [text for text, has_failed in zip(texts, failed, strict=True) if not has_failed]


def test_random_slices_and_reshapes(mlir_runner):
    assert sum(map(bool, agreeing_elements(moving_programs(range(60))))) > 40


@pytest.mark.parametrize("log", sorted(LOGS.glob("*.log.xz")), ids=lambda path: path.name.partition(".")[0])
def test_every_defined_dump_of_a_pipeline(mlir_runner, log):
    dumps = re.split(r"^// -----// IR Dump .*\n", lzma.decompress(log.read_bytes()).decode(), flags=re.MULTILINE)[1:]
    texts = []
    for number, dump in enumerate(dict.fromkeys(dump.strip() for dump in dumps)):
        members = re.sub(r"^module \{\n(.*)^\}", r"\1", dump, flags=re.MULTILINE | re.DOTALL)
        texts.append(re.sub(r"([@#])(main|helper|map)(\d*)", rf"\1\2\3_{number}", members))
    counts = agreeing_elements(texts)
    undefined = [number for number, count in enumerate(counts) if not count]
    assert len(undefined) == UNDEFINED_DUMPS.get(log.name.partition(".")[0], 0)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for start in range(first, first + count, 50):
        seeds = range(start, start + 50)
        for texts in ([loop_program(seed) for seed in seeds], moving_programs(seeds)):
            print(
                f"from seed {start}: {sum(map(bool, agreeing_elements(texts)))} of 50 programs are defined, and agree"
            )
