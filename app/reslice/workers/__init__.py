"""Worker processes, so that a slow or crashing analysis costs one request and not the server."""

from reslice.workers.errors import PoolError, RefusedError
from reslice.workers.pool import WorkerPool

__all__ = ["PoolError", "RefusedError", "WorkerPool"]
