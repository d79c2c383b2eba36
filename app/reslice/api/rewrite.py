"""`POST /rewrite`."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from reslice.api.bodies import RequestBody
from reslice.api.replies import ServerLimits, api_router
from rewrite_core import Exploration, Limits, Move, Options, Trace, explore
from rewrite_core.chain import Chain
from rewrite_core.explorer.exploration import Profile
from rewrite_core.rewrite.rules import RULES_BY_NAME

router = api_router()
if TYPE_CHECKING:
    RuleName = str
else:
    RuleName = Literal[tuple(RULES_BY_NAME)]

_EXAMPLE = {
    "source": {"kind": "tensor", "shape": [8, 16], "element": "f32"},
    "ops": [
        {"op": "expand_shape", "reassociation": [[0], [1, 2]], "output_shape": [8, 2, 8]},
        {"op": "extract_slice", "offsets": [0, "i", 2], "sizes": [8, 1, 5]},
    ],
}


class RewriteRequest(RequestBody):
    """Takes exactly one of `mlir` and `chain`."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"chain": _EXAMPLE}]})  # type: ignore[dict-item]

    mlir: str | None = None
    chain: Chain | None = None
    profile: Profile = Field("exact", description="`llvm-22` takes only the steps that LLVM 22 would.")
    rules: list[RuleName] | None = Field(None, description="The rules to allow; all by default.")
    moves: list[Move] | None = Field(
        None, description="Apply just these, in order, instead of running to a fixed point."
    )
    assume: list[str] | str = Field([], description="Conditions to take for granted, such as `%off mod 12 <= 8`.")

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.mlir is None) == (self.chain is None):
            raise ValueError("give exactly one of mlir and chain")
        return self

    def explore(self, limits: Limits) -> Exploration:
        return explore(
            self.chain or self.mlir or "", Options(self.profile, self.rules, self.moves, self.assume, limits)
        )


@router.post("/rewrite")
def rewrite(body: RewriteRequest, limits: ServerLimits) -> Trace:
    """Rewrites the input step by step, proves each step, and says why the remaining pairs stay."""
    return body.explore(limits).trace
