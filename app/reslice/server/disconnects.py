"""Stopping the work for a client that has left."""

import asyncio
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

CLIENT_LEFT = 499  # nginx's status for this. It reaches only the metrics.


@dataclass
class CancelWhenClientLeaves:
    """ASGI tells of a disconnect only in reply to `receive`, which nothing calls once the body has been read."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        messages: asyncio.Queue[Message] = asyncio.Queue(maxsize=1)
        cancellation = asyncio.timeout(None)
        started = finished = False

        async def listen() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await messages.put(message)
            if not finished:
                cancellation.reschedule(0)

        async def send_and_note(message: Message) -> None:
            nonlocal started, finished
            started = True
            finished = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        try:
            async with cancellation:
                listener = asyncio.create_task(listen())
                try:
                    await self.app(scope, messages.get, send_and_note)
                finally:
                    listener.cancel()
        except TimeoutError:
            if not cancellation.expired():
                raise
            if not started:
                await send({"type": "http.response.start", "status": CLIENT_LEFT, "headers": []})
        return None
