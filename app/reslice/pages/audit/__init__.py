"""The audit page. Its script posts a log, and reads the answer as one line of JSON for each pass."""

import functools
import json
from contextlib import aclosing
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse, HTMLResponse
from starlette.types import Receive, Scope, Send

from reslice.api.audit import audit_on_worker
from reslice.pages.audit.messages import MEANINGS, messages
from reslice.pages.routes import hosting_of
from reslice.pages.templating import render
from reslice.workers import PoolError

router = APIRouter(include_in_schema=False)
EXAMPLE = Path(__file__).parents[2] / "gallery" / "unit-dims-vectorize.log"
# The second header makes nginx pass each line on at once.
_HEADERS = [(b"content-type", b"application/x-ndjson"), (b"x-accel-buffering", b"no")]


class _AuditStream(Response):
    """Unlike a `StreamingResponse`, it leaves a refusal its own status, and stops the worker when it is cancelled."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self._lines = audit_on_worker(request, functools.partial(messages, hosting_of(request)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._lines):
            line: bytes | None = await anext(self._lines)
            await send({"type": "http.response.start", "status": 200, "headers": list(_HEADERS)})
            ending = b""
            try:
                while line:
                    await send({"type": "http.response.body", "body": line, "more_body": True})
                    line = await anext(self._lines, None)
            except PoolError as error:
                ending = json.dumps({"failure": error.detail}).encode() + b"\n"
            await send({"type": "http.response.body", "body": ending})


@router.get("/audit")
async def audit_page(request: Request) -> Response:
    most_bytes = request.app.state.settings.log_bytes
    return HTMLResponse(render("audit/page", hosting=hosting_of(request), meanings=MEANINGS, most_bytes=most_bytes))


@router.get("/audit/example.log")
async def example_log() -> Response:
    return FileResponse(EXAMPLE, media_type="text/plain")


@router.post("/audit")
async def audit_stream(request: Request) -> Response:
    return _AuditStream(request)
