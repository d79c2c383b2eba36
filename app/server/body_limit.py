"""The limit on a request's body. Starlette has one too, but its reply does not name the limit."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LINGER_SECONDS = 5


@dataclass
class BodyLimit:
    app: ASGIApp
    body_bytes: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        declared = int(Headers(scope=scope).get("content-length", 0))
        exchange = _Exchange(receive, send, self.body_bytes, declared)
        return await self.app(scope, exchange.receive_within_limit, exchange.send_and_linger)


@dataclass
class _Exchange:
    receive: Receive
    send: Send
    limit: int
    declared: int
    received: int = 0
    more_body: bool = True

    @property
    def over_limit(self) -> bool:
        return max(self.declared, self.received) > self.limit

    async def receive_within_limit(self) -> Message:
        if not self.over_limit:
            message = await self._read()
            if not self.over_limit:
                return message
        raise HTTPException(413, f"The request body is over the limit of {self.limit} bytes (RESLICE_BODY_BYTES).")

    async def send_and_linger(self, message: Message) -> None:
        """Closing on a client that is still sending resets its connection, and it never sees the refusal."""
        if self.over_limit and message["type"] == "http.response.body" and not message.get("more_body"):
            await self.send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER_SECONDS):
                    while self.more_body:
                        await self._read()
            message = {"type": "http.response.body"}
        await self.send(message)

    async def _read(self) -> Message:
        message = await self.receive()
        self.received += len(message.get("body", b""))
        self.more_body = message.get("more_body", False)
        return message
