"""Feeds damaged MLIR, pairs, links, pass logs and expressions to the code that reads them, under a memory cap.

    python -m scripts.fuzz --seconds 600 [FOLDER...]

Folders of .mlir files add to the samples. Exits 1 if any input raises an exception or overruns its time limit.
"""

import argparse
import json
import random
import resource
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import numpy as np

from reslice.examples import gallery
from reslice.pages import jobs
from reslice.pages.links import encode_link
from reslice.pages.tool import Hosting
from reslice.workers import RefusedError
from rewrite_core import Limits, Options, explore
from rewrite_core.check import check
from rewrite_core.check.audit import audit
from rewrite_core.diagrams.views import draw_steps
from rewrite_core.views import read_views
from tests.audit.logs import damaged_log
from tests.support.expressions import programs
from tests.support.fuzzing import mangled, mangled_python
from tests.support.programs import random_program

MEMORY_BYTES = 2 << 30
LINK_BYTES = 2 << 20
LIMITS = Limits(seconds=2)


def damaged_link(text: str, rng: random.Random) -> str:
    """Either the link itself is damaged, or the state inside a sound one."""
    state = json.dumps({"mlir": text, "assume": "%i0 >= 0", "selected": 1, "values": {"%i0": 2}, "moves": None})
    if rng.random() < 0.5:
        return encode_link(mangled(state, rng).encode(), LINK_BYTES) or ""
    link = encode_link(state.encode(), LINK_BYTES) or ""
    at = rng.randrange(len(link))
    return link[:at] + rng.choice(["", "A", "_", "=", ".", "é"]) + link[at + rng.choice([0, 1, 1, 10**6]) :]


def open_link(link: str) -> None:
    with suppress(RefusedError):
        jobs.update("explore", urlencode({"action": f"link:{link}"}).encode(), Hosting("", "nonce", LIMITS, LINK_BYTES))


def draw_views(code: str) -> None:
    draw_steps(read_views(code).arrays)


def trial(kind: str, sample: str, rng: random.Random) -> tuple[str, Callable[[str], object]]:
    """A damaged input, and what to do with it."""
    if kind == "texts":
        return mangled(sample, rng), lambda text: explore(text, Options(limits=LIMITS))
    if kind == "pairs":
        return mangled(sample, rng), lambda text: check(sample, text, limits=LIMITS)
    if kind == "links":
        return damaged_link(sample, rng), open_link
    if kind == "logs":
        return damaged_log(rng), lambda log: audit(log, seconds=LIMITS.seconds)
    code, _ = next(programs("np", np, rng.random(), 1))
    return mangled_python(code, rng), draw_views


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
    rng, end, slowest = random.Random(options.seed), time.monotonic() + options.seconds, 0.0
    runs: Counter[str] = Counter()
    faults: set[object] = set()
    while (start := time.monotonic()) < end:
        kind = rng.choice(["texts", "texts", "pairs", "links", "logs", "expressions"])
        text, feed = trial(kind, rng.choice(samples), rng)
        runs[kind] += 1
        try:
            feed(text)
        except Exception as error:  # noqa: BLE001 - any exception is a finding
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in faults:
                print(text, traceback.format_exc(limit=-4), sep="\n")
            faults.add((place.filename, place.lineno))
        if time.monotonic() - start > 1.5 * LIMITS.seconds:
            print(text, "overran its time limit", sep="\n")
            faults.add(text)
        slowest = max(slowest, time.monotonic() - start)
    counts = ", ".join(f"{count} {kind}" for kind, count in sorted(runs.items()))
    print(f"{counts}: {len(faults)} faults; the slowest took {slowest:.2f} s")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
