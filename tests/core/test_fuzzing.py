"""The start of the long fuzzing run."""

import subprocess
import sys

from tests.processes import ROOT


def test_the_fuzzer_runs_and_finds_no_fault():
    command = [sys.executable, "-m", "scripts.fuzz", "--seconds", "1"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert " 0 faults" in done.stdout
