"""What LLVM would do with the ops that a rule matched, and where it goes wrong on the input."""

from rewrite_core.llvm.reviewer import Reviewer
from rewrite_core.llvm.verdicts import describe_fault, verdict

__all__ = ["Reviewer", "describe_fault", "verdict"]
