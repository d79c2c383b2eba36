"""Feeds damaged input to the reader and engine, and to the link decoder, under a memory cap.

    python -m scripts.fuzz --seconds 600 [FOLDER...]

Folders of .mlir files add to the samples. Exits 1 if any input raises an exception or overruns its time limit.
"""

import argparse
import random
import resource
import sys
import time
import traceback
from pathlib import Path

from app.examples import gallery
from rewrite_core import Limits, Options, explore
from tests.support.fuzzing import mangled
from tests.support.programs import random_program

MEMORY_BYTES = 2 << 30
LIMITS = Limits(seconds=2)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    files = [file.read_text() for folder in options.folders for file in sorted(folder.rglob("*.mlir"))]
    samples = [chunk for text in files for chunk in text.split("// -----") if len(chunk) < 6000]
    samples += [text for example in gallery() if (text := example.request.get("mlir"))]
    samples += [random_program(seed).text for seed in range(500)]
    rng, end, runs, faults, slowest = random.Random(options.seed), time.monotonic() + options.seconds, 0, set(), 0.0
    while (start := time.monotonic()) < end:
        text, runs = mangled(rng.choice(samples), rng), runs + 1
        try:
            explore(text, Options(limits=LIMITS))
        except Exception as error:  # noqa: BLE001 - any exception is a finding
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in faults:
                print(text, traceback.format_exc(limit=-4), sep="\n")
            faults.add((place.filename, place.lineno))
        if time.monotonic() - start > 1.5 * LIMITS.seconds:
            print(text, "overran its time limit", sep="\n")
            faults.add(("time", runs))
        slowest = max(slowest, time.monotonic() - start)
    print(f"{runs} inputs, {len(faults)} faults; the slowest took {slowest:.2f} s")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
