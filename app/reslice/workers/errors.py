"""Why the pool gave no result. Left uncaught, each becomes a JSON reply with its status."""

from typing import Any

from starlette.exceptions import HTTPException


class PoolError(HTTPException):
    """`detail` is a sentence for the user, and never quotes the input."""


class RefusedError(PoolError):
    """A job raises it to refuse its request, and the pool raises it again in the server."""

    def __init__(self, status: int, detail: Any) -> None:
        super().__init__(status, detail)
        self.args = (status, detail)  # for pickle


class OverloadedError(PoolError):
    def __init__(self, limit: str) -> None:
        super().__init__(503, f"The server is busy: {limit}. Try again shortly.", {"Retry-After": "1"})


class NoWorkerError(PoolError):
    def __init__(self) -> None:
        super().__init__(503, "No worker process can be started; the server's log says why.", {"Retry-After": "5"})


class OverranError(PoolError):
    def __init__(self, seconds: float, setting: str) -> None:
        super().__init__(504, f"The analysis did not stop at the limit of {seconds:g} s ({setting}).")


class OutOfMemoryError(PoolError):
    def __init__(self) -> None:
        super().__init__(413, "The analysis needs more memory than a worker may use (RESLICE_WORKER_MEMORY_BYTES).")


class WorkerDiedError(PoolError):
    def __init__(self) -> None:
        super().__init__(500, "The worker process died during this request. Other requests are not affected.")


class JobFailedError(PoolError):
    def __init__(self) -> None:
        super().__init__(500, "The analysis failed. This is a bug in Reslice; the server's log has its location.")
