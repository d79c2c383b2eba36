"""Keeps the user's IR out of logs and core dumps."""

import ctypes
import resource
import sys
import traceback

PR_SET_DUMPABLE = 4


def describe_failure(error: BaseException) -> str:
    """Give the type and the stack of `error` but not its message, which may quote the user's IR."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    return f"{type(error).__qualname__} (message withheld)\n{stack}".rstrip()


def forbid_core_dumps() -> None:
    """Applies to this process and to those that it forks."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Linux ignores that limit when it pipes dumps to a collector, such as systemd-coredump or apport.
    if sys.platform == "linux" and ctypes.CDLL(None, use_errno=True).prctl(PR_SET_DUMPABLE, ctypes.c_ulong(0)):
        raise OSError(ctypes.get_errno(), "core dumps cannot be turned off")
