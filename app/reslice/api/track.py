"""`POST /track`."""

from pydantic import ConfigDict, Field

from reslice.api.bodies import RequestBody
from reslice.api.replies import ServerLimits, api_router
from rewrite_core import tracking

router = api_router()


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


@router.post("/track")
def track(body: TrackRequest, limits: ServerLimits) -> tracking.Search:
    """Finds the op that a transform handle would follow when an op is replaced, hop by hop."""
    return tracking.track(body.mlir, body.replaced, body.replacements, limits)
