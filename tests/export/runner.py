"""Runs an exported lit test as lit would."""

import re
import subprocess


def run_lines(text):
    return re.findall(r"RUN: (.*)", text)


def failure(text, directory, mlir_opt, filecheck, with_pass=True):
    """What the first failing RUN line says, or None."""
    path = directory / "test.mlir"
    path.write_text(text)
    for line in run_lines(text):
        (_, *optimize), (_, *check) = (part.replace("%s", str(path)).split() for part in line.split(" | "))
        output = None
        for command in ([mlir_opt, *(optimize if with_pass else optimize[:1])], [filecheck, *check]):
            done = subprocess.run(command, input=output, capture_output=True, text=True, check=False)
            if done.returncode:
                return f"{command[0]}: {done.stderr}"
            output = done.stdout
    return None


def functions(text):
    """The test's functions, each with its comments and checks."""
    return [part for part in text.split("\n\n") if "func.func @" in part]


def is_negative(function):
    return "Negative test" in function
