"""What runs inside a worker process, and the framing of its messages."""

import gc
import os
import pickle
import resource
import socket
import struct
from contextlib import suppress
from enum import Enum, auto

from reslice.redaction import describe_failure

LENGTH = struct.Struct("!Q")


class Outcome(Enum):
    RETURNED = auto()
    RAISED = auto()
    OUT_OF_MEMORY = auto()


def frame(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


def serve_jobs(channel: socket.socket, memory_bytes: int) -> None:
    """Answer one job at a time until the server hangs up."""
    os.setsid()  # Ctrl-C signals the server's whole group, but running jobs must finish while it drains.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would store the user's IR.
    if memory_bytes:
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    gc.freeze()  # Scanning the preloaded modules would be slow, and would copy their shared pages.
    with suppress(ConnectionError), channel, channel.makefile("rb") as incoming:
        while header := incoming.read(LENGTH.size):
            channel.sendall(_answer(incoming.read(*LENGTH.unpack(header))))


def _answer(job: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(job)
        return frame((Outcome.RETURNED, function(*arguments)))
    except MemoryError:
        pass  # The reply is built below, once the traceback has let go of the job's memory.
    except BaseException as error:  # noqa: BLE001 - uncaught, its message would be printed
        return frame((Outcome.RAISED, describe_failure(error)))
    return frame((Outcome.OUT_OF_MEMORY, None))
