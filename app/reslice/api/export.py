"""`POST /export`."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from reslice.api.replies import PREFIX, answer
from reslice.api.rewrite import RewriteRequest
from rewrite_core import Limits
from rewrite_core.export import Export, export, export_diagrams

router = APIRouter(prefix=PREFIX)


class ExportRequest(RewriteRequest):
    """A `/rewrite` request and a format."""

    format: Literal["lit", "command", "markdown", "svg"] = Field(
        "lit", description="`svg` gives one file for each diagram."
    )


def _export(body: ExportRequest, limits: Limits) -> Export:
    with limits.running():
        exploration = body.explore(limits)
        if body.format == "svg":
            return export_diagrams(exploration, limits)
        return export(exploration, body.format, limits)


@router.post("/export", response_model=Export)
async def export_files(request: Request, body: ExportRequest) -> Response:
    """Gives the exploration as a lit test, a shell script that runs mlir-opt, Markdown, or SVG diagrams."""
    return await answer(request, _export, body)
