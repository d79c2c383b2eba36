"""Prints each speed ratio beside its goal, then other endpoints' times. Files given as arguments are timed too."""

import compileall
import functools
import io
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects import builtin, func, memref
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.transforms.canonicalize import CanonicalizePass

from benchmarks import inputs
from benchmarks.measure import Client, Task, command, medians, peak_memory
from rewrite_core import explore
from tests.processes import RESLICE, ROOT, running_server

MLIR_OPT = ["mlir-opt-22", "--canonicalize", "--split-input-file", "--allow-unregistered-dialect"]


def xdsl(make: Callable[[], str]) -> Task:
    context = Context()
    for dialect in (builtin.Builtin, func.Func, memref.MemRef):
        context.load_dialect(dialect)

    def run(text: str) -> None:
        module = Parser(context, text).parse_module()
        module.verify()
        CanonicalizePass().apply(context, module)
        Printer(io.StringIO()).print_op(module)

    return lambda: functools.partial(run, make())


def faster(name: str, goal: int, rounds: int, ours: Task, theirs: Task) -> None:
    mine, other = medians(rounds, ours, theirs)
    verdict = "met" if other / mine >= goal else "MISSED"
    times = f"{mine * 1e3:.1f} ms against {other * 1e3:.1f} ms"
    print(f"{name}: {times}, {other / mine:.1f}x faster (goal {goal}x, {verdict})")


def grows(name: str, goal: float, ratios: dict[str, float]) -> None:
    figures = ", ".join(f"{ratio:.2f}x the {what}" for what, ratio in ratios.items())
    print(f"{name}: {figures} (goal at most {goal}x, {'met' if max(ratios.values()) <= goal else 'MISSED'})")


def tenfold(client: Client, name: str, make: Callable[[int], str], size: int) -> None:
    makers = [functools.partial(make, n) for n in (size, 10 * size)]
    replies = [client.api("rewrite", mlir=maker())() for maker in makers]
    if not all(json.loads(reply)["complete"] for reply in replies):
        raise RuntimeError(f"{name} ran into a limit")
    figures = {
        "time": medians(9, *map(client.rewrite, makers)),
        "reply": [float(len(reply)) for reply in replies],
        "memory": [float(peak_memory(functools.partial(explore, maker()))) for maker in makers],
    }
    grows(f"{name}, {size} to {10 * size}", 12, {what: large / small for what, (small, large) in figures.items()})


def ratios(client: Client) -> None:
    small, module, pair = (
        inputs.bubble_up,
        functools.partial(inputs.subviews, 200),
        functools.partial(inputs.subviews, 1),
    )
    faster("Bubble-up over HTTP, against mlir-opt", 10, 100, client.rewrite(small), command(MLIR_OPT, small))
    faster("200 functions over HTTP, against xDSL", 4, 15, client.rewrite(module), xdsl(module))
    faster("A page update, against mlir-opt", 2, 50, lambda: client.page(mlir=small()), command(MLIR_OPT, small))
    cli, xdsl_opt = [str(RESLICE), "rewrite", "-"], [str(RESLICE.with_name("xdsl-opt")), "-p", "canonicalize"]
    faster("reslice rewrite, against xdsl-opt", 2, 15, command(cli, pair), command(xdsl_opt, pair))
    plain, scaled = medians(300, client.rewrite(small), client.rewrite(functools.partial(small, 2**30)))
    grows("2^30 times the elements", 1.25, {"time": scaled / plain})
    tenfold(client, "Functions in a file", inputs.subviews, 200)
    tenfold(client, "Ops in a static chain", inputs.chain, 60)
    tenfold(client, "Ops in a dynamic chain", functools.partial(inputs.chain, dynamic=True), 60)
    tenfold(client, "Ops in a refused chain", inputs.refused_chain, 120)


def times(client: Client) -> None:
    def checking(text: str) -> Callable[[], bytes]:
        return client.api("check", before=text, after=explore(text).trace.mlir)

    def tiling() -> Callable[[], bytes]:
        rows = inputs.rng.randrange(2, 2**20)
        return client.api("tiles", source=[rows, 6, 2**20], result=[rows * 6 * 2**20])

    tasks: dict[str, Task] = {
        "/rewrite, bubble-up, back to back": client.rewrite(inputs.bubble_up),
        "/check, bubble-up": lambda: checking(inputs.bubble_up()),
        "/check, 200 functions": lambda: checking(inputs.subviews(200)),
        "/track, bubble-up": lambda: client.api("track", mlir=inputs.bubble_up(), replaced="%e", replacements="%s"),
        "/tiles, up to 2^42 elements": tiling,
        "/export, lit test of bubble-up": lambda: client.api("export", mlir=inputs.bubble_up(), format="lit"),
        "/export, lit test of 200 functions": lambda: client.api("export", mlir=inputs.subviews(200), format="lit"),
        "Page update, 200 functions": lambda: client.page(mlir=inputs.subviews(200)),
    }
    for name, task in tasks.items():
        print(f"{name}: {medians(9, task)[0] * 1e3:.1f} ms")
    large: dict[str, Callable[[], str]] = {f"{n} functions": functools.partial(inputs.subviews, n) for n in (200, 2000)}
    for name, make in (large | {Path(path).name: Path(path).read_text for path in sys.argv[1:]}).items():
        ours, theirs = medians(5, client.rewrite(make), command(MLIR_OPT, make, check=False))
        print(f"/rewrite, {name} ({len(make()) // 1000} kB): {ours * 1e3:.0f} ms; mlir-opt {theirs * 1e3:.0f} ms")


if not shutil.which(MLIR_OPT[0]):
    sys.exit(f"The benchmark compares with {MLIR_OPT[0]}, which is not on PATH (Debian: mlir-22-tools).")
for package in ("app/reslice", "rewrite_core"):  # as pip does for an installed package, such as xDSL
    compileall.compile_dir(ROOT / package, quiet=1)
with running_server([RESLICE, "serve", "--port", "{port}"]) as server:
    ratios(Client(server.port))
    times(Client(server.port))
