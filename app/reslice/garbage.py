"""Tunes Python's garbage collector, in the processes that are Reslice's own."""

import gc


def collect_garbage_rarely() -> None:
    """Nearly all that a job allocates lives until it ends, so the default rate only scans it again and again."""
    gc.set_threshold(1_000_000, 2, 4)


def has_much_garbage() -> bool:
    """Ask between jobs, when little is left alive for the collector to scan."""
    return gc.get_count()[0] > 50_000
