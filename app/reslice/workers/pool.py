"""Scheduling jobs on worker processes, so that slow ones never hold up quick ones.

A job's size does not tell how long it will take, so none may stay in the quick lane past `quick_seconds`: it moves
to the slow lane, and if that is full it is killed and queued there afresh. Audits may run for minutes, so they have a
lane of their own. Cancelling a caller kills its worker, or takes it off the queue.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar, cast

from reslice.settings import Settings
from reslice.workers.child import JobOutcome, Message, frame
from reslice.workers.errors import JobFailedError, NoWorkerError, OutOfMemoryError, OverranError, WorkerDiedError
from reslice.workers.fork_server import ForkServer
from reslice.workers.lane import Lane
from reslice.workers.worker import Job, Worker

Result = TypeVar("Result")
logger = logging.getLogger(__name__)
_PREEMPTED = "preempted"


class WorkerPool:
    """Use as an async context manager, on one event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._fork_server = ForkServer(settings.worker_memory_bytes)
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._probing = asyncio.Lock()
        self.quick = Lane(settings.workers, settings.queue_size, "RESLICE_QUEUE_SIZE", settings.queue_seconds)
        self.slow = Lane(settings.workers, settings.queue_size, "RESLICE_QUEUE_SIZE", settings.queue_seconds)
        self.audit = Lane(
            settings.audit_workers, settings.audit_queue_size, "RESLICE_AUDIT_QUEUE_SIZE", settings.queue_seconds
        )
        self.retired: Counter[str] = Counter()

    async def __aenter__(self) -> Self:
        for _ in range(self._settings.workers):
            self._idle.append(await self._start_worker())
        return self

    async def __aexit__(self, *_: object) -> None:
        for worker in list(self._workers):
            self._retire(worker, "shutdown")
        self._idle.clear()
        self._fork_server.stop()

    @property
    def size(self) -> int:
        return len(self._workers)

    async def can_start_workers(self) -> bool:
        """A fork server that has ended is started again, so that the service recovers without any traffic."""
        async with self._probing:
            if not self._fork_server.ready:
                with suppress(NoWorkerError):
                    (await self._fork_server.start_worker()).kill()
            return self._fork_server.ready

    async def run(self, function: Callable[..., Result], *arguments: object, heavy: bool = False) -> Result:
        """Return `function(*arguments)` from a worker, or raise a `PoolError`.

        The function must be importable by name and free of side effects, as it may be started twice.
        `heavy` skips the quick lane.
        """
        job = Job(frame((function, arguments)), self._settings.seconds, "RESLICE_SECONDS")
        reply = None if heavy else await self._run_quick(job)
        return cast("Result", _value_of(reply or await self._run_in(self.slow, job)))

    async def stream(self, generator: Callable[..., Iterator[Result]], *arguments: object) -> AsyncGenerator[Result]:
        """Yield what `generator(*arguments)` yields on a worker in the audit lane. Closing this stops the worker.

        Items wait here for the caller, so a client that reads slowly holds no worker.
        """
        items: asyncio.Queue[Any] = asyncio.Queue()
        job = Job(
            frame((generator, arguments)), self._settings.audit_seconds, "RESLICE_AUDIT_SECONDS", items.put_nowait
        )
        running = asyncio.create_task(self._run_in(self.audit, job))
        running.add_done_callback(items.put_nowait)
        try:
            while (item := await items.get()) is not running:
                yield item
            _value_of(running.result())
        finally:
            running.cancel()

    async def _run_quick(self, job: Job) -> Message | None:
        """Return the reply, or None if the job has to start again in the slow lane."""
        lane = self.quick
        await lane.enter()
        attempt = asyncio.create_task(self._execute(job))
        try:
            await asyncio.wait([attempt], timeout=self._settings.quick_seconds)
            if not attempt.done():
                if self.slow.full:
                    attempt.cancel(_PREEMPTED)
                    return None
                await self.slow.enter()
                lane.leave()
                lane = self.slow
            return await attempt
        finally:
            if not attempt.cancelling():
                attempt.cancel()
            lane.leave()

    async def _run_in(self, lane: Lane, job: Job) -> Message:
        await lane.enter()
        try:
            return await self._execute(job)
        finally:
            lane.leave()

    async def _execute(self, job: Job) -> Message:
        worker = await self._take_worker()
        try:
            async with asyncio.timeout(job.seconds + self._settings.grace_seconds):
                reply = await worker.call(job)
        except TimeoutError:
            self._retire(worker, "overran")
            logger.warning("Killed worker %s, which overran the time limit", worker.process_id)
            raise OverranError(job.seconds, job.setting) from None
        except WorkerDiedError:
            self._retire(worker, "died")
            logger.warning("Worker %s died during a request", worker.process_id)
            raise
        except asyncio.CancelledError as cancellation:
            self._retire(worker, _PREEMPTED if _PREEMPTED in cancellation.args else "abandoned")
            raise
        if reply.outcome is JobOutcome.OUT_OF_MEMORY:
            self._retire(worker, "out_of_memory")
        elif worker.jobs_done >= self._settings.worker_requests:  # Bounds whatever the solver leaks.
            self._retire(worker, "recycled")
        elif reply.collects:  # The next job goes to any other idle worker, and so does not wait for that.
            self._idle.insert(0, worker)
        else:
            self._idle.append(worker)
        return reply

    async def _take_worker(self) -> Worker:
        while self._idle:
            worker = self._idle.pop()  # The last one used has the warmest caches.
            if worker.alive:
                return worker
            self._retire(worker, "died")
        return await self._start_worker()

    async def _start_worker(self) -> Worker:
        worker = await self._fork_server.start_worker()
        self._workers.add(worker)
        return worker

    def _retire(self, worker: Worker, reason: str) -> None:
        worker.kill()
        self._workers.discard(worker)
        self.retired[reason] += 1


def _value_of(reply: Message) -> object:
    if reply.outcome is JobOutcome.REFUSED:
        raise reply.value
    if reply.outcome is JobOutcome.OUT_OF_MEMORY:
        raise OutOfMemoryError
    if reply.outcome is JobOutcome.RAISED:
        logger.error("A job raised %s", reply.value)
        raise JobFailedError
    return reply.value
