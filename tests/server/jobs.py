"""Functions for workers to run, most of them misbehaving."""

import ctypes
import gc
import os
import resource
import signal
import sys
import time
from pathlib import Path


def echo(value):
    return value


def process_id():
    return os.getpid()


def parent_process_id():
    return os.getppid()


def has_imported(module):
    return module in sys.modules


def core_dump_limit():
    return resource.getrlimit(resource.RLIMIT_CORE)


def is_dumpable():
    return bool(ctypes.CDLL(None).prctl(3))  # PR_GET_DUMPABLE


def count_then(ending, *arguments):
    yield from range(3)
    yield ending(*arguments)


def fail(message):
    raise ValueError(message)


def leave_garbage():
    cycles = [[] for _ in range(100_000)]
    for cycle in cycles:
        cycle.append(cycle)
    return os.getpid()


def uncollected_objects():
    return gc.get_count()[0]


def crash():
    os.kill(os.getpid(), signal.SIGSEGV)


def hang():
    signal.pause()


def allocate(size):
    return len(bytearray(size))


def wait_for(gate):
    """Run until the test creates `gate`, having left a file beside it to say so."""
    Path(f"{gate}.{os.getpid()}").touch()
    while not Path(gate).exists():
        time.sleep(0.01)
    return "released"
