"""Scheduling jobs on worker processes, so that slow ones never hold up quick ones.

Jobs run in two lanes. A job's size does not tell how long it will take, so none may stay in the quick lane
past `quick_seconds`: it moves to the slow lane, and if that is full it is killed and queued there afresh.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from typing import Any, Self, TypeVar, cast

from reslice.settings import Settings
from reslice.workers.child import Outcome, frame
from reslice.workers.errors import JobFailedError, OutOfMemoryError, OverranError, WorkerDiedError
from reslice.workers.lane import Lane
from reslice.workers.worker import Worker

Result = TypeVar("Result")
logger = logging.getLogger(__name__)


class WorkerPool:
    """Use as an async context manager, on one event loop."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self.quick = Lane(settings)
        self.slow = Lane(settings)
        self.retired: Counter[str] = Counter()

    async def __aenter__(self) -> Self:
        for _ in range(self._settings.workers):
            self._idle.append(await self._start_worker())
        return self

    async def __aexit__(self, *_: object) -> None:
        for worker in list(self._workers):
            self._retire(worker, "shutdown")
        self._idle.clear()

    @property
    def size(self) -> int:
        return len(self._workers)

    async def run(self, function: Callable[..., Result], *arguments: object, heavy: bool = False) -> Result:
        """Return `function(*arguments)` from a worker, or raise a `PoolError`.

        The function must be importable by name and free of side effects, as it may be started twice.
        `heavy` skips the quick lane.
        """
        job = frame((function, arguments))
        reply = None if heavy else await self._run_quick(job)
        outcome, value = reply or await self._run_slow(job)
        if outcome is Outcome.OUT_OF_MEMORY:
            raise OutOfMemoryError
        if outcome is Outcome.RAISED:
            logger.error("A job raised %s", value)
            raise JobFailedError
        return cast("Result", value)

    async def _run_quick(self, job: bytes) -> tuple[Outcome, Any] | None:
        """Return the reply, or None if the job has to start again in the slow lane."""
        lane = self.quick
        await lane.enter()
        attempt = asyncio.create_task(self._execute(job))
        try:
            await asyncio.wait([attempt], timeout=self._settings.quick_seconds)
            if not attempt.done():
                if self.slow.full:
                    return None
                await self.slow.enter()
                lane.leave()
                lane = self.slow
            return await attempt
        finally:
            attempt.cancel()
            lane.leave()

    async def _run_slow(self, job: bytes) -> tuple[Outcome, Any]:
        await self.slow.enter()
        try:
            return await self._execute(job)
        finally:
            self.slow.leave()

    async def _execute(self, job: bytes) -> tuple[Outcome, Any]:
        worker = await self._take_worker()
        try:
            async with asyncio.timeout(self._settings.deadline_seconds):
                outcome, value = await worker.call(job)
        except TimeoutError:
            self._retire(worker, "overran")
            logger.warning("Killed worker %s, which overran the time limit", worker.process_id)
            raise OverranError(self._settings.seconds) from None
        except WorkerDiedError:
            self._retire(worker, "died")
            logger.warning("Worker %s died during a request", worker.process_id)
            raise
        except asyncio.CancelledError:
            self._retire(worker, "preempted")
            raise
        if outcome is Outcome.OUT_OF_MEMORY:
            self._retire(worker, "out_of_memory")
        elif worker.jobs_done >= self._settings.worker_requests:  # Bounds whatever the solver leaks.
            self._retire(worker, "recycled")
        else:
            self._idle.append(worker)
        return outcome, value

    async def _take_worker(self) -> Worker:
        while self._idle:
            worker = self._idle.pop()  # The last one used has the warmest caches.
            if worker.alive:
                return worker
            self._retire(worker, "died")
        return await self._start_worker()

    async def _start_worker(self) -> Worker:
        worker = await Worker.start(self._settings.worker_memory_bytes)
        self._workers.add(worker)
        return worker

    def _retire(self, worker: Worker, reason: str) -> None:
        worker.kill()
        self._workers.discard(worker)
        self.retired[reason] += 1
