"""`POST /export`."""

from typing import Literal

from pydantic import Field

from reslice.api.replies import ServerLimits, api_router
from reslice.api.rewrite import RewriteRequest
from rewrite_core.export import Export, export, export_diagrams

router = api_router()


class ExportRequest(RewriteRequest):
    """A `/rewrite` request and a format."""

    format: Literal["lit", "command", "markdown", "svg"] = Field(
        "lit", description="`svg` gives one file for each diagram."
    )


@router.post("/export")
def export_files(body: ExportRequest, limits: ServerLimits) -> Export:
    """Gives the exploration as a lit test, a shell script that runs mlir-opt, Markdown, or SVG diagrams."""
    with limits.running():
        exploration = body.explore(limits)
        if body.format == "svg":
            return export_diagrams(exploration, limits)
        return export(exploration, body.format, limits)
