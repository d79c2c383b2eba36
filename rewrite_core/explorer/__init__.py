"""Puts reading, rewriting, advice and LLVM's verdict together into one trace."""
