"""Proves or refutes that one program may replace another."""

from rewrite_core.check.checker import check
from rewrite_core.check.report import Comparison, Counterexample, Observation, Report

__all__ = ["Comparison", "Counterexample", "Observation", "Report", "check"]
