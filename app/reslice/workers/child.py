"""What runs in the fork server and in its workers, and the framing of their messages."""

import gc
import importlib
import os
import pickle
import resource
import signal
import socket
import struct
from collections.abc import Generator
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple

from reslice.garbage import collect_garbage_rarely, has_much_garbage
from reslice.privacy import describe_failure, forbid_core_dumps
from reslice.workers.errors import RefusedError

LENGTH = struct.Struct("!Q")
# Workers are forked from a process that has imported these, so a new one is ready in milliseconds.
PRELOADED_MODULES = ["reslice.main", "rewrite_core.check.running", "numpy.random", "z3"]


class JobOutcome(Enum):
    STARTED = auto()
    YIELDED = auto()
    RETURNED = auto()
    REFUSED = auto()
    RAISED = auto()
    OUT_OF_MEMORY = auto()


class Message(NamedTuple):
    """What a worker sends. `collects` says that it will collect its garbage before it reads another job."""

    outcome: JobOutcome
    value: Any = None
    collects: bool = False


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


_OUT_OF_MEMORY = frame(Message(JobOutcome.OUT_OF_MEMORY))  # made while there is memory to make it


def fork_workers(memory_bytes: int) -> None:
    """Fork a worker for each socket that arrives on standard input, until the server hangs up."""
    forbid_core_dumps()
    for module in PRELOADED_MODULES:
        importlib.import_module(module)
    gc.freeze()  # Scanning the preloaded modules would be slow, and would copy their shared pages.
    collect_garbage_rarely()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel then reaps the workers.
    requests = socket.socket(fileno=0)
    while descriptors := socket.recv_fds(requests, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel:
            if os.fork() == 0:
                try:
                    requests.close()
                    _serve_jobs(channel, memory_bytes)
                finally:
                    os._exit(0)


def _serve_jobs(channel: socket.socket, memory_bytes: int) -> None:
    """Answer one job at a time until the server hangs up."""
    if memory_bytes:
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    with suppress(ConnectionError), channel.makefile("rb") as incoming:
        channel.sendall(frame(Message(JobOutcome.STARTED, os.getpid())))
        while header := incoming.read(LENGTH.size):
            _answer(incoming.read(*LENGTH.unpack(header)), channel)


def _answer(job: bytes, channel: socket.socket) -> None:
    try:
        outcome, value = _run(job, channel)
        collects = has_much_garbage()
        last = frame(Message(outcome, value, collects))
    except MemoryError:
        last, collects = _OUT_OF_MEMORY, False
    except BaseException as error:  # noqa: BLE001 - uncaught, its message would be printed
        last, collects = frame(Message(JobOutcome.RAISED, describe_failure(error))), False
    channel.sendall(last)
    if collects:
        gc.collect()


def _run(job: bytes, channel: socket.socket) -> tuple[JobOutcome, object]:
    """What a generator yields is sent at once."""
    function, arguments = pickle.loads(job)
    try:
        result = function(*arguments)
        if not isinstance(result, Generator):
            return JobOutcome.RETURNED, result
        for item in result:
            channel.sendall(frame(Message(JobOutcome.YIELDED, item)))
    except RefusedError as refusal:
        return JobOutcome.REFUSED, refusal
    return JobOutcome.RETURNED, None
