"""`POST /tiles` and `POST /reassociate`, which both start from two shapes."""

from fastapi import APIRouter, Request, Response
from pydantic import AliasChoices, ConfigDict, Field

from reslice.api.replies import PREFIX, RequestBody, answer
from rewrite_core import Limits
from rewrite_core.advice.shapes import Route, route
from rewrite_core.advice.tiles import TileTable, tile_table
from rewrite_core.syntax.entries import Entries

router = APIRouter(prefix=PREFIX)


class Shapes(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"source": [192], "result": [4, 6, 8]}]})

    source: Entries = Field(
        validation_alias=AliasChoices("source", "shape"), description="Such as `[8, null]` or `8x?`."
    )
    result: Entries = Field(validation_alias=AliasChoices("result", "output_shape"))


class TilesRequest(Shapes):
    reassociation: list[list[int]] | None = Field(None, description="Inferred from the shapes by default.")


def _table(body: TilesRequest, limits: Limits) -> TileTable:
    return tile_table(body.source, body.result, body.reassociation, limits)


def _route(body: Shapes, limits: Limits) -> Route:
    return route(body.source, body.result, limits)


@router.post("/tiles", response_model=TileTable)
async def tiles(request: Request, body: TilesRequest) -> Response:
    """The tile sizes that can be bubbled through a reshape at every loop offset, and those that LLVM 22 takes."""
    return await answer(request, _table, body)


@router.post("/reassociate", response_model=Route)
async def reassociate(request: Request, body: Shapes) -> Response:
    """The reassociation that joins two shapes, or the collapse and expand that do."""
    return await answer(request, _route, body)
