"""Runs the application under uvicorn."""

import logging
import math
import signal
import sys

import uvicorn
from fastapi import FastAPI
from pydantic import ValidationError

from reslice.main import create_app
from reslice.privacy import forbid_core_dumps
from reslice.server.stalls import protocol_with_head_limit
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
    forbid_core_dumps()
    logging.basicConfig(format="%(levelname)s: %(message)s")
    # uvicorn raises the signal again once it has drained. That is a normal exit.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: sys.exit(0))
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # Clients and workers may hang up at any time.
    uvicorn.run(
        app,
        host=host,
        port=port,
        workers=1,  # Work is spread by the pool; uvicorn would otherwise obey WEB_CONCURRENCY.
        loop="uvloop",
        http=protocol_with_head_limit(app.state.settings.stall_seconds),
        ws="none",
        access_log=False,  # A URL can hold IR.
        server_header=False,
        timeout_graceful_shutdown=math.ceil(app.state.settings.drain_seconds),
    )
