"""The explorer's state. A link of format version 1 holds these fields, so they keep their names and defaults."""

from typing import Annotated, Literal

from pydantic import Field

from reslice.api.rewrite import RewriteRequest
from reslice.examples import Example
from reslice.pages.explore.cards import OpForm, SourceForm, fitted_chain
from reslice.pages.forms import EditorText
from reslice.pages.tool import ToolState, lines_of
from rewrite_core import Exploration, Limits, Move, Options, Trace, explore
from rewrite_core.chain import Chain, write_chain
from rewrite_core.explorer.exploration import Profile
from rewrite_core.explorer.plan import ChosenMove, Plan

MOST_OPS = 200


class ExploreState(ToolState):
    KEPT = {"mode", "rules", "moves", "finish"}  # noqa: RUF012 - declared a class variable in the base
    VIEWED = {"finding", "values"}  # noqa: RUF012

    mode: Literal["builder", "mlir", "python"] = "mlir"
    mlir: EditorText = ""
    code: EditorText = ""
    source: SourceForm = SourceForm()
    ops: list[OpForm] = Field([], max_length=MOST_OPS)
    assume: str = ""
    profile: Profile = "exact"
    rules: list[str] | None = None
    moves: list[ChosenMove] | None = None
    finish: bool = False  # whether the rules run to the end after `moves`
    finding: str = ""  # the selection: see `timeline.Entry.key`
    selected: int | None = None  # a link may count to its selection instead, through the steps and then the refusals
    values: dict[str, Annotated[int, Field(ge=-(2**63), lt=2**63)]] = {}  # noqa: RUF012 - pydantic copies it

    def chain(self, limits: Limits) -> Chain:
        return fitted_chain(self.source, self.ops, limits)

    def set_chain(self, chain: Chain) -> None:
        self.mode, self.source, self.ops = "builder", SourceForm.of(chain.source), list(map(OpForm.of, chain.ops))

    def text(self, limits: Limits) -> str:
        return self.mlir if self.mode == "mlir" else write_chain(self.chain(limits), limits).mlir

    def choose_moves(self, moves: list[ChosenMove] | None, finish: bool = False) -> None:
        self.moves, self.finish = moves, finish

    def explore(self, limits: Limits) -> Exploration:
        plan = None if self.moves is None else Plan(self.moves, self.finish)
        options = Options(self.profile, self.rules, plan, lines_of(self.assume), limits)
        return explore(self.mlir if self.mode == "mlir" else self.chain(limits), options)

    def request(self, trace: Trace, limits: Limits) -> RewriteRequest:
        """The same exploration, as the API takes it."""
        return RewriteRequest.model_construct(
            mlir=self.mlir if self.mode == "mlir" else None,
            chain=self.chain(limits) if self.mode == "builder" else None,
            profile=self.profile,
            rules=self.rules,
            moves=None if self.moves is None else [Move(step.rule, step.at) for step in trace.steps],
            assume=lines_of(self.assume),
        )


def state_of_example(example: Example | None) -> ExploreState:
    assert example
    if example.endpoint == "views":
        return ExploreState(mode="python", code=example.request["code"])
    request = RewriteRequest.model_validate(example.request)
    state = ExploreState(
        mlir=request.mlir or "",
        assume="\n".join(lines_of(request.assume)),
        profile=request.profile,
        rules=None if request.rules is None else list(request.rules),
        moves=None if request.moves is None else [ChosenMove(move.rule, move.at) for move in request.moves],
        finding=example.rule or "",
    )
    if request.chain:
        state.set_chain(request.chain)
    return state
