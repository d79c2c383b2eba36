"""Worker processes, so that a slow or crashing analysis costs one request and not the server."""

from app.workers.errors import PoolError
from app.workers.pool import WorkerPool

__all__ = ["PoolError", "WorkerPool"]
