"""Serving under a path prefix, whether or not the proxy strips it."""

from dataclasses import dataclass

from starlette.types import ASGIApp, Receive, Scope, Send


@dataclass
class RestorePrefix:
    """ASGI wants `path` to start with `root_path`; mounts and redirects go wrong if it does not."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and not f"{scope['path']}/".startswith(f"{scope['root_path']}/"):
            scope["path"] = scope["root_path"] + scope["path"]
        await self.app(scope, receive, send)
