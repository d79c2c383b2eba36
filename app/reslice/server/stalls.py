"""Hanging up on a client that never finishes a request's headers. uvicorn times only the wait between requests."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


def protocol_with_head_limit(seconds: float) -> type[asyncio.Protocol]:
    class Protocol(HttpToolsProtocol):
        _hang_up: asyncio.TimerHandle

        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self._hang_up = self.loop.call_later(seconds, transport.close)

        def on_message_begin(self) -> None:
            super().on_message_begin()
            self._hang_up.cancel()
            self._hang_up = self.loop.call_later(seconds, self.transport.close)

        def on_headers_complete(self) -> None:
            self._hang_up.cancel()
            super().on_headers_complete()

    return Protocol
