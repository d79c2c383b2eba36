"""The pages: each tool is one form, which a worker answers with the regions of the page that follow from it."""

from reslice.pages.routes import reply_to_unknown_path, router

__all__ = ["reply_to_unknown_path", "router"]
