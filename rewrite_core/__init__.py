"""Reads MLIR, rewrites its reshapes and slices, and proves each step."""

from rewrite_core.explorer.exploration import Exploration, Options, explore
from rewrite_core.limits import Limits
from rewrite_core.rewrite.trace import Move, Trace

__all__ = ["Exploration", "Limits", "Move", "Options", "Trace", "explore"]
