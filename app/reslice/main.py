"""Assembles the ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI
from fastapi.middleware import Middleware
from fastapi.middleware.cors import CORSMiddleware
from fastapi.staticfiles import StaticFiles

from reslice import api, pages
from reslice.pages import audit
from reslice.server import routes
from reslice.server.body_limit import BodyLimit
from reslice.server.disconnects import CancelWhenClientLeaves
from reslice.server.failures import ContainFailures
from reslice.server.headers import SafeHeaders
from reslice.server.metrics import Metrics, RecordRequests
from reslice.server.prefix import PathPrefix
from reslice.settings import Settings
from reslice.workers import WorkerPool
from rewrite_core.diagrams.canvas import STYLES


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    pool = WorkerPool(settings)
    metrics = Metrics(pool)
    app = FastAPI(
        title="Reslice",
        summary="Explains, applies and proves MLIR reshape and slice rewrites.",
        version=version("reslice"),
        docs_url=None,
        redoc_url=None,
        lifespan=_run_pool,
        middleware=_middleware(settings, metrics),
        exception_handlers={404: pages.reply_to_unknown_path},
        # Telemetry would record exception messages.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.settings = settings
    app.state.pool = pool
    app.state.metrics = metrics
    for router in (*api.ROUTERS, routes.router, pages.router, audit.router):
        app.routes.extend(router.routes)  # `include_router` would add layers that every request has to pass.
    app.mount("/static/diagrams", StaticFiles(directory=STYLES), name="diagram-styles")
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"), name="static")
    return app


@asynccontextmanager
async def _run_pool(app: FastAPI) -> AsyncIterator[None]:
    async with app.state.pool:
        yield


def _middleware(settings: Settings, metrics: Metrics) -> list[Middleware]:
    """Outermost first, so that error replies are counted and get the headers too."""
    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_methods=["GET", "POST"],
        expose_headers=["Retry-After"],
    )
    return [
        Middleware(RecordRequests, metrics),
        Middleware(SafeHeaders),
        *([cors] if settings.cors_origins else []),
        Middleware(ContainFailures),
        Middleware(CancelWhenClientLeaves),
        *([Middleware(PathPrefix, settings.root_path)] if settings.root_path else []),
        Middleware(BodyLimit, settings),
    ]
