"""Compiles MLIR with `mlir-opt` and runs it with `mlir-runner`. It shares no code with the product.

    (outcome,) = run(text, [Call("f", [np.arange(12).reshape(3, 4), 2])])
    outcome.results[0], outcome.memrefs[0]

One `run` starts three processes however many calls it has, so put many functions and calls into each.
"""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support import oracle
from tests.support.harness import Harness, MlirType, split_types

MLIR_OPT, MLIR_RUNNER = shutil.which("mlir-opt-22"), shutil.which("mlir-runner-22")
LOWER_PACKS = [
    f"--transform-preload-library=transform-library-paths={Path(__file__).with_name('lower_packs.mlir')}",
    "--transform-interpreter",
]
LOWER = [
    "--lower-vector-mask",
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops",
    "--scf-forall-to-for",
    "--convert-linalg-to-loops",
    "--lower-vector-multi-reduction",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--affine-expand-index-ops",
    "--lower-affine",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
SECONDS = 120  # only against a hang


class NativeError(Exception):
    """LLVM could not compile the text, or the program crashed."""


class CompileError(NativeError):
    """LLVM could not compile the text."""


@dataclass
class Call:
    """An array for each tensor, memref or vector argument, and a number for each scalar.

    A memref gets a buffer of its own, laid out as its type says. A `?` stride or offset leaves a gap.
    """

    function: str
    arguments: list


@dataclass
class Outcome:
    results: list  # arrays, of rank 0 for scalars
    memrefs: dict  # what each memref argument holds afterwards, by position
    printed: str  # by the function itself

    def same_as(self, other):
        mine, theirs = [*self.results, *self.memrefs.values()], [*other.results, *other.memrefs.values()]
        if self.printed != other.printed or len(mine) != len(theirs):
            return False
        return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(mine, theirs, strict=True))


def _mlir_opt(text, flags):
    done = oracle.run(MLIR_OPT, text, flags)
    if done.returncode:
        raise CompileError(done.stderr[:2000])
    return done.stdout


def _generic(text):
    return _mlir_opt(text, ["--mlir-print-op-generic", "--mlir-print-local-scope"])


def _signatures(generic):
    found = {}
    for type_, name in re.findall(r'^  "func.func".*?function_type = (.*), sym_name = "(.*?)"', generic, re.MULTILINE):
        arguments, results = split_types(split_types(type_, ", ")[0], " -> ")
        found[name] = [
            [MlirType(part) for part in split_types(types.removeprefix("(").removesuffix(")"), ", ")]
            for types in (arguments, results)
        ]
    return found


def signatures(text):
    """The argument types and the result types of each function of the outermost module, by name."""
    return _signatures(_generic(text))


def sample_arguments(types, sizes=()):
    """Arguments whose elements all differ. `sizes` has the value of each `?` and each integer scalar, in order."""
    sizes, arguments, start = iter(sizes), [], 1
    for type_ in types:
        if type_.kind == "scalar" and not type_.element.startswith("f"):
            arguments.append(next(sizes))
            continue
        shape = [next(sizes) if size is None else size for size in type_.dims]
        arguments.append(start + np.arange(np.prod(shape, dtype=int)).reshape(shape))
        start += arguments[-1].size
    return arguments


def sample_calls(text, sizes=()):
    """A call of each function, on sample arguments. Each function takes `sizes` from their start."""
    return [Call(name, sample_arguments(types, sizes)) for name, (types, _) in signatures(text).items()]


def printed(text, entry="main"):
    """What the function `entry`, which takes and returns nothing, prints."""
    lowered = _mlir_opt(text, [*LOWER_PACKS, *LOWER] if re.search(r"linalg\.(un)?pack", text) else LOWER)
    runner = Path(MLIR_RUNNER).resolve()
    library = next(runner.parent.parent.glob("lib/libmlir_c_runner_utils.so*"))
    command = [runner, f"-e={entry}", "--entry-point-result=void", f"--shared-libs={library}"]
    try:
        done = subprocess.run(command, input=lowered, capture_output=True, text=True, timeout=SECONDS, check=False)
    except subprocess.TimeoutExpired as error:
        raise NativeError(str(error)) from None
    if done.returncode > 0:  # some op was left that has no translation
        raise CompileError(done.stderr[:2000])
    if done.returncode:
        raise NativeError(f"mlir-runner ended with {done.returncode}: {done.stderr[:2000]}")
    return done.stdout


def with_calls(text, calls):
    """The text with a function that makes the calls and prints what they give, and the Harness that reads it back."""
    generic, harness = _generic(text), Harness()
    types = _signatures(generic)
    for call in calls:
        harness.call(call.function, *types[call.function], call.arguments)
    end_of_module = generic.index("\n})")
    return generic[:end_of_module] + harness.text() + generic[end_of_module:], harness


def run(text, calls):
    """An Outcome for each call. Where the program is undefined, the outcome is arbitrary or a NativeError."""
    program, harness = with_calls(text, calls)
    return [Outcome(*parts) for parts in harness.read(printed(program, Harness.ENTRY))]
