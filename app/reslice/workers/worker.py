"""The server's handle on one worker process."""

import asyncio
import os
import pickle
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from reslice.workers.child import LENGTH, JobOutcome, Message
from reslice.workers.errors import WorkerDiedError


@dataclass(frozen=True)
class Job:
    """`message` is the framed call. `seconds` is its time limit, and `setting` the variable that sets it."""

    message: bytes
    seconds: float
    setting: str
    on_yield: Callable[[Any], None] = lambda _: None


@dataclass(eq=False)
class Worker:
    process_id: int
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    jobs_done: int = 0

    @classmethod
    async def connect(cls, channel: socket.socket) -> Self:
        """Wait for the process at the other end to say that it has started."""
        reader, writer = await asyncio.open_connection(sock=channel)
        try:
            started = await _receive(reader)
        except BaseException:
            writer.transport.abort()
            raise
        return cls(started.value, reader, writer)

    @property
    def alive(self) -> bool:
        return not (self.reader.at_eof() or self.writer.is_closing())

    async def call(self, job: Job) -> Message:
        self.writer.write(job.message)
        while (message := await _receive(self.reader)).outcome is JobOutcome.YIELDED:
            job.on_yield(message.value)
        self.jobs_done += 1
        return message

    def kill(self) -> None:
        if self.alive:  # A dead worker's process id may already belong to another process.
            with suppress(ProcessLookupError):
                os.kill(self.process_id, signal.SIGKILL)
        self.writer.transport.abort()


async def _receive(reader: asyncio.StreamReader) -> Message:
    try:
        header = await reader.readexactly(LENGTH.size)
        payload = await reader.readexactly(*LENGTH.unpack(header))
    except (asyncio.IncompleteReadError, ConnectionError):
        raise WorkerDiedError from None
    message: Message = pickle.loads(payload)
    return message
