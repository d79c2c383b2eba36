"""`POST /check` and `POST /check/reproducer`."""

from fastapi import APIRouter, Request, Response
from pydantic import ConfigDict, Field

from reslice.api.replies import PREFIX, RequestBody, answer
from rewrite_core import Limits
from rewrite_core.check import Comparison, Report, check
from rewrite_core.export import Export, reproducer

router = APIRouter(prefix=PREFIX)

_WINDOW = """func.func @f(%x: tensor<8xf32>, %i: index) -> tensor<2xf32> {
  %r = tensor.extract_slice %x[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %r : tensor<2xf32>
}"""
_EXAMPLE = {"before": _WINDOW, "after": _WINDOW.replace("%x[%i]", "%x[0]")}


class CheckRequest(RequestBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{**_EXAMPLE}]})

    before: str = Field(description="The first program; without `after`, one text that holds `@src` and `@tgt`.")
    after: str | None = Field(None, description="The program that is meant to replace it.")
    assume: list[str] | str = Field([], description="Conditions on the first program's values, such as `%i >= 1`.")
    only: str | None = Field(None, description="The one function to compare, such as `@main`; it may use the others.")

    def compare(self, limits: Limits) -> Comparison:
        return check(self.before, self.after, self.assume, limits, self.only)


def _report(body: CheckRequest, limits: Limits) -> Report:
    return body.compare(limits).report


@router.post("/check", response_model=Report)
async def check_rewrite(request: Request, body: CheckRequest) -> Response:
    """Proves that the second program may replace the first, or gives a counterexample, or says what stopped it."""
    return await answer(request, _report, body)


def _reproducer(body: CheckRequest, limits: Limits) -> Export:
    with limits.running():
        return reproducer(body.compare(limits), limits)


@router.post("/check/reproducer", response_model=Export)
async def export_reproducer(request: Request, body: CheckRequest) -> Response:
    """Gives one file that prints, under `mlir-runner`, what both functions give on the counterexample."""
    return await answer(request, _reproducer, body)
