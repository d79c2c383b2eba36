"""`POST /views`."""

from fastapi import APIRouter, Request, Response
from pydantic import ConfigDict, Field

from reslice.api.replies import PREFIX, RequestBody, answer
from rewrite_core import Limits
from rewrite_core.views import ViewsReport, read_views

router = APIRouter(prefix=PREFIX)


class ViewsRequest(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"code": "np.zeros((8, 16))[:, :12].reshape(-1)"}]})

    code: str = Field(description="A NumPy or PyTorch expression, or several lines. It is read, and never run.")


def _follow(body: ViewsRequest, limits: Limits) -> ViewsReport:
    return read_views(body.code, limits).report


@router.post("/views", response_model=ViewsReport)
async def views(request: Request, body: ViewsRequest) -> Response:
    """Gives each step's shape, strides and offset, and says whether it is a view, a copy or an error."""
    return await answer(request, _follow, body)
