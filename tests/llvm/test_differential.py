"""On random pairs, mlir-opt changes the function exactly when the model says that a pattern fires."""

import re
from collections import defaultdict

import pytest

from rewrite_core import Options, explore
from rewrite_core.dialects import read
from rewrite_core.llvm.triggers import CANONICALIZE, FOLD
from rewrite_core.llvm.v22 import LLVM_22
from tests.llvm.random_pairs import FAMILIES, OPS, random_functions
from tests.support.oracle import CRASH, INVALID, run_each, save_script


def without_constants(text):
    """Every pass moves and merges constants."""
    return re.sub(r"%c-?\d+(_\d+)?", "%c", re.sub(r".*arith.constant -?\d+ : index\n", "", text))


def functions(kind, count):
    return [text for family in FAMILIES if family[0] == kind for text in random_functions(family, 1, count)]


def ops_of(text):
    return [statement.value for statement in read(text, Options().limits).statements if statement.value]


def changes(mlir_opt, texts, command, script, directory):
    """For each text, whether the command changes it. Failing on it counts."""
    save_script(directory, command, script)
    before, after = (run_each(mlir_opt, texts, flags, directory) for flags in ([], command.split()[2:]))
    assert not {INVALID, CRASH} & set(before)
    return [without_constants(a) != without_constants(b) for a, b in zip(before, after, strict=True)]


@pytest.mark.parametrize("kind", OPS)
def test_patterns_fire_where_the_model_says(kind, mlir_opt, tmp_path):
    predictions = defaultdict(dict)
    for text in functions(kind, 20):
        ops = ops_of(text)
        for trigger in {CANONICALIZE, *(pattern.trigger for pattern, _ in LLVM_22.candidates(ops[-1]))} - {FOLD}:
            predictions[trigger][text] = bool(LLVM_22.firing_under(trigger, ops, lambda _: 1))
    for trigger, predicted in predictions.items():
        changed = changes(mlir_opt, list(predicted), trigger.command(), trigger.script, tmp_path)
        assert [text for text, found in zip(predicted, changed, strict=True) if found != predicted[text]] == []
    assert 0.2 < sum(predictions[CANONICALIZE].values()) / len(predictions[CANONICALIZE]) < 0.9


@pytest.mark.parametrize("kind", OPS)
def test_applies_agrees_with_the_command(kind, mlir_opt, tmp_path):
    """Only a function's sole finding can be told from the output."""
    claims = defaultdict(dict)
    for text in functions(kind, 15):
        exploration = explore(text, Options(moves=[]))
        moves = [move for move in exploration.trace.available if not move.rule.startswith("hoist")]
        if len(moves) + len(exploration.refusals) == 1:
            trace = explore(text, Options(moves=moves)).trace if moves else exploration.trace
            finding = (trace.steps or trace.refusals)[0]
            verdict = finding.llvm
            rules = {found.pattern.rules for op in ops_of(text) for found in LLVM_22.firing(op, lambda _: 1)}
            in_another_way = any(finding.rule not in names.split() for names in rules)
            if verdict.command and (verdict.applies or not in_another_way):
                claims[verdict.command, verdict.script][text] = verdict.applies
    for (command, script), claimed in claims.items():
        assert dict(zip(claimed, changes(mlir_opt, list(claimed), command, script, tmp_path), strict=True)) == claimed
    answers = [answer for claimed in claims.values() for answer in claimed.values()]
    assert min(answers.count(True), answers.count(False)) >= 10
