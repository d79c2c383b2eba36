"""The limit on a request's body. Starlette has one too, but its reply does not name the limit."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


@dataclass
class BodyLimit:
    app: ASGIApp
    body_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            self._check(declared)
            message = await receive()
            received += len(message.get("body", b""))
            self._check(received)
            return message

        return await self.app(scope, receive_within_limit, send)

    def _check(self, size: int) -> None:
        if size > self.body_bytes:
            raise HTTPException(
                413, f"The request body is over the limit of {self.body_bytes} bytes (RESLICE_BODY_BYTES)."
            )
