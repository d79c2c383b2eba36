"""NumPy and PyTorch expressions, as chains of memref ops: which steps are views, and why the others are not."""

from rewrite_core.views.analysis import Views, live_views, read_views
from rewrite_core.views.report import Alternative, ViewsReport, ViewStep

__all__ = ["Alternative", "ViewStep", "Views", "ViewsReport", "live_views", "read_views"]
