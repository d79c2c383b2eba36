"""Each tool answers GET with its page, and POST with the regions that follow from the posted form."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse

from reslice.api.replies import HEAVY_BYTES
from reslice.examples import catalogue, gallery
from reslice.pages import jobs
from reslice.pages.templating import render
from reslice.pages.tool import Site
from reslice.workers.errors import PoolError

TRANSFER_SECONDS = 60  # allowed for the network, on top of the longest that the server may take

router = APIRouter(include_in_schema=False)


def _site(request: Request) -> Site:
    settings = request.app.state.settings
    root, patience = request.scope["root_path"], settings.drain_seconds + TRANSFER_SECONDS
    return Site(root, request.state.style_nonce, settings.limits, settings.link_bytes, patience)


def _add_tool(name: str, path: str) -> None:
    @router.get(path, name=f"{name}_page")
    async def page(request: Request, example: str = "") -> Response:
        site = _site(request)
        try:
            reply = await request.app.state.pool.run(jobs.page, name, example, site)
        except PoolError as error:
            return HTMLResponse(render("failure", site=site, detail=error.detail), error.status_code, error.headers)
        if isinstance(reply, jobs.Rejection):
            return HTMLResponse(render("failure", site=site, detail=reply.detail), reply.status)
        return HTMLResponse(reply)

    @router.post(path, name=f"{name}_update")
    async def update(request: Request) -> Response:
        body = await request.body()
        reply = await request.app.state.pool.run(jobs.update, name, body, _site(request), heavy=len(body) > HEAVY_BYTES)
        if isinstance(reply, jobs.Rejection):
            return JSONResponse({"detail": reply.detail}, reply.status)
        return HTMLResponse(reply)


for _tool in jobs.TOOLS.values():
    _add_tool(_tool.name, _tool.path)
_PATHS = {tool.endpoint: tool.path for tool in jobs.TOOLS.values()}


@router.get("/gallery")
async def gallery_page(request: Request) -> HTMLResponse:
    examples = [example for example in gallery() if not example.rule]
    return HTMLResponse(render("gallery", site=_site(request), examples=examples, rules=catalogue(), paths=_PATHS))


@router.get("/rules")
async def rules_page(request: Request) -> HTMLResponse:
    return HTMLResponse(render("rules", site=_site(request), rules=catalogue()))
