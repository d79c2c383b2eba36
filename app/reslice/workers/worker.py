"""The server's handle on one worker process."""

import asyncio
import multiprocessing
import os
import pickle
import signal
import socket
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, cast

from reslice.workers.child import LENGTH, Outcome, serve_jobs
from reslice.workers.errors import WorkerDiedError

# Workers are forked from a process that has imported these, so a new one is ready in milliseconds.
PRELOADED_MODULES = ["reslice.main", "z3"]


@dataclass(eq=False)
class Worker:
    process_id: int
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    jobs_done: int = 0

    @classmethod
    async def start(cls, memory_bytes: int) -> Self:
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED_MODULES)
        ours, theirs = socket.socketpair()
        process = context.Process(target=serve_jobs, args=(theirs, memory_bytes), daemon=True)
        with theirs:
            process.start()
        return cls(cast("int", process.pid), *await asyncio.open_connection(sock=ours))

    @property
    def alive(self) -> bool:
        return not (self.reader.at_eof() or self.writer.is_closing())

    async def call(self, job: bytes) -> tuple[Outcome, Any]:
        try:
            self.writer.write(job)
            header = await self.reader.readexactly(LENGTH.size)
            payload = await self.reader.readexactly(*LENGTH.unpack(header))
        except (asyncio.IncompleteReadError, ConnectionError):
            raise WorkerDiedError from None
        self.jobs_done += 1
        reply: tuple[Outcome, Any] = pickle.loads(payload)
        return reply

    def kill(self) -> None:
        if self.alive:  # A dead worker's process id may already belong to another process.
            with suppress(ProcessLookupError):  # `Process.kill` does nothing once the fork server has died.
                os.kill(self.process_id, signal.SIGKILL)
        self.writer.transport.abort()
