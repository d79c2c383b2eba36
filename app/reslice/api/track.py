"""`POST /track`."""

from fastapi import APIRouter, Request, Response
from pydantic import ConfigDict, Field

from reslice.api.replies import PREFIX, RequestBody, answer
from rewrite_core import Limits, tracking

router = APIRouter(prefix=PREFIX)


_EXAMPLE = {
    "mlir": """\
%old = "my.op"() : () -> tensor<5xf32>
%new = "my.op"() : () -> tensor<?xf32>
%cast = tensor.cast %new : tensor<?xf32> to tensor<5xf32>
""",
    "replaced": "%old",
    "replacements": "%cast",
}


class TrackRequest(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{**_EXAMPLE}]})

    mlir: str
    replaced: str | list[str] = Field(description="A result of the replaced op, such as `%0`; `%0@12` picks a line.")
    replacements: list[str] | str = Field(description="The values that replace its results.")


def _search(body: TrackRequest, limits: Limits) -> tracking.Search:
    return tracking.track(body.mlir, body.replaced, body.replacements, limits)


@router.post("/track", response_model=tracking.Search)
async def track(request: Request, body: TrackRequest) -> Response:
    """Finds the op that a transform handle would follow when an op is replaced, hop by hop."""
    return await answer(request, _search, body)
