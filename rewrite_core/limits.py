"""How much input and work one request may bring."""

import functools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar, cast

_deadline: ContextVar[float] = ContextVar("deadline", default=float("inf"))
_caches: ContextVar[dict[object, Callable[..., Any]] | None] = ContextVar("caches", default=None)
Function = TypeVar("Function", bound=Callable[..., Any])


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
        """Starts the clock. Nested runs share the earliest deadline, and what is `remembered`."""
        token = _deadline.set(min(_deadline.get(), time.monotonic() + self.seconds))
        outer = _caches.get()
        caches = _caches.set({} if outer is None else outer)
        try:
            yield
        finally:
            _caches.reset(caches)
            _deadline.reset(token)


def remembered(most: int) -> Callable[[Function], Function]:
    """Like `lru_cache`, but it forgets when the request ends, so that nothing of one user's input stays behind."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def call(*arguments: object) -> object:
            caches = _caches.get()
            if caches is None:
                return function(*arguments)
            if function not in caches:
                caches[function] = functools.lru_cache(most)(function)
            return caches[function](*arguments)

        return cast("Function", call)

    return decorate


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise OutOfTimeError("the time limit was reached")
