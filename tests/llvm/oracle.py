"""Runs the real mlir-opt."""

import subprocess

SPLIT = "// -----"
INVALID, CRASH = "invalid", "crash"


def _run(command, text, directory):
    environment = {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # or a crash takes seconds
    return subprocess.run(
        command, input=text, capture_output=True, text=True, check=False, cwd=directory, env=environment
    )


def save_script(directory, command, script):
    if script:
        (directory / command.partition("library-paths=")[2].split()[0]).write_text(script)


def run_each(mlir_opt, texts, flags, directory=None):
    """For each text, the output, INVALID or CRASH."""
    if not texts:
        return []
    command = [mlir_opt, "--split-input-file", f"--output-split-marker={SPLIT}", "--mlir-disable-threading", *flags]
    done = _run(command, f"\n{SPLIT}\n".join(texts), directory)
    chunks = done.stdout.split(SPLIT)
    if done.returncode >= 0 and len(chunks) == len(texts):
        return [chunk.strip() or INVALID for chunk in chunks]
    if len(texts) == 1:
        return [CRASH]
    halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    return [output for half in halves for output in run_each(mlir_opt, half, flags, directory)]


def run_command(mlir_opt, text, verdict, directory):
    """Runs a verdict's command word for word, beside the files that it names."""
    program, file, *flags = verdict.command.split()
    assert program == "mlir-opt"
    (directory / file).write_text(text)
    save_script(directory, verdict.command, verdict.script)
    done = _run([mlir_opt, file, *flags], "", directory)
    return CRASH if done.returncode < 0 else INVALID if done.returncode else done.stdout.strip()
