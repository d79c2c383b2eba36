"""Checks that another version's mlir-opt reads what Reslice makes of its output.

    python -m scripts.check_spellings 15 mlir-opt-15
    python -m scripts.check_spellings 24 iree-opt

Random programs are respelled for the version, and printed by its binary in custom and in generic form.
"""

import argparse
import random
import re
import shutil
import sys
from collections import Counter

from rewrite_core import explore
from tests.llvm.random_moves import random_pairs
from tests.llvm.test_movement import FAMILIES
from tests.support import oracle
from tests.support.programs import random_program

# The last version that needs each change, and the change.
OLDER = [
    (18, r" output_shape \[.*?\]", ""),
    (17, r"(vector\.extract .*? : ).* from ", r"\1"),
    (15, r"strided<(\[.*?\]), offset: (\S+?)>", r"offset: \2, strides: \1"),
    (15, r"strided<(\[.*?\])>", r"offset: 0, strides: \1"),
    (20, r"linalg\.(un)?pack", lambda found: found[0].replace("linalg", "tensor")),
    (14, r"func\.func", "func"),
    (13, r"\barith\.", ""),
    (13, r"tensor\.(expand|collapse)_shape", r"linalg.tensor_\1_shape"),
]
# The first version that needs each change, and the change.
NEWER = [(24, r"(_strided_slice %\w+) \{(.*?)\}", r"\1 \2")]
FORMS = {"custom": [], "generic": ["--mlir-print-op-generic"]}


def respelled(text: str, version: int) -> str:
    changes = [change for last, *change in OLDER if version <= last]
    changes += [change for first, *change in NEWER if version >= first]
    for pattern, replacement in changes:
        text = re.sub(pattern, replacement, text)
    return text


def program(seed: int) -> str:
    """Slices and reshapes, or else a pair with an access, a linalg op, a pad or a pack."""
    if seed % 4 < 2:
        return random_program(seed).text
    family = random.Random(seed).choice([family for families in FAMILIES.values() for family in families])
    return random_pairs(family, seed, 1)[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("version", type=int)
    parser.add_argument("binary", type=shutil.which)
    parser.add_argument("--count", type=int, default=300)
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for seed in range(options.count):
        form = list(FORMS)[seed % 2]
        text = respelled(program(seed), options.version)
        printed = oracle.run(options.binary, text, ["--allow-unregistered-dialect", *FORMS[form]])
        if printed.returncode:
            continue
        trace = explore(printed.stdout).trace
        read_again = oracle.run(options.binary, trace.mlir, ["--allow-unregistered-dialect"])
        counts.update(programs=1, rewritten=bool(trace.steps))
        if read_again.returncode or not trace.valid:
            counts["faults"] += 1
            errors = [diagnostic.message for diagnostic in trace.diagnostics if diagnostic.severity == "error"]
            print(f"seed {seed}, {form}:", *errors[:1], *read_again.stderr.splitlines()[:2], sep="\n  ")
    print(f"{counts['programs']} programs, {counts['rewritten']} rewritten, {counts['faults']} faults")
    return int(bool(counts["faults"]) or not counts["rewritten"])


if __name__ == "__main__":
    sys.exit(main())
