"""The moves that the user chooses by hand."""

from dataclasses import dataclass

from reslice.pages.explore.state import ExploreState
from reslice.pages.tool import Action
from rewrite_core import Exploration, Limits
from rewrite_core.explorer.plan import ChosenMove, PlayedMove


@dataclass(frozen=True)
class Offer:
    """`reason` says why it is not made by default, if it is not."""

    move: ChosenMove
    line: int
    reason: str | None


def offers(exploration: Exploration) -> list[Offer]:
    """The moves that could come next."""
    if not exploration.trace.available:
        return []
    program = exploration.program
    sites = {program.label(site): site for site in program.sites()}
    reasons = {(move.rule, move.at): move.reason for move in exploration.trace.on_request}
    return [
        Offer(
            ChosenMove(move.rule, move.at, exploration.places.of(sites[move.at])),
            program.document.source.line(sites[move.at].position),
            reasons.get((move.rule, move.at)),
        )
        for move in exploration.trace.available
    ]


def passed_over(exploration: Exploration) -> list[PlayedMove]:
    return [played for played in exploration.played if played.obstacle]


def remember_places(state: ExploreState, exploration: Exploration) -> None:
    """A move from a link or an example names its op by line, which would not outlast an edit."""
    if state.moves:
        state.moves[: len(exploration.played)] = [played.move for played in exploration.played]


def change_moves(state: ExploreState, action: Action, limits: Limits) -> None:
    action, place = action.named()
    match action.verb:
        case "by-hand":
            state.choose_moves(state.moves or [])
        case "finish" if state.moves:
            state.finish = True
        case "finish" | "forget-moves":
            state.choose_moves(None)
        case "forget":
            kept = [move for move in state.moves or () if (move.rule, move.place) != (action.argument, place)]
            state.choose_moves(kept, state.finish)
        case "move":
            move = ChosenMove(action.argument, "its op", place)  # playing it finds the op's name
            earlier = state.moves
            if earlier is None or state.finish:
                earlier = [played.move for played in _moves_so_far(state.explore(limits))]
            state.choose_moves([*earlier, move])
            state.finding, state.values = f"{move.rule} 0 {move.place}", {}
        case "take-back":
            moves = _moves_so_far(state.explore(limits))
            made = [number for number, played in enumerate(moves) if not played.obstacle]
            if made:
                del moves[made[-1]]
            state.choose_moves([played.move for played in moves])
            if len(made) > 1:
                last = moves[made[-2]].move
                state.finding, state.values = f"{last.rule} 0 {last.place}", {}


def _moves_so_far(exploration: Exploration) -> list[PlayedMove]:
    """The chosen moves, made or not, and then the steps that the rules made of their own accord."""
    chosen = len(exploration.played) - len(passed_over(exploration))
    steps = zip(exploration.trace.steps[chosen:], exploration.steps[chosen:], strict=True)
    automatic = (ChosenMove(step.rule, step.at, exploration.places.of(outcome.site)) for step, outcome in steps)
    return [*exploration.played, *(PlayedMove(move, None) for move in automatic)]
