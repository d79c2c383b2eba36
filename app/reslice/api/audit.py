"""`POST /audit`. The body may be the log file itself, and it may be compressed."""

import io
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, suppress
from typing import TypeVar

from fastapi import Request, Response
from fastapi.routing import APIRoute
from pydantic import ConfigDict, Field

from reslice.api.bodies import RequestBody, read_body
from reslice.api.replies import Problems, api_router, to_json
from reslice.settings import MIB, Settings
from reslice.workers import RefusedError
from rewrite_core.check.audit import Audit, Auditor
from rewrite_core.syntax.pass_log import DAMAGED_ARCHIVE, decompressed, log_lines

router = api_router(APIRoute)
Item = TypeVar("Item")

FILE_TYPES = ("text/plain", "application/octet-stream", "application/gzip", "application/x-xz")
_EXAMPLE = "".join(
    f"// -----// IR Dump After {name} //----- //\n"
    "func.func @f(%x: tensor<8xf32>) -> tensor<2xf32> {\n"
    f"  %r = tensor.extract_slice %x[{offset}] [2] [1] : tensor<8xf32> to tensor<2xf32>\n"
    "  return %r : tensor<2xf32>\n}\n\n"
    for name, offset in (("CSE (cse)", 4), ("MyPass (my-pass)", 3))
)


class AuditRequest(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"log": _EXAMPLE}]})

    log: str = Field(description="What `--mlir-print-ir-after-all`, or one of its relatives, printed.")
    input: str | None = Field(None, description="The IR before the first dump, so that the first pass is checked too.")


async def audit_on_worker(request: Request, present: Callable[[Auditor], Iterator[Item]]) -> AsyncGenerator[Item]:
    """Yields what `present` makes of the audit of the request's log, as it comes. A bad request raises first."""
    state = request.app.state
    is_file = request.headers.get("content-type", "").lower().startswith(FILE_TYPES)
    async with aclosing(state.pool.stream(_work, await request.body(), is_file, state.settings, present)) as items:
        async for item in items:
            yield item


def _work(
    body: bytes, is_file: bool, settings: Settings, present: Callable[[Auditor], Iterator[Item]]
) -> Iterator[Item]:
    yield from present(_auditor(body, is_file, settings))


def _auditor(body: bytes, is_file: bool, settings: Settings) -> Auditor:
    too_long = f"The log is over the limit of {settings.log_bytes} bytes, decompressed (RESLICE_LOG_BYTES)."
    most_bytes = settings.log_bytes if is_file else settings.audit_body_bytes
    content = _unpacked(body, most_bytes)
    if len(content) > most_bytes:
        raise RefusedError(413, too_long)
    if content.count(b" IR Dump ") > settings.log_dumps:
        raise RefusedError(413, f"The log is over the limit of {settings.log_dumps} dumps (RESLICE_LOG_DUMPS).")
    if is_file:  # It is read again, so that the audit sees where an archive breaks off.
        return Auditor(log_lines(_file(body)), None, settings.limits, settings.audit_seconds)
    fields = read_body(AuditRequest, content, settings.json_values)
    log = fields.log.encode()
    if len(log) > settings.log_bytes:
        raise RefusedError(413, too_long)
    return Auditor(log_lines(_file(log)), fields.input, settings.limits, settings.audit_seconds)


def _file(content: bytes) -> io.BufferedReader:
    return io.BufferedReader(io.BytesIO(content))


def _unpacked(body: bytes, most_bytes: int) -> bytearray:
    """Stops once it has passed `most_bytes`, or where the archive breaks off."""
    content, file = bytearray(), decompressed(_file(body))
    with suppress(*DAMAGED_ARCHIVE):
        while len(content) <= most_bytes and (chunk := file.read1(MIB)):
            content += chunk
    return content


def _whole_reply(auditor: Auditor) -> Iterator[bytes]:
    yield to_json(auditor.finish())


_BODY = {
    "required": True,
    "content": {
        "application/json": {"schema": AuditRequest.model_json_schema()},
        "text/plain": {"schema": {"type": "string"}},
        "application/octet-stream": {"schema": {"type": "string", "format": "binary"}},
    },
}


@router.post(
    "/audit",
    response_model=Audit,
    responses={422: {"model": Problems, "description": "The request is malformed."}},
    openapi_extra={"requestBody": _BODY},
)
async def audit_log(request: Request) -> Response:
    """Names the pass that broke the program. The body is JSON, or the log file itself, plain or compressed."""
    [content] = [reply async for reply in audit_on_worker(request, _whole_reply)]
    return Response(content, media_type="application/json")
