"""What LLVM would do with the ops that a rule matched, and where it goes wrong on the input."""

from rewrite_core.llvm.verdicts import describe_fault, faulty_patterns, verdict

__all__ = ["describe_fault", "faulty_patterns", "verdict"]
