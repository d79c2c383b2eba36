"""`POST /views`."""

from pydantic import ConfigDict, Field

from reslice.api.bodies import RequestBody
from reslice.api.replies import ServerLimits, api_router
from rewrite_core.views import ViewsReport, read_views

router = api_router()


class ViewsRequest(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"code": "np.zeros((8, 16))[:, :12].reshape(-1)"}]})

    code: str = Field(description="A NumPy or PyTorch expression, or several lines. It is read, and never run.")


@router.post("/views")
def views(body: ViewsRequest, limits: ServerLimits) -> ViewsReport:
    """Gives each step's shape, strides and offset, and says whether it is a view, a copy or an error."""
    return read_views(body.code, limits).report
