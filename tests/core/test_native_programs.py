"""Random programs print the same under mlir-runner before and after `reslice rewrite`, in custom and generic form.

For a long run: python -m tests.core.test_native_programs FIRST_SEED COUNT
"""

import json
import re
import subprocess
import sys
from collections import Counter

import pytest

from tests.processes import RESLICE
from tests.support import native, oracle
from tests.support.poisoned_programs import poisoned_function

BATCH = 30


def rewrite(text):
    command = [RESLICE, "rewrite", "-", "--json", "--seconds", "600"]
    return json.loads(subprocess.run(command, input=text, capture_output=True, text=True, check=False).stdout)


def functions_of(text):
    """By name, from the text as mlir-opt prints it."""
    done = oracle.run(native.MLIR_OPT, text, ["--mlir-print-local-scope"])
    assert not done.returncode, done.stderr
    found = re.finditer(r"^  func\.func @(\w+).*?^  }\n", done.stdout, re.MULTILINE | re.DOTALL)
    return {function[1]: function[0] for function in found}


def printed(functions, arguments):
    """What each function prints for each of its arguments, or the error that it runs into."""
    calls = [native.Call(name, given) for name in functions for given in arguments[name]]
    try:
        outcomes = iter(native.run("".join(functions.values()), calls))
    except native.NativeError as error:
        if len(functions) == 1:
            return dict.fromkeys(functions, error)
        items = list(functions.items())
        return printed(dict(items[::2]), arguments) | printed(dict(items[1::2]), arguments)
    return {name: [next(outcomes).printed for _ in arguments[name]] for name in functions}


def compare(seeds, change=rewrite):
    """Counts of what was compared, and a story for each function that differs."""
    generated = {f"f{seed}": poisoned_function(seed) for seed in seeds}
    arguments = {name: given for name, (_, given) in generated.items() if given}
    custom = "".join(generated[name][0] for name in arguments)
    generic = oracle.run(native.MLIR_OPT, custom, ["--mlir-print-op-generic"]).stdout
    before = functions_of(custom)
    expected, counts, stories = printed(before, arguments), Counter(functions=len(before)), []
    for form, text in (("custom", custom), ("generic", generic)):
        trace = change(text)
        assert trace["valid"], trace["diagnostics"]
        assert trace["complete"]
        counts["steps"] += len(trace["steps"])
        after = functions_of(trace["mlir"])
        changed = {
            name: after[name] for name in before if after[name] != before[name] and isinstance(expected[name], list)
        }
        for name, found in printed(changed, arguments).items():
            if isinstance(found, native.CompileError):
                counts["that LLVM cannot lower"] += 1
                continue
            counts[f"runs in {form} form"] += sum(map(bool, expected[name]))
            if found != expected[name]:
                inputs = [given[1:] for given in arguments[name]]
                stories.append(
                    f"{name} in {form} form at {inputs}:\n{before[name]}{after[name]}{expected[name]}\n{found}"
                )
    return counts, stories


@pytest.mark.usefixtures("mlir_runner")
def test_rewritten_programs_print_the_same():
    counts, stories = compare(range(2 * BATCH))
    assert not stories, stories[0]
    assert min(counts["runs in custom form"], counts["runs in generic form"]) >= 120, counts


@pytest.mark.usefixtures("mlir_runner")
def test_a_wrong_rewrite_is_noticed():
    def drop_the_strides(text):
        return {"valid": True, "complete": True, "steps": [], "mlir": re.sub(r"\b2\] : tensor", "1] : tensor", text)}

    assert compare(range(BATCH // 2), drop_the_strides)[1]


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    totals = Counter()
    for start in range(first, first + count, BATCH):
        counts, stories = compare(range(start, min(start + BATCH, first + count)))
        totals.update(counts, differences=len(stories))
        print(*stories, dict(totals), sep="\n", flush=True)
    sys.exit(bool(totals["differences"]))
