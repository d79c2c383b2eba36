"""The vector, memref and affine access ops are read, verified and printed as LLVM 22 does it."""

import random
import re

import pytest

from rewrite_core import Limits
from rewrite_core.dialects import read
from rewrite_core.syntax.printer import Printer
from tests.accesses.samples import SAMPLES, function
from tests.support import oracle

TEXTS = [function(*sample) for sample in SAMPLES]
LOCAL = "--mlir-print-local-scope"
CHANGES = [
    (r"(?<![\w#])[0-9]+", ["0", "1", "2", "3", "4", "5", "7", "-1"]),
    (r"(?<=x)[0-9]+", ["1", "2", "3", "4", "6", "[4]", "?"]),
    (r"[0-9?]+x", ["", "1x2x"]),
    (r"[fi]32|index|i1", ["f32", "i32", "f16", "i1", "index"]),
    (r"vector<|tensor<|memref<", ["vector<", "tensor<", "memref<"]),
    (r"\bd[012]\b", ["d0", "d1", "d2", "0"]),
    (r", (?:%\w|[0-9]+|true|false|index)", ["", ", %a", ", %b", ", 1"]),
    (r"add|maxsi|xor|mul>|parallel|reduction\"", ["minnumf", "and", "reduction", 'parallel"']),
]


def errors(text):
    return [problem.message for problem in read(text, Limits()).problems if problem.severity == "error"]


def subject(text):
    """The first statement in the function."""
    return read(text, Limits()).functions[0].function.blocks[0].statements[0]


def mutants(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        text = " | ".join(rng.choice(SAMPLES))
        for _ in range(rng.randint(1, 2)):
            pattern, choices = rng.choice(CHANGES)
            if places := list(re.finditer(pattern, text)):
                place = rng.choice(places)
                text = text[: place.start()] + rng.choice(choices) + text[place.end() :]
        types, op = text.split(" | ")
        # A fragment may use names that it does not define, and an argument's type is checked only where it is spelled.
        if not re.search(r"vector<(\w*x)?([0?]|-1)x", types) and ("%b" not in op or ";" in types):
            yield function(types, op)


def disagreements(mlir_opt, texts):
    """An op that stays opaque claims nothing, so it may be invalid."""
    found = []
    for text, valid in zip(texts, oracle.accepted(mlir_opt, texts), strict=True):
        ours = errors(text)
        if (valid and ours) or (valid is False and not ours and subject(text).instance):
            found.append((text, ours))
    return found


@pytest.mark.parametrize("generic", [False, True])
def test_each_op_is_read_and_printed_back(mlir_opt, generic):
    flags = [LOCAL, "--mlir-print-op-generic"] if generic else [LOCAL]
    printed = []
    for text in oracle.run_each(mlir_opt, TEXTS, flags):
        assert errors(text) == [], text
        statement = subject(text)
        assert statement.instance, (text, statement.actions)
        (start, end), count = statement.op.span, len(statement.results)
        names = [f"%r:{count}"] if count else []
        if statement.op.name != "vector.mask":  # no rule builds one
            text = text[:start] + Printer(generic=generic).op(statement.instance, names) + text[end:]  # noqa: PLW2901
        printed.append(text)
    assert oracle.run_each(mlir_opt, printed, [LOCAL]) == oracle.run_each(mlir_opt, TEXTS, [LOCAL])


def test_the_verifier_agrees_with_llvm(mlir_opt):
    texts = list(dict.fromkeys(mutants(seed=1, count=500)))
    assert disagreements(mlir_opt, texts) == []
    assert 100 < sum(bool(errors(text)) for text in texts) < len(texts) - 50
