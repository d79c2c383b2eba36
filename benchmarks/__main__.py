"""Prints each speed ratio beside its goal, other endpoints' times, and how many random programs are rewritten."""

import argparse
import compileall
import shutil
import sys
from pathlib import Path

from benchmarks import auditing, completeness, rewriting
from benchmarks.measure import Client
from tests.processes import RESLICE, ROOT, running_server

PARTS = ["ratios", "models", "audit", "times", "completeness"]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("files", nargs="*", type=Path, help="more MLIR files to time")
parser.add_argument("--only", action="append", choices=PARTS)
options = parser.parse_args()
if not shutil.which("mlir-opt-22"):
    sys.exit("The benchmark compares with mlir-opt-22, which is not on PATH (Debian: mlir-22-tools).")
for package in ("app/reslice", "rewrite_core"):  # as pip does for an installed package, such as xDSL
    compileall.compile_dir(ROOT / package, quiet=1)
with running_server([RESLICE, "serve", "--port", "{port}"]) as server:
    client = Client(server.port)
    parts = {
        "ratios": lambda: rewriting.ratios(client),
        "models": lambda: rewriting.real_shapes(client),
        "audit": lambda: auditing.ratios(client),
        "times": lambda: rewriting.times(client, options.files),
        "completeness": completeness.table,
    }
    for part in options.only or PARTS:
        parts[part]()
