"""`POST /tiles` and `POST /reassociate`, which both start from two shapes."""

from pydantic import AliasChoices, ConfigDict, Field

from reslice.api.bodies import RequestBody
from reslice.api.replies import ServerLimits, api_router
from rewrite_core.advice.shapes import Route, route
from rewrite_core.advice.tiles import TileTable, tile_table
from rewrite_core.syntax.entries import Entries

router = api_router()


class Shapes(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"source": [192], "result": [4, 6, 8]}]})

    source: Entries = Field(
        validation_alias=AliasChoices("source", "shape"), description="Such as `[8, null]` or `8x?`."
    )
    result: Entries = Field(validation_alias=AliasChoices("result", "output_shape"))


class TilesRequest(Shapes):
    reassociation: list[list[int]] | None = Field(None, description="Inferred from the shapes by default.")


@router.post("/tiles")
def tiles(body: TilesRequest, limits: ServerLimits) -> TileTable:
    """The tile sizes that can be bubbled through a reshape at every loop offset, and those that LLVM 22 takes."""
    return tile_table(body.source, body.result, body.reassociation, limits)


@router.post("/reassociate")
def reassociate(body: Shapes, limits: ServerLimits) -> Route:
    """The reassociation that joins two shapes, or the collapse and expand that do."""
    return route(body.source, body.result, limits)
