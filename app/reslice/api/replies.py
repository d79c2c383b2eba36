"""Runs a request's work in a worker process, and answers with its JSON."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel, ConfigDict, TypeAdapter

from rewrite_core.limits import Limits

Body = TypeVar("Body", bound=BaseModel)
PREFIX = "/api/v1"  # on each router, so that a route's own path, which labels its metrics, is whole
HEAVY_BYTES = 256 * 1024


class RequestBody(BaseModel):
    # A length bound also makes pydantic refuse lone surrogates, which no reply could be encoded with.
    model_config = ConfigDict(extra="forbid", str_min_length=0, str_max_length=2**31)


class Failure(BaseModel):
    detail: str


class Problem(BaseModel):
    type: str
    loc: list[str | int]
    msg: str


class Problems(BaseModel):
    detail: list[Problem]


FAILURES: dict[int | str, dict[str, Any]] = {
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


def _work(function: Callable[[Body, Limits], object], body: Body, limits: Limits) -> bytes:
    return to_json(function(body, limits))


async def answer(request: Request, function: Callable[[Body, Limits], object], body: Body) -> Response:
    """`function` must be defined at the top level of a module, and return a dataclass."""
    state, heavy = request.app.state, len(await request.body()) > HEAVY_BYTES
    content = await state.pool.run(_work, function, body, state.settings.limits, heavy=heavy)
    return Response(content, media_type="application/json")
