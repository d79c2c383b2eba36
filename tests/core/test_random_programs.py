"""Rules, prover, reader and splicing together, against NumPy and LLVM's verifier."""

import functools
import random
import re

import pytest

from rewrite_core import Options, explore
from rewrite_core.rewrite.rules import RULES_BY_NAME
from tests.support.interpreter import Runs
from tests.support.oracle import accepted
from tests.support.programs import random_program

# The later seeds once found faults.
SEEDS = [*range(900), 2931, 6842, 8913, 9995]


@functools.cache
def explored():
    return [(seed, program := random_program(seed), explore(program.text).trace) for seed in SEEDS]


def assert_same(runs, seed, program, text):
    samples = program.samples(random.Random(seed), 32)
    assert runs.difference(program.text, text, samples) is None, f"seed {seed}:\n{program.text}\n{text}"


def test_rewritten_programs_compute_the_same():
    with Runs(least=3 * len(SEEDS)) as runs:
        for seed, program, trace in explored():
            assert trace.valid
            assert trace.complete
            assert_same(runs, seed, program, trace.mlir)


def test_the_programs_reach_nearly_every_rule():
    used = {move.rule for _, _, trace in explored() for move in (*trace.steps, *trace.available)}
    # The rules on other ops have generators of their own.
    elsewhere = re.compile(r"rules\.(tensors|accesses|views)")
    on_these_ops = {name for name, rule in RULES_BY_NAME.items() if not elsewhere.search(rule.apply.__module__)}
    assert on_these_ops - used <= {"fold-poison-position", "fold-dim", "reshape-constant", "merge-chain"}


def test_no_rule_builds_what_the_prover_refutes_or_cannot_decide():
    assert not [
        (seed, r.reason) for seed, _, trace in explored() for r in trace.refusals if "could not be proved" in r.reason
    ]


def test_every_available_move_can_be_made_and_is_right():
    with Runs(least=200) as runs:
        for seed, program, trace in explored():
            for move in trace.available:
                moved = explore(trace.mlir, Options(moves=[move])).trace
                assert [step.rule for step in moved.steps] == [move.rule]
                assert_same(runs, seed, program, moved.mlir)


def test_assuming_a_refusal_s_condition_makes_the_rule_apply():
    conditional = [(p, r) for _, p, trace in explored() for r in trace.refusals if r.assumption]
    assert len(conditional) > 20
    for program, refusal in conditional:
        trace = explore(program.text, Options(assume=[refusal.assumption])).trace
        assert not [d for d in trace.diagnostics if d.severity == "error"]
        assert refusal.condition not in [again.condition for again in trace.refusals], program.text
        assert any(finding.assumptions for finding in (*trace.steps, *trace.refusals))


def test_the_output_is_a_fixed_point_and_the_same_every_time():
    for _, program, trace in explored()[:300]:
        assert not explore(trace.mlir).trace.steps
        assert explore(program.text).trace == trace


def test_replaying_the_steps_as_moves_gives_the_same_output():
    for _, program, trace in explored()[:300]:
        assert explore(program.text, Options(moves=trace.steps)).trace.mlir == trace.mlir


def test_llvm_accepts_every_output(mlir_opt):
    texts = [trace.mlir for _, _, trace in explored()]
    assert not [text for text, ok in zip(texts, accepted(mlir_opt, texts), strict=True) if not ok]


def mutated(text, rng):
    """One op of the text with one number or `?` changed, in a function that gives it operands."""
    lines = [line for line in text.splitlines() if re.search(r"= (tensor|memref|vector)\.", line)]
    line = rng.choice(lines or ["0"])
    spot = rng.choice(list(re.finditer(r"(?<![%\w])-?\d+|(?<=x)\d+|\?", line)) or [re.match("", line)])
    new = rng.choice(["0", "1", "2", "3", "4", "8", "-1", "?"])
    changed = line[: spot.start()] + new + line[spot.end() :]
    document = explore(changed, Options(moves=[])).program.document
    names = dict.fromkeys(re.findall(r"%\w+", changed.partition("=")[2]))
    types = {site.name: value.type for site, value in document.values.items()}
    if all(name in types or name.startswith("%i") for name in names):
        arguments = ", ".join(f"{name}: {types.get(name, 'index')}" for name in names)
        return f"func.func @f({arguments}) {{\n{changed}\nreturn\n}}\n"
    return None


@pytest.mark.parametrize("kind", ["tensor", "memref", "vector"])
def test_the_verifier_agrees_with_llvm_on_mutated_ops(mlir_opt, kind):
    rng = random.Random(kind)
    texts = [text for seed in range(1200) if (text := mutated(random_program(seed, kind).text, rng))]
    theirs = accepted(mlir_opt, texts)
    assert min(theirs.count(True), theirs.count(False)) > 100
    ours = [explore(text, Options(moves=[])).trace.valid for text in texts]
    assert not [text for text, a, b in zip(texts, ours, theirs, strict=True) if b is not None and a != b][:3]
