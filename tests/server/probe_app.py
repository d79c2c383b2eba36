"""The real application with extra routes that reach the platform's corners. Run it with a port to serve it."""

import sys

from fastapi import APIRouter, Request
from pydantic import BaseModel, ConfigDict

from reslice.api.replies import ServerLimits, WorkerRoute
from reslice.main import create_app
from reslice.serve import run_server
from reslice.settings import Settings
from tests.server import jobs

router = APIRouter(prefix="/probe")
worker_router = APIRouter(prefix="/probe", route_class=WorkerRoute)


class Note(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str
    numbers: list[int] = []


@worker_router.post("/note")
def note(body: Note, limits: ServerLimits) -> int:
    return len(body.text)


@router.get("/nonce")
async def nonce(request: Request):
    return request.state.style_nonce


@router.get("/dumpable")
async def dumpable():
    return jobs.is_dumpable()


@router.get("/wait")
async def wait(request: Request, gate: str):
    return await request.app.state.pool.run(jobs.wait_for, gate)


@router.post("/fail")
async def fail(body: Note):
    raise ValueError(body.text)


@router.post("/job/{name}")
async def job(request: Request, name: str, arguments: list[str | int], heavy: bool = False):
    return await request.app.state.pool.run(getattr(jobs, name), *arguments, heavy=heavy)


def create_probe_app(**settings):
    app = create_app(Settings(**settings))
    app.include_router(router)
    app.include_router(worker_router)
    return app


if __name__ == "__main__":
    from tests.server import probe_app  # A worker finds an endpoint by the name of its module.

    run_server(probe_app.create_probe_app(), "127.0.0.1", int(sys.argv[1]))
