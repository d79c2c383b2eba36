"""Moves that a user chose, played on an input that may have changed since."""

from collections.abc import Sequence
from dataclasses import dataclass

from rewrite_core.explorer.places import Places
from rewrite_core.rewrite.engine import Engine, MoveError
from rewrite_core.rewrite.trace import Move


@dataclass
class ChosenMove(Move):
    """`place`, from `Places`, finds the op. A move that has none goes by `at`."""

    place: str = ""


@dataclass(frozen=True)
class Plan:
    """A move that cannot be made is passed over. With `finish`, the rules then run to a fixed point."""

    moves: Sequence[ChosenMove]
    finish: bool = False


@dataclass(frozen=True)
class PlayedMove:
    """`obstacle` is None for a move that was made."""

    move: ChosenMove
    obstacle: str | None


def play(plan: Plan, engine: Engine, places: Places, played: list[PlayedMove]) -> None:
    """Appends to `played` as it goes, so that a limit leaves the record so far."""
    for move in plan.moves:
        played.append(_play_move(move, engine, places))  # noqa: PERF401
    if plan.finish:
        engine.run()


def _play_move(move: ChosenMove, engine: Engine, places: Places) -> PlayedMove:
    at = move.at
    if move.place:
        site = places.site(move.place)
        if not site or not engine.program.is_live(site):
            return PlayedMove(move, f"{at.partition('@')[0]} is not there at this point")
        at = engine.program.label(site)
    try:
        engine.play([Move(move.rule, at)])
    except MoveError as error:
        return PlayedMove(ChosenMove(move.rule, at, move.place), str(error).removeprefix("move 1: "))
    return PlayedMove(ChosenMove(move.rule, at, places.of(engine.steps[-1].site)), None)
