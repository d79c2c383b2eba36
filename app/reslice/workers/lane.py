"""A fixed number of running jobs, with a queue bounded in length and in time."""

import asyncio

from reslice.workers.errors import OverloadedError


class Lane:
    def __init__(self, slots: int, queue_size: int, size_setting: str, queue_seconds: float) -> None:
        self._slots = asyncio.Semaphore(slots)
        self._queue_size, self._size_setting, self._queue_seconds = queue_size, size_setting, queue_seconds
        self.running = 0
        self.waiting = 0

    @property
    def full(self) -> bool:
        return self._slots.locked()

    async def enter(self) -> None:
        """Take a slot. This does not suspend unless the lane is full."""
        if self.full:
            await self._wait_for_slot()
        else:
            await self._slots.acquire()
        self.running += 1

    def leave(self) -> None:
        self.running -= 1
        self._slots.release()

    async def _wait_for_slot(self) -> None:
        size, seconds = self._queue_size, self._queue_seconds
        if self.waiting >= size:
            raise OverloadedError(f"its queue of {size} is full ({self._size_setting})")
        self.waiting += 1
        try:
            async with asyncio.timeout(seconds):
                await self._slots.acquire()
        except TimeoutError:
            raise OverloadedError(f"no worker came free in {seconds:g} s (RESLICE_QUEUE_SECONDS)") from None
        finally:
            self.waiting -= 1
