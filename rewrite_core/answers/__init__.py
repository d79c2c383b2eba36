"""What can be said of a program without rewriting it: where elements come from, and what is contiguous."""

from rewrite_core.answers.answers import Answers
from rewrite_core.answers.loops import loop_warnings

__all__ = ["Answers", "loop_warnings"]
