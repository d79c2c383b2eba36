"""Runs the application under uvicorn."""

import logging
import math
import os
import signal
import sys

import uvicorn
from fastapi import FastAPI
from pydantic import ValidationError

from reslice.main import create_app
from reslice.settings import Settings


def serve(host: str, port: int, workers: int | None = None) -> None:
    """Serve until SIGINT or SIGTERM. `workers`, when given, overrides `RESLICE_WORKERS`."""
    try:
        settings = Settings() if workers is None else Settings(workers=workers)
    except ValidationError as error:
        problems = (f"RESLICE_{str(problem['loc'][0]).upper()}: {problem['msg']}" for problem in error.errors())
        raise SystemExit("\n".join(problems)) from None
    run_server(create_app(settings), host, port)


def run_server(app: FastAPI, host: str, port: int) -> None:
    # Without this, workers would import from the current directory, which may hold someone else's `app`.
    os.environ["PYTHONSAFEPATH"] = "1"
    logging.basicConfig(format="%(levelname)s: %(message)s")
    # uvicorn raises the signal again once it has drained. Exiting normally removes the pool's socket file.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    uvicorn.run(
        app,
        host=host,
        port=port,
        workers=1,  # Work is spread by the pool; uvicorn would otherwise obey WEB_CONCURRENCY.
        loop="uvloop",
        http="httptools",
        ws="none",
        access_log=False,  # A URL can hold IR.
        server_header=False,
        timeout_graceful_shutdown=math.ceil(app.state.settings.drain_seconds),
    )
