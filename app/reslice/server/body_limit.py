"""The limits on a request's body. Starlette can limit its bytes too, but does not name the limit in its reply."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reslice.settings import Settings

LINGER_SECONDS = 5
LEAST_BYTES_PER_SECOND = 1000


@dataclass
class BodyLimit:
    app: ASGIApp
    settings: Settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        exchange = _Exchange(scope, receive, send, self.settings)
        return await self.app(scope, exchange.receive_within_limits, exchange.send_and_linger)


class _Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send, settings: Settings) -> None:
        self._receive, self._send, self._settings = receive, send, settings
        self._declared_bytes = int(Headers(scope=scope).get("content-length", 0))
        self._most_bytes, self._size_setting = settings.body_bytes, "RESLICE_BODY_BYTES"
        if scope["path"].endswith("/audit"):
            self._most_bytes, self._size_setting = settings.audit_body_bytes, "RESLICE_LOG_BYTES + RESLICE_BODY_BYTES"
        self._received_bytes = 0
        self._more_body = True
        self._stalled_at = asyncio.get_running_loop().time() + settings.stall_seconds

    async def receive_within_limits(self) -> Message:
        self._check()
        message = await self._read_in_time()
        self._received_bytes += len(message.get("body", b""))
        self._check()
        return message

    async def send_and_linger(self, message: Message) -> None:
        """Closing on a client that is still sending resets its connection, and it never sees the refusal."""
        if message["type"] == "http.response.body" and not message.get("more_body") and self._is_too_long():
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(LINGER_SECONDS):
                    while self._more_body:
                        await self._read()
            message = {"type": "http.response.body"}
        await self._send(message)

    async def _read_in_time(self) -> Message:
        """Each byte earns the client more time, but it can never save up more than `stall_seconds`."""
        if not self._more_body:
            return await self._read()
        seconds = self._settings.stall_seconds
        try:
            async with asyncio.timeout_at(self._stalled_at):
                message = await self._read()
        except TimeoutError:
            detail = f"The request body stalled for {seconds:g} s (RESLICE_STALL_SECONDS)."
            raise HTTPException(408, detail, {"Connection": "close"}) from None
        earned = len(message.get("body", b"")) / LEAST_BYTES_PER_SECOND
        self._stalled_at = min(self._stalled_at + earned, asyncio.get_running_loop().time() + seconds)
        return message

    async def _read(self) -> Message:
        message = await self._receive()
        self._more_body = message.get("more_body", False)
        return message

    def _check(self) -> None:
        if self._is_too_long():
            limit = f"{self._most_bytes} bytes ({self._size_setting})"
            raise HTTPException(413, f"The request body is over the limit of {limit}.")

    def _is_too_long(self) -> bool:
        return max(self._declared_bytes, self._received_bytes) > self._most_bytes
