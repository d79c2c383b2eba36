"""Error replies: always valid JSON, always short, and never logged with the user's input."""

import logging
from dataclasses import dataclass

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reslice.privacy import describe_failure

MAX_PROBLEMS = 20
MAX_TEXT_LENGTH = 300

logger = logging.getLogger(__name__)


async def reply_to_invalid_request(_request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own reply echoes the input, which may be huge, NaN, or not encodable."""
    problems = [
        {
            "type": problem["type"],
            "loc": [_clip(part) if isinstance(part, str) else part for part in problem["loc"]],
            "msg": _clip(problem["msg"]),
        }
        for problem in error.errors()[:MAX_PROBLEMS]
    ]
    return JSONResponse({"detail": problems}, 422)


async def reply_to_unreadable_body(request: Request, error: HTTPException) -> Response:
    """FastAPI raises 400 for bad UTF-8 or bottomless nesting, but every malformed request is a 422 here."""
    problem = {"type": "body_unreadable", "loc": ["body"], "msg": error.detail}
    return await reply_to_invalid_request(request, RequestValidationError([problem]))


def _clip(text: str) -> str:
    clipped = text if len(text) <= MAX_TEXT_LENGTH else text[:MAX_TEXT_LENGTH] + "..."
    return clipped.encode(errors="replace").decode()


@dataclass
class ContainFailures:
    """Starlette would re-raise an unhandled exception, and uvicorn would then log its message."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        replying = False

        async def send_and_note(message: Message) -> None:
            nonlocal replying
            replying = True
            await send(message)

        try:
            await self.app(scope, receive, send_and_note)
        except Exception as error:  # noqa: BLE001
            logger.error("A request raised %s", describe_failure(error))
            if not replying:
                detail = "The request failed. This is a bug in Reslice; the server's log has its location."
                await JSONResponse({"detail": detail}, 500)(scope, receive, send)
        return None
