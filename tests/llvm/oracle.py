"""Runs the real mlir-opt."""

import subprocess

from rewrite_core.llvm.triggers import MAIN_SEQUENCE

SPLIT = "// -----"
INVALID, CRASH = "invalid", "crash"


def flags_of(command):
    """The flags of a verdict's command, which follow the program and the input file."""
    return command.split()[2:]


def save_script(directory, command, script):
    if script:
        assert MAIN_SEQUENCE in script
        (directory / command.partition("library-paths=")[2].split()[0]).write_text(script)


def run_each(mlir_opt, texts, flags, directory=None):
    """For each text, the output, INVALID or CRASH."""
    if not texts:
        return []
    command = [mlir_opt, "--split-input-file", f"--output-split-marker={SPLIT}", "--mlir-disable-threading", *flags]
    done = subprocess.run(
        command,
        input=f"\n{SPLIT}\n".join(texts),
        capture_output=True,
        text=True,
        check=False,
        cwd=directory,
        env={"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )
    chunks = done.stdout.split(SPLIT)
    if done.returncode >= 0 and len(chunks) == len(texts):
        return [chunk.strip() or INVALID for chunk in chunks]
    if len(texts) == 1:
        return [CRASH]
    halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    return [output for half in halves for output in run_each(mlir_opt, half, flags, directory)]
