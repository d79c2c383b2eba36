"""The speed of rewriting and checking, against other tools and as inputs grow."""

import functools
import io
import json
from collections.abc import Callable
from pathlib import Path

from xdsl.context import Context
from xdsl.dialects import builtin, func, memref
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.transforms.canonicalize import CanonicalizePass

from benchmarks import inputs, models
from benchmarks.goals import faster, grows, within
from benchmarks.measure import Client, Task, command, growth, medians, peak_memory
from rewrite_core import explore
from rewrite_core.check import check
from tests.pages.driving import Parsed
from tests.processes import RESLICE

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


def tenfold(client: Client, name: str, make: Callable[[int], str], size: int) -> None:
    makers = [functools.partial(make, n) for n in (size, 10 * size)]
    replies = [client.api("rewrite", mlir=maker())() for maker in makers]
    if not all(json.loads(reply)["complete"] for reply in replies):
        raise RuntimeError(f"{name} ran into a limit")
    few, many = (peak_memory(functools.partial(explore, maker())) for maker in makers)
    time = growth(9, *map(client.rewrite, makers))
    ratios = {"time": time, "reply": len(replies[1]) / len(replies[0]), "memory": many / few}
    grows(f"{name}, {size} to {10 * size}", 12, ratios)


def ratios(client: Client) -> None:
    small, module, pair = (
        inputs.bubble_up,
        functools.partial(inputs.subviews, 200),
        functools.partial(inputs.subviews, 1),
    )
    faster("Bubble-up over HTTP, against mlir-opt", 10, 100, client.rewrite(small), command(MLIR_OPT, small))
    faster("200 functions over HTTP, against xDSL", 8, 15, client.rewrite(module), xdsl(module))
    faster("A page update, against mlir-opt", 2, 50, lambda: client.page(mlir=small()), command(MLIR_OPT, small))
    cli, xdsl_opt = [str(RESLICE), "rewrite", "-"], [str(RESLICE.with_name("xdsl-opt")), "-p", "canonicalize"]
    faster("reslice rewrite, against xdsl-opt", 2, 15, command(cli, pair), command(xdsl_opt, pair))
    plain, scaled = medians(300, client.rewrite(small), client.rewrite(functools.partial(small, 2**30)))
    grows("2^30 times the elements", 1.25, {"time": scaled / plain})
    tenfold(client, "Functions in a file", inputs.subviews, 200)
    tenfold(client, "Ops in a static chain", inputs.chain, 60)
    tenfold(client, "Ops in a dynamic chain", functools.partial(inputs.chain, dynamic=True), 60)
    tenfold(client, "Ops in a refused chain", inputs.refused_chain, 120)


def checking(client: Client, make: Callable[[], str]) -> Task:
    """Checks an input against what Reslice makes of it."""

    def prepare() -> Callable[[], None]:
        before = make()
        after = explore(before).trace.mlir

        def send() -> None:
            if (verdict := json.loads(request())["verdict"]) != "equivalent":
                raise RuntimeError(f"the check answered {verdict}")

        request = client.api("check", before=before, after=after)
        return send

    return prepare


def selecting(client: Client) -> Task:
    """Selects the last finding of a transformer, as a browser does after the first load."""

    def prepare() -> Callable[[], bytes]:
        page = Parsed(client.page(mlir=models.transformer())().decode())
        key = page.values("data-select")[-1]
        sealed = next(parcel["sealed"] for parcel in page.reply["parcels"] if key in parcel["subjects"])
        return client.page(parcel=sealed, viewed="{}", action=f"select:{key}")

    return prepare


def rewriting_constant() -> Callable[[], object]:
    return functools.partial(explore, models.large_constant())


def checking_constant() -> Callable[[], object]:
    """In this process, since the two texts are over the server's default limit."""
    before = models.large_constant()
    return functools.partial(check, before, explore(before).trace.mlir)


def real_shapes(client: Client) -> None:
    model = models.transformer
    within("A transformer, against mlir-opt", 2, 7, client.rewrite(model), command(MLIR_OPT, model))
    within("Selecting a finding, against loading", 0.1, 3, selecting(client), lambda: client.page(mlir=model()))
    within("A 7 MB constant, check against rewrite", 2, 5, checking_constant, rewriting_constant)
    for offsets in ("static", "dynamic"):
        unrolled = functools.partial(models.unrolled, dynamic=offsets == "dynamic")
        tenfold(client, f"Unrolled tiles, {offsets}, rewrite", unrolled, 30)
        time = growth(5, *(checking(client, functools.partial(unrolled, tiles)) for tiles in (30, 300)))
        grows(f"Unrolled tiles, {offsets}, check, 30 to 300", 12, {"time": time})
    tenfold(client, "All inserts, then all extracts", models.inserts_then_extracts, 64)


def times(client: Client, files: list[Path]) -> None:
    def tiling() -> Callable[[], bytes]:
        rows = inputs.rng.randrange(2, 2**20)
        return client.api("tiles", source=[rows, 6, 2**20], result=[rows * 6 * 2**20])

    tasks: dict[str, Task] = {
        "/rewrite, bubble-up, back to back": client.rewrite(inputs.bubble_up),
        "/check, bubble-up": checking(client, inputs.bubble_up),
        "/check, 200 functions": checking(client, lambda: inputs.subviews(200)),
        "/track, bubble-up": lambda: client.api("track", mlir=inputs.bubble_up(), replaced="%e", replacements="%s"),
        "/tiles, up to 2^42 elements": tiling,
        "/export, lit test of bubble-up": lambda: client.api("export", mlir=inputs.bubble_up(), format="lit"),
        "/export, lit test of 200 functions": lambda: client.api("export", mlir=inputs.subviews(200), format="lit"),
        "/check, the transformer": checking(client, models.transformer),
        "/views, heads merged after a transpose": lambda: client.api("views", code=inputs.merged_heads()),
        "Page update, 200 functions": lambda: client.page(mlir=inputs.subviews(200)),
    }
    for name, task in tasks.items():
        print(f"{name}: {medians(9, task)[0] * 1e3:.1f} ms")
    large: dict[str, Callable[[], str]] = {f"{n} functions": functools.partial(inputs.subviews, n) for n in (200, 2000)}
    for name, make in (large | {file.name: file.read_text for file in files}).items():
        ours, theirs = medians(5, client.rewrite(make), command(MLIR_OPT, make, check=False))
        print(f"/rewrite, {name} ({len(make()) // 1000} kB): {ours * 1e3:.0f} ms; mlir-opt {theirs * 1e3:.0f} ms")
