"""Timing two things side by side, over HTTP, in a process, or as a command."""

import http.client
import json
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable
from urllib.parse import urlencode

IDLE_SECONDS = 2  # the server drops a connection that idles for 5
# After a large job a worker collects its garbage, for up to a sixth of the job's time. The next task waits that out,
# since sharing the machine with it would lengthen the small side of a growth ratio, or the other tool.
COLLECTING_SHARE = 0.3
LONG_SECONDS = 0.06  # a shorter request leaves too little garbage for that
# Prepares a fresh input, and answers with the work to be timed on it.
Task = Callable[[], Callable[[], object]]


def medians(rounds: int, *tasks: Task) -> list[float]:
    """Seconds for each task. They take turns, so that a busy machine slows them alike. The first round warms up."""
    times: list[list[float]] = [[] for _ in tasks]
    for _ in range(rounds + 1):
        for task, seconds in zip(tasks, times, strict=True):
            work, start = task(), time.perf_counter()
            work()
            seconds.append(time.perf_counter() - start)
            if seconds[-1] > LONG_SECONDS:
                time.sleep(seconds[-1] * COLLECTING_SHARE)
    return [statistics.median(seconds[1:]) for seconds in times]


def growth(rounds: int, small: Task, large: Task) -> float:
    """The small task runs twice in each round and counts once, since a machine that has just paused is slow."""
    _, few, many = medians(rounds, small, small, large)
    return many / few


def peak_memory(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def command(words: list[str], make: Callable[[], str], check: bool = True) -> Task:
    def prepare() -> Callable[[], object]:
        text = make().encode()
        return lambda: subprocess.run(words, input=text, capture_output=True, check=check)

    return prepare


class Client:
    def __init__(self, port: int) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.last_used = 0.0

    def _post(self, path: str, body: str, media_type: str) -> Callable[[], bytes]:
        if time.monotonic() - self.last_used > IDLE_SECONDS:
            self.connection.close()
            self.connection.connect()
        self.last_used = time.monotonic()
        encoded = body.encode()

        def send() -> bytes:
            self.connection.request("POST", path, encoded, {"Content-Type": media_type})
            reply = self.connection.getresponse()
            content = reply.read()
            if reply.status != http.client.OK:
                raise RuntimeError(f"{path} answered {reply.status}: {content[:200]!r}")
            return content

        return send

    def api(self, endpoint: str, **body: object) -> Callable[[], bytes]:
        return self._post(f"/api/v1/{endpoint}", json.dumps(body), "application/json")

    def page(self, **fields: str) -> Callable[[], bytes]:
        return self._post("/", urlencode(fields), "application/x-www-form-urlencoded")

    def rewrite(self, make: Callable[[], str]) -> Task:
        return lambda: self.api("rewrite", mlir=make())
