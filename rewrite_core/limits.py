"""How much input and work one request may bring."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))


class LimitError(Exception):
    """Input or work went past a limit; the message names it."""


class OutOfTimeError(LimitError):
    """The request has used up its time."""


@dataclass(frozen=True)
class Limits:
    nesting: int = 100
    rank: int = 32
    digits: int = 19
    expression_size: int = 2000
    steps: int = 20000
    seconds: float = 10.0

    @contextmanager
    def running(self) -> Iterator[None]:
        """Starts the clock. Nested runs share the earliest deadline."""
        token = _deadline.set(min(_deadline.get(), time.monotonic() + self.seconds))
        try:
            yield
        finally:
            _deadline.reset(token)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTimeError("the time limit was reached")
