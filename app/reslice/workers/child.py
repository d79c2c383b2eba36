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

from reslice.garbage import collect_garbage_between_jobs, collect_garbage_rarely
from reslice.privacy import describe_failure, forbid_core_dumps

LENGTH = struct.Struct("!Q")
# Workers are forked from a process that has imported these, so a new one is ready in milliseconds.
PRELOADED_MODULES = ["reslice.main", "rewrite_core.check.running", "numpy.random", "z3"]


class Outcome(Enum):
    STARTED = auto()
    YIELDED = auto()
    RETURNED = auto()
    RAISED = auto()
    OUT_OF_MEMORY = auto()


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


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
        channel.sendall(frame((Outcome.STARTED, os.getpid())))
        while header := incoming.read(LENGTH.size):
            channel.sendall(_answer(incoming.read(*LENGTH.unpack(header)), channel))
            collect_garbage_between_jobs()


def _answer(job: bytes, channel: socket.socket) -> bytes:
    """Returns the last message about the job. What a generator yields is sent at once."""
    try:
        function, arguments = pickle.loads(job)
        result = function(*arguments)
        if isinstance(result, Generator):
            for item in result:
                channel.sendall(frame((Outcome.YIELDED, item)))
            result = None
        return frame((Outcome.RETURNED, result))
    except MemoryError:
        pass  # The reply is built below, once the traceback has let go of the job's memory.
    except BaseException as error:  # noqa: BLE001 - uncaught, its message would be printed
        return frame((Outcome.RAISED, describe_failure(error)))
    return frame((Outcome.OUT_OF_MEMORY, None))
