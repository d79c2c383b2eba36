"""The API's routes, whose work a worker does from the request's bytes to the reply's, and their failures."""

import functools
import re
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, Depends, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, TypeAdapter

from reslice.api.bodies import Body, malformed, read_body
from rewrite_core.limits import Limits

HEAVY_BYTES = 256 * 1024
_JSON_TYPE = re.compile(r"\s*application/([^/;]*\+)?json\s*(;|$)", re.IGNORECASE)


class Failure(BaseModel):
    detail: str


class Problem(BaseModel):
    type: str
    loc: list[str | int]
    msg: str


class Problems(BaseModel):
    detail: list[Problem]


_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failure, "description": description}
    for status, description in {
        408: "The request's body stalled.",
        413: "The request is past a size limit.",
        500: "The worker failed on this request.",
        503: "The queue is full, or no worker can be started; see Retry-After.",
        504: "The worker overran the time limit.",
    }.items()
}


@functools.cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def to_json(result: object) -> bytes:
    kind: type = type(result)
    return _adapter(kind).dump_json(result)


def _server_limits(request: Request) -> Limits:
    limits: Limits = request.app.state.settings.limits
    return limits


ServerLimits = Annotated[Limits, Depends(_server_limits)]


def _work(
    endpoint: Callable[[Body, Limits], object], model: type[Body], content: bytes, most_values: int, limits: Limits
) -> bytes:
    return to_json(endpoint(read_body(model, content, most_values), limits))


class WorkerRoute(APIRoute):
    """Runs an endpoint `(body: Model, limits: ServerLimits) -> Result`, from the top level of a module, in a worker.

    FastAPI only documents it. Its own handler would parse and validate on the event loop, where everyone waits.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        hints = get_type_hints(self.endpoint)
        model = hints["body"]
        _adapter(hints["return"])  # built before the workers are forked, so that none pays for it

        async def handle(request: Request) -> Response:
            content, state = await request.body(), request.app.state
            # Any site can make a browser post the other types, without asking for CORS.
            if not _JSON_TYPE.match(request.headers.get("content-type", "")):
                raise malformed("content_type", "The body must be sent with Content-Type: application/json")
            job = (self.endpoint, model, content, state.settings.json_values, _server_limits(request))
            reply = await state.pool.run(_work, *job, heavy=len(content) > HEAVY_BYTES)
            return Response(reply, media_type="application/json")

        return handle


def api_router(route_class: type[APIRoute] = WorkerRoute) -> APIRouter:
    return APIRouter(prefix="/api/v1", responses=_FAILURES, route_class=route_class)
