"""Failure reports that are safe to log."""

import traceback


def describe_failure(error: BaseException) -> str:
    """Give the type and the stack of `error` but not its message, which may quote the user's IR."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    return f"{type(error).__qualname__} (message withheld)\n{stack}".rstrip()
