"""`POST /check` and `POST /check/reproducer`."""

from pydantic import ConfigDict, Field

from reslice.api.bodies import RequestBody
from reslice.api.replies import ServerLimits, api_router
from rewrite_core import Limits
from rewrite_core.check import Comparison, Report, check
from rewrite_core.export import Export, reproducer

router = api_router()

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


@router.post("/check")
def check_rewrite(body: CheckRequest, limits: ServerLimits) -> Report:
    """Proves that the second program may replace the first, or gives a counterexample, or says what stopped it."""
    return body.compare(limits).report


@router.post("/check/reproducer")
def export_reproducer(body: CheckRequest, limits: ServerLimits) -> Export:
    """Gives one file that prints, under `mlir-runner`, what both functions give on the counterexample."""
    with limits.running():
        return reproducer(body.compare(limits), limits)
