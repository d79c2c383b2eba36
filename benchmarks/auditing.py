"""The speed of an audit, against running each dump natively and as the log grows."""

import functools
import itertools
from collections.abc import Callable, Iterator

from benchmarks.goals import faster, grows
from benchmarks.inputs import rng
from benchmarks.measure import Client, Task, growth, peak_memory
from rewrite_core.check.audit import audit
from rewrite_core.syntax.pass_log import PassLog
from tests.audit.logs import PIPELINES, plan_of, run_pipeline
from tests.support import native
from tests.support.harness import Harness


def renamed(log: str) -> str:
    """The same passes on another function, so that no two runs see one text."""
    return log.replace("@main", f"@main{rng.randrange(10**9)}")


def running_natively(log: str, sizes: list[int]) -> Task:
    """Only `mlir-opt` and `mlir-runner` are timed: each changed dump gets its caller and its data beforehand."""
    programs, last = [], ""
    for dump in PassLog(log.splitlines()):
        types = native.signatures(dump.text).get("main")
        if types is None:
            continue
        program, _ = native.with_calls(dump.text, [native.Call("main", native.sample_arguments(types[0], sizes))])
        if program != last and _runs(program):
            programs.append(program)
        last = program
    return lambda: lambda: [native.printed(program, Harness.ENTRY) for program in programs]


def _runs(program: str) -> bool:
    try:
        native.printed(program, Harness.ENTRY)
    except native.NativeError:
        return False
    return True


def repeated(log: str, times: int) -> Iterator[str]:
    """Yields the lines one copy at a time, so that the log itself takes no memory."""
    return itertools.chain.from_iterable(renamed(log).splitlines() for _ in range(times))


def ratios(client: Client) -> None:
    def auditing(log: str, times: int = 1) -> Callable[[], bytes]:
        return client.api("audit", log="\n".join(repeated(log, times)))

    logs = {folder.name: run_pipeline(native.MLIR_OPT, folder.name) for folder in sorted(PIPELINES.iterdir())}
    for name, log in logs.items():
        natively = running_natively(log, plan_of(name).get("sizes", []))
        faster(f"Audit of {name}, against running its dumps", 2, 3, functools.partial(auditing, log), natively)
    log = logs["batch-matmul-forall"]
    time = growth(3, *(functools.partial(auditing, log, times) for times in (1, 10)))
    grows("Audit of ten times the log", 12, {"time": time})
    once, tenfold = (peak_memory(functools.partial(audit, repeated(log, times))) for times in (1, 10))
    grows("Audit of ten times the log", 1.5, {"memory": tenfold / once})
