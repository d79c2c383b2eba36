"""Holds the PyTorch spellings to PyTorch itself, which is too large to be a test dependency.

pip install torch && python -m scripts.compare_torch [COUNT] [SEED]
"""

import importlib
import sys
from collections import Counter

from rewrite_core.views import read_views
from tests.support.expressions import programs, reported


def main(count: int = 20000, seed: int = 1) -> int:
    torch = importlib.import_module("torch")
    kinds: Counter[str] = Counter()
    wrong = 0
    for code, fates in programs("torch", torch, seed, count):
        kinds.update(fate.kind for fate in fates)
        report = read_views(code).report
        if (ours := [reported(step) for step in report.steps[1:]]) != fates:
            wrong += 1
            print(code, report.summary, f"PyTorch: {fates}", f"Reslice: {ours}", "", sep="\n")
    print(f"{count - wrong} of {count} programs agree with PyTorch {torch.__version__}; steps: {dict(kinds)}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
