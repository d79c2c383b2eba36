"""What LLVM 22 would do with the ops that a rule matched."""

from collections.abc import Callable

from rewrite_core.attempt import Attempt
from rewrite_core.ir.ops import Value
from rewrite_core.trace import LlvmVerdict


def verdict(attempt: Attempt, uses: Callable[[Value], int], written: Value | None = None) -> LlvmVerdict:
    return LlvmVerdict(None, False, "LLVM 22's patterns for these ops are not modelled.")
