"""The pages: each tool is one form, which a worker answers with the regions of the page that follow from it."""

from reslice.pages.routes import router

__all__ = ["router"]
