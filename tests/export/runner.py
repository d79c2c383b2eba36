"""Runs an exported lit test as lit would."""

import re
import subprocess

from tests.support import oracle


def run_lines(text):
    return re.findall(r"RUN: *(.*)", text)


def functions(text):
    """The test's functions, each with its comments and checks."""
    return [part for part in text.split("\n\n") if "func.func @" in part]


def name_of(text):
    """The name of the last function that the text mentions."""
    return re.findall(r"func.func @(\w+)", text)[-1]


def is_negative(function):
    return "Negative test" in function


def failing_functions(text, directory, mlir_opt, filecheck, with_pass=True):
    """The functions whose checks fail. mlir-opt itself must succeed."""
    path, failing = directory / "test.mlir", set()
    path.write_text(text)
    assert run_lines(text)
    for line in run_lines(text):
        (_, file, *flags), (_, *check) = (part.replace("%s", str(path)).split() for part in line.split(" | "))
        opt = oracle.run(mlir_opt, "", [file, *flags] if with_pass else [file])
        assert opt.returncode == 0, opt.stderr
        done = subprocess.run([filecheck, *check], input=opt.stdout, capture_output=True, text=True, check=False)
        numbers = re.findall(r"test\.mlir:(\d+):\d+: error", done.stderr)
        assert done.returncode == bool(numbers), done.stderr
        failing |= {name_of("\n".join(text.split("\n")[: int(number)])) for number in numbers}
    return failing
