"""The routes about the service itself: health, metrics and the API's documentation."""

from html import escape
from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from reslice.api.replies import Failure
from reslice.workers.errors import NoWorkerError

# FastAPI's own page needs a CDN and an inline script.
DOCS_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Reslice API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{root}/static/api-docs/vendor/swagger-ui.css">
<main id="api-docs" data-spec="{root}/openapi.json"></main>
<script src="{root}/static/api-docs/vendor/swagger-ui-bundle.js"></script>
<script src="{root}/static/api-docs/start.js"></script>
</html>
"""

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/healthz", responses={503: {"model": Failure, "description": "No worker can be started."}})
async def health(request: Request) -> Health:
    """Answers without waiting for a worker, however busy they are."""
    if not await request.app.state.pool.can_start_workers():
        raise NoWorkerError
    return Health(status="ok")


@router.get("/metrics", include_in_schema=False)
async def metrics(request: Request) -> Response:
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/docs", include_in_schema=False)
async def api_docs(request: Request) -> HTMLResponse:
    return HTMLResponse(DOCS_PAGE.format(root=escape(request.scope["root_path"])))
