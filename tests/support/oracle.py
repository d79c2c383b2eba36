"""Asks `mlir-opt` about many inputs in one run."""

import subprocess

MARKER = "// -----"


def accepted(mlir_opt, texts):
    """Whether LLVM's verifier accepts each text."""
    command = [mlir_opt, "--split-input-file", f"--output-split-marker={MARKER}", "--allow-unregistered-dialect"]
    done = subprocess.run(command, input=f"\n{MARKER}\n".join(texts), capture_output=True, text=True, check=False)
    if done.returncode >= 0:
        return [bool(chunk.strip()) for chunk in done.stdout.split(MARKER)]
    half = len(texts) // 2  # it crashed on one of them
    return accepted(mlir_opt, texts[:half]) + accepted(mlir_opt, texts[half:]) if half else [None]
