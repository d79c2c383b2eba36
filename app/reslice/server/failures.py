"""Answers a bug with JSON, and logs it without the user's input."""

import logging
from dataclasses import dataclass

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reslice.privacy import describe_failure

logger = logging.getLogger(__name__)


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
