"""Runs texts with the runner, and with mlir-runner on the same input."""

import numpy as np

from rewrite_core.dialects import read
from rewrite_core.limits import Limits
from rewrite_core.run.execution import arguments_for, execute
from rewrite_core.run.machine import Mode
from rewrite_core.run.program import RunnableProgram
from rewrite_core.run.sampling import Sampler
from tests.support import native


def program(text, name=None):
    document = read(text, Limits())
    assert not [problem.message for problem in document.problems if problem.severity == "error"], text
    entry = next(entry for entry in document.functions if name in (None, entry.function.name))
    return RunnableProgram(document, entry.statement, entry.function)


def run(runnable, sample, **mode):
    return execute(runnable, sample, Mode(**mode), [value.name for value in runnable.arguments])


def defined_samples(runnable, count):
    """Of the first `count` runs that a check would make, those on which the program is defined."""
    sampler, found = Sampler(runnable, runnable, ()), {}
    for _, wishes in zip(range(1 if sampler.is_static else count), sampler.wishes(), strict=False):
        for sample in filter(None, (sampler.sample(wish, "signed") for wish in wishes)):
            outcome = run(runnable, sample)
            if not (outcome.error or outcome.flaw):
                found[sample] = outcome
                break
    return found


def native_call(runnable, sample):
    arguments = [
        array.buffer.data[array.data + array.buffer.origin] if array.buffer else array.data
        for array, _ in arguments_for(runnable, sample)
    ]
    return native.Call(runnable.function.name, arguments)


def count_agreeing(ours, theirs):
    """Asserts that every element to which the runner gives a value is what mlir-runner gave. Counts them."""
    shown = [*zip(ours.results, theirs.results, strict=True), *((ours.memory[n], a) for n, a in theirs.memrefs.items())]
    count = 0
    for mine, whole in shown:
        array = mine.array
        assert array.shape == whole.shape
        has_value = np.ones(array.shape, bool) if array.marks is None else np.asarray(array.marks >= 0)
        actual, expected = np.asarray(array.data)[has_value], whole[has_value]
        if expected.dtype.kind == "f":  # libm and NumPy may differ in the last bit
            np.testing.assert_allclose(actual, expected, rtol=1e-6, atol=1e-7)
        else:
            np.testing.assert_array_equal(actual, expected)
        count += actual.size
    return count
