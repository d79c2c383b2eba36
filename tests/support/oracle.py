"""Runs the real `mlir-opt`. Every test that needs it goes through this module."""

import subprocess

SPLIT = "// -----"
INVALID, CRASH = "invalid", "crash"


def run(mlir_opt, text, flags=(), directory=None):
    """The finished process, with `text` on its standard input."""
    environment = {"LLVM_DISABLE_SYMBOLIZATION": "1"}  # or a crash takes seconds
    return subprocess.run(
        [mlir_opt, *flags], input=text, capture_output=True, text=True, check=False, cwd=directory, env=environment
    )


def run_each(mlir_opt, texts, flags=(), directory=None):
    """For each text, the output, INVALID or CRASH. One process serves them all, unless one of them crashes it."""
    if not texts:
        return []
    splitting = ["--split-input-file", f"--output-split-marker={SPLIT}", "--mlir-disable-threading"]
    done = run(mlir_opt, f"\n{SPLIT}\n".join(texts), [*splitting, *flags], directory)
    chunks = done.stdout.split(SPLIT)
    if done.returncode >= 0 and len(chunks) == len(texts):
        return [chunk.strip() or INVALID for chunk in chunks]
    if len(texts) == 1:
        if done.returncode < 0:
            return [CRASH]
        return [INVALID if done.returncode else done.stdout.strip()]
    half = len(texts) // 2
    return run_each(mlir_opt, texts[:half], flags, directory) + run_each(mlir_opt, texts[half:], flags, directory)


def accepted(mlir_opt, texts):
    """Whether LLVM's verifier accepts each text; None where it crashes."""
    outputs = run_each(mlir_opt, texts, ["--allow-unregistered-dialect"])
    return [None if output == CRASH else output != INVALID for output in outputs]


def save_script(directory, command, script):
    """Writes a transform script under the name that the command gives it."""
    if script:
        (directory / command.partition("library-paths=")[2].split()[0]).write_text(script)


def run_command(mlir_opt, text, verdict, directory):
    """Runs a verdict's command word for word, beside the files that it names: the output, INVALID or CRASH."""
    program, file, *flags = verdict.command.split()
    assert program == "mlir-opt"
    (directory / file).write_text(text)
    save_script(directory, verdict.command, verdict.script)
    done = run(mlir_opt, "", [file, *flags], directory)
    if done.returncode:
        return CRASH if done.returncode < 0 else INVALID
    return done.stdout.strip()
