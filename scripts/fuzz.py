"""Feeds damaged input to the reader and engine, and to the link decoder, under a memory cap.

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
from pathlib import Path
from urllib.parse import urlencode

from reslice.examples import gallery
from reslice.pages import jobs
from reslice.pages.links import encode_link
from reslice.pages.tool import Site
from rewrite_core import Limits, Options, explore
from tests.support.fuzzing import mangled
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
    jobs.update("explore", urlencode({"action": f"link:{link}"}).encode(), Site("", "nonce", LIMITS, LINK_BYTES))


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
        kind, sample = rng.choice(["texts", "texts", "links"]), rng.choice(samples)
        text = mangled(sample, rng) if kind == "texts" else damaged_link(sample, rng)
        runs[kind] += 1
        try:
            explore(text, Options(limits=LIMITS)) if kind == "texts" else open_link(text)
        except Exception as error:  # noqa: BLE001 - any exception is a finding
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (place.filename, place.lineno) not in faults:
                print(text, traceback.format_exc(limit=-4), sep="\n")
            faults.add((place.filename, place.lineno))
        if time.monotonic() - start > 1.5 * LIMITS.seconds:
            print(text, "overran its time limit", sep="\n")
            faults.add(text)
        slowest = max(slowest, time.monotonic() - start)
    print(f"{runs['texts']} texts and {runs['links']} links, {len(faults)} faults; the slowest took {slowest:.2f} s")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
