"""Stopping the work for a client that has left."""

import asyncio
from dataclasses import dataclass

from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CLIENT_LEFT = 499  # nginx's status for this. It reaches only the metrics.


@dataclass
class CancelWhenClientLeaves:
    """ASGI tells of a disconnect only in reply to `receive`, which nothing calls once the body has been read."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        cancellation = asyncio.timeout(None)
        listener: asyncio.Task[None] | None = None
        started = finished = False

        async def listen() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            if not finished:
                cancellation.reschedule(0)

        async def receive_then_listen() -> Message:
            nonlocal listener
            message = await receive()
            if not (listener or message.get("more_body")):
                listener = asyncio.create_task(listen())
            return message

        async def send_and_note(message: Message) -> None:
            nonlocal started, finished
            started = True
            finished = message["type"] == "http.response.body" and not message.get("more_body")
            await send(message)

        try:
            async with cancellation:
                if scope["method"] != "POST":  # Only a POST's body is read.
                    listener = asyncio.create_task(listen())
                try:
                    await self.app(scope, receive_then_listen, send_and_note)
                finally:
                    if listener:
                        listener.cancel()
        except (TimeoutError, ClientDisconnect) as error:
            if isinstance(error, TimeoutError) and not cancellation.expired():
                raise
            if not started:
                await send({"type": "http.response.start", "status": CLIENT_LEFT, "headers": []})
        return None
