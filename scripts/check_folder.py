#!/usr/bin/env python3
"""Checks each chunk of the .mlir files in some folders against a rewritten version of itself, and counts the verdicts.

Against Reslice's own output it exits 1 if any verdict is `different`, or under 95% of the changed chunks are proved.
"""

import argparse
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rewrite_core import explore
from rewrite_core.check import check

WANTED_SHARE = 0.95
PASSES = {"canonicalize": ["--canonicalize"], "cse": ["--cse", "--loop-invariant-code-motion"]}


def chunks(paths: list[Path]) -> Iterator[tuple[str, str]]:
    for file in (file for path in paths for file in (sorted(path.rglob("*.mlir")) if path.is_dir() else [path])):
        for number, text in enumerate(re.split(r"// -----+", file.read_text()), 1):
            if re.search(r"(tensor|memref|vector)\.", re.sub(r"//.*", "", text)):
                yield f"{file}#{number}", text


def mlir_opt(program: str, text: str, *flags: str) -> str | None:
    command = [program, "--allow-unregistered-dialect", *flags]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return None if done.returncode else done.stdout


def versions(text: str, options: argparse.Namespace) -> tuple[str, str, bool] | None:
    """The two texts, and whether an op changed. None where the chunk is not valid for the tool that rewrites it."""
    if options.against == "reslice":
        trace = explore(text).trace
        return (text, trace.mlir, trace.mlir != text) if trace.valid else None
    after = mlir_opt(options.mlir_opt, text, *PASSES[options.against])
    reprinted = after and mlir_opt(options.mlir_opt, text)
    return (reprinted if options.reprint else text, after, after != reprinted) if reprinted and after else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--against", choices=["reslice", *PASSES], default="reslice")
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--reprint", action="store_true", help="have mlir-opt print the input too, as a pass dump does")
    parser.add_argument("--show", nargs="*", default=["different"], help="verdicts to list (default: different)")
    options = parser.parse_args()
    every: Counter[str] = Counter()
    changed: Counter[str] = Counter()
    seconds, skipped = [], 0
    for name, text in chunks(options.paths):
        if not (pair := versions(text, options)):
            skipped += 1
            continue
        before, after, is_changed = pair
        start = time.perf_counter()
        report = check(before, after).report
        seconds.append(time.perf_counter() - start)
        every[report.verdict] += 1
        if is_changed:
            changed[report.verdict] += 1
        if report.verdict in options.show:
            print(f"{name}: {report.verdict}: {report.reason}")
    if not seconds:
        parser.error("there is no valid chunk")
    seconds.sort()
    print(f"median {seconds[len(seconds) // 2] * 1000:.1f} ms, slowest {seconds[-1] * 1000:.0f} ms")
    print(f"{skipped} invalid chunks skipped; all: {dict(every)}; changed: {dict(changed)}")
    failed = every["different"] or changed["equivalent"] < WANTED_SHARE * changed.total()
    return int(options.against == "reslice" and bool(failed))


if __name__ == "__main__":
    sys.exit(main())
