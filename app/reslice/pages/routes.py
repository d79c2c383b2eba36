"""Each tool answers GET with its page, and POST with the regions that follow from the posted form."""

from collections.abc import Callable

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from reslice.api.replies import HEAVY_BYTES
from reslice.examples import catalogue
from reslice.pages import jobs
from reslice.pages.gallery import gallery_page
from reslice.pages.templating import render
from reslice.pages.tool import Hosting
from reslice.workers import PoolError

TRANSFER_SECONDS = 60  # allowed for the network, on top of the longest that the server may take

router = APIRouter(include_in_schema=False)


def hosting_of(request: Request) -> Hosting:
    settings = request.app.state.settings
    # Under the mount of the static files, `root_path` has grown.
    root = request.scope.get("app_root_path", request.scope["root_path"])
    patience = settings.drain_seconds + TRANSFER_SECONDS
    return Hosting(root, request.state.style_nonce, settings.limits, settings.link_bytes, patience)


async def _page(request: Request, job: Callable[..., str], *arguments: object) -> Response:
    hosting = hosting_of(request)
    try:
        reply = await request.app.state.pool.run(job, *arguments, hosting)
    except PoolError as error:
        return HTMLResponse(render("failure", hosting=hosting, detail=error.detail), error.status_code, error.headers)
    return HTMLResponse(reply)


def _add_tool(name: str, path: str) -> None:
    @router.get(path, name=f"{name}_page")
    async def page(request: Request, example: str = "") -> Response:
        return await _page(request, jobs.page, name, example)

    @router.post(path, name=f"{name}_update")
    async def update(request: Request) -> Response:
        body, pool = await request.body(), request.app.state.pool
        return HTMLResponse(await pool.run(jobs.update, name, body, hosting_of(request), heavy=len(body) > HEAVY_BYTES))


for _tool in jobs.TOOLS.values():
    _add_tool(_tool.name, _tool.path)


@router.get("/gallery")
async def gallery(request: Request) -> Response:
    return await _page(request, gallery_page)


@router.get("/rules")
async def rules_page(request: Request) -> HTMLResponse:
    return HTMLResponse(render("rules", hosting=hosting_of(request), rules=catalogue()))


@router.get("/docs")
async def api_docs(request: Request) -> HTMLResponse:
    return HTMLResponse(render("docs", hosting=hosting_of(request)))


async def reply_to_unknown_path(request: Request, error: HTTPException) -> Response:
    """A browser gets a page, and a program JSON."""
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": error.detail}, 404)
    return HTMLResponse(render("failure", hosting=hosting_of(request), detail="There is no page at this address."), 404)
