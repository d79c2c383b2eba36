"""Finds the pass that broke a program, in a log of the IR between passes."""

from rewrite_core.check.audit.auditor import Auditor, audit
from rewrite_core.check.audit.report import Audit, Change, Excerpt, PassVerdict, Status, Totals

__all__ = ["Audit", "Auditor", "Change", "Excerpt", "PassVerdict", "Status", "Totals", "audit"]
