"""Reads MLIR, rewrites its reshapes and slices, and proves each step."""

from rewrite_core.explorer import Exploration, Options, explore
from rewrite_core.limits import Limits
from rewrite_core.trace import Move, Trace

__all__ = ["Exploration", "Limits", "Move", "Options", "Trace", "explore"]
