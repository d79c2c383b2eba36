"""`POST /export`."""

from pydantic import Field

from reslice.api.replies import ServerLimits, api_router
from reslice.api.rewrite import RewriteRequest
from rewrite_core.export import Export, Format, export

router = api_router()


class ExportRequest(RewriteRequest):
    """A `/rewrite` request and a format."""

    format: Format = Field("lit", description="`svg` gives one file for each diagram.")


@router.post("/export")
def export_files(body: ExportRequest, limits: ServerLimits) -> Export:
    """Gives the exploration as a lit test, a shell script that runs mlir-opt, Markdown, or SVG diagrams."""
    with limits.running():
        return export(body.explore(limits), body.format, limits)
