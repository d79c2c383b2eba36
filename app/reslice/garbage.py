"""Tunes Python's garbage collector, in the processes that are Reslice's own."""

import gc


def collect_garbage_rarely() -> None:
    """Nearly all that a job allocates lives until it ends, so the default rate only scans it again and again."""
    gc.set_threshold(1_000_000, 2, 4)


def collect_garbage_between_jobs() -> None:
    """Once an answer is out, nobody waits for the collector, and little is left alive for it to scan."""
    if gc.get_count()[0] > 50_000:
        gc.collect()
