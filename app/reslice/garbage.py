"""Tunes Python's garbage collector, in the processes that are Reslice's own."""

import gc


def collect_garbage_rarely() -> None:
    """Nearly all that a request allocates lives until it ends, so the default rate only scans it again and again."""
    gc.set_threshold(200_000, 2, 4)
