"""The ways in which a run can end early."""

from rewrite_core.ir.control import Statement


class RunError(Exception):
    """`statement` is the op that was running, if one was."""

    def __init__(self, message: str, statement: Statement | None = None) -> None:
        super().__init__(message)
        self.statement = statement


class UndefinedError(RunError):
    """The program is undefined on this input."""


class NotRunnableError(RunError):
    """The program has something that cannot be run, such as an opaque op."""


class OverBudgetError(NotRunnableError):
    """The run needs more work or memory than it may have."""
