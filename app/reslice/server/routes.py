"""The routes about the service itself: health and metrics."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel

from reslice.api.replies import Failure
from reslice.workers.errors import NoWorkerError

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/healthz", responses={503: {"model": Failure, "description": "No worker can be started."}})
async def health(request: Request) -> Health:
    """Answers without waiting for a worker, however busy they are."""
    if not await request.app.state.pool.can_start_workers():
        raise NoWorkerError
    return Health(status="ok")


@router.get("/metrics", include_in_schema=False)
async def metrics(request: Request) -> Response:
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
