"""Small logs written by hand, and real ones from mlir-opt."""

import subprocess
import textwrap
import tomllib
from pathlib import Path

from tests.support.fuzzing import mangled

PIPELINES = Path(__file__).parent / "pipelines"


def window(name="main", offset=4, *, split=False, private=False):
    """A function that returns two elements. With `split` it takes them in two steps."""
    ops = f"%0 = tensor.extract_slice %arg0[{offset}] [2] [1] : tensor<8xf32> to tensor<2xf32>"
    if split:
        ops = (
            "%1 = tensor.extract_slice %arg0[1] [7] [1] : tensor<8xf32> to tensor<7xf32>\n"
            f"  %0 = tensor.extract_slice %1[{offset - 1}] [2] [1] : tensor<7xf32> to tensor<2xf32>"
        )
    head = f"func.func {'private ' if private else ''}@{name}(%arg0: tensor<8xf32>) -> tensor<2xf32>"
    return f"{head} {{\n  {ops}\n  return %0 : tensor<2xf32>\n}}\n"


def module(*members, head="module"):
    return f"{head} {{\n{textwrap.indent(''.join(members), '  ')}}}\n"


def dump(name, text, when="After"):
    return f"// -----// IR Dump {when} {name.upper()} ({name}) //----- //\n{text}\n"


def log_of(*texts):
    """The passes are named p0, p1 and so on."""
    return "".join(dump(f"p{number}", text) for number, text in enumerate(texts))


BROKEN = log_of(module(window(split=True)), window(split=True), window(), module(window(offset=3)))


def plan_of(pipeline):
    return tomllib.loads((PIPELINES / pipeline / "pipeline.toml").read_text())


def run_passes(mlir_opt, text, passes, flags=("--mlir-print-ir-after-all",)):
    """All that mlir-opt prints, on both of its streams."""
    command = [mlir_opt, f"--pass-pipeline=builtin.module({','.join(passes)})", *flags]
    return subprocess.run(
        command, input=text, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    ).stdout


def run_pipeline(mlir_opt, pipeline, flags=("--mlir-print-ir-after-all",)):
    """The first pass loads the transform script, so the first dump is the untouched input."""
    folder = PIPELINES / pipeline
    preload = f"transform-preload-library{{transform-library-paths={folder / 'schedule.mlir'}}}"
    return run_passes(mlir_opt, (folder / "input.mlir").read_text(), [preload, *plan_of(pipeline)["passes"]], flags)


def damaged_log(rng):
    kernel = module(module(window("kernel", rng.randrange(1, 6)), head="builtin.module"), head="gpu.module @gpu")
    other = 'util.initializer {\n  util.return\n}\nmemref.global "private" @g : memref<2xf32> loc("a":1:1)\n'
    dumps = [module(kernel, other, window(split=True)), window(), kernel, module(kernel, window(private=True), other)]
    log = "".join(dump("p", text, rng.choice(["Before", "After"])) for text in rng.choices(dumps, k=4))
    return mangled(log, rng)
