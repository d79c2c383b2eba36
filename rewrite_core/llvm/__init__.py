"""What LLVM would do with the ops that a rule matched."""

from rewrite_core.llvm.verdicts import verdict

__all__ = ["verdict"]
