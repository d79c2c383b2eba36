"""What each of the explorer's controls does to the state."""

from dataclasses import dataclass

from reslice.pages.explore import builder
from reslice.pages.explore.dragging import input_slices, place_slice
from reslice.pages.explore.modes import open_in_builder, open_in_editor
from reslice.pages.explore.state import MOST_OPS, ExploreState
from reslice.pages.explore.timeline import timeline_order
from reslice.pages.forms import FormError
from reslice.pages.tool import Action, apply_fix, lines_of, pick
from rewrite_core import Exploration, Limits, Move
from rewrite_core.diagnostics import apply_edits, diagnose
from rewrite_core.rewrite.trace import Refusal
from rewrite_core.syntax.reader import read


@dataclass
class Session:
    """One action on the state. `notice` is for the user, where the action could not be carried out."""

    state: ExploreState
    action: Action
    limits: Limits
    notice: str | None = None

    def explore(self) -> Exploration:
        return self.state.request.explore(self.limits)

    def run(self) -> Exploration:
        self._change_input()
        self._change_moves()
        exploration = self.explore()
        self._change_selection(exploration)
        return exploration

    def _change_input(self) -> None:
        state, action, limits = self.state, self.action, self.limits
        match action.verb:
            case "edit" if state.mode == "builder":
                builder.follow_typing(state, limits)
            case "add" if len(state.ops) < MOST_OPS:
                builder.add_op(state, action.numbers(1)[0], limits)
            case "remove":
                state.ops.pop(pick(range(len(state.ops)), action.numbers(1)[0]))
                builder.follow_typing(state, limits)
            case "cut":
                number, dim = action.numbers(2)
                builder.toggle_cut(state, number, dim, limits)
            case "drop":
                builder.toggle_drop(state, *action.numbers(2))
            case "slice":
                number, *wanted = action.numbers()
                place_slice(state, number, wanted, limits)
            case "mode":
                self._switch_mode()
            case "file":
                state.mode, state.moves, state.rules, state.selected, state.values = "mlir", None, None, 0, {}
            case "fix":
                *_, diagnostic, fix = action.numbers(3)
                state.mlir = apply_fix(state.mlir, diagnose(read(state.mlir, limits)), diagnostic, fix)
            case "assume":
                assumption = self._selected_refusal(self.explore()).assumption
                state.assume = "\n".join(lines_of([state.assume, assumption or ""]))
                state.values = {}
            case "suggestion":
                self._apply_suggestion()
            case "all-rules":
                state.rules = None

    def _selected_refusal(self, exploration: Exploration) -> Refusal:
        return pick(exploration.trace.refusals, self.state.selected - len(exploration.steps))

    def _switch_mode(self) -> None:
        state, mode = self.state, self.action.argument
        if (state.mode, mode) == ("builder", "mlir"):
            open_in_editor(state, self.limits)
        elif (state.mode, mode) == ("mlir", "builder") and (obstacle := open_in_builder(state, self.limits)):
            self.notice = f"The builder cannot show this input: {obstacle}."

    def _apply_suggestion(self) -> None:
        state, exploration = self.state, self.explore()
        suggestion = pick(self._selected_refusal(exploration).suggestions, self.action.numbers(1)[0])
        was_in_builder = state.mode == "builder"
        state.mode, state.mlir = "mlir", apply_edits(exploration.trace.mlir, suggestion.edits)
        state.moves, state.selected, state.values = None, 0, {}
        if was_in_builder:
            open_in_builder(state, self.limits)

    def _change_moves(self) -> None:
        state, verb = self.state, self.action.verb
        if verb in ("by-hand", "automatic"):
            state.moves, state.selected = [] if verb == "by-hand" else None, 0
        elif verb in ("move", "undo"):
            trace = self.explore().trace
            made = [Move(step.rule, step.at) for step in trace.steps]
            if verb == "move":
                state.moves = [*made, pick(trace.available, self.action.numbers(1)[0])]
            else:
                state.moves = made if len(made) < len(state.moves or ()) else made[:-1]
            state.selected, state.values = max(len(state.moves) - 1, 0), {}

    def _change_selection(self, exploration: Exploration) -> None:
        state, action = self.state, self.action
        order = timeline_order(exploration.trace, by_line=state.moves is None)
        place = order.index(state.selected) if state.selected in order else 0
        match action.verb:
            case "select":
                state.selected, state.values = action.numbers(1)[0], {}
                return
            case "file":
                place = 0
            case "slice":
                site = pick(input_slices(exploration.program.document), action.numbers()[0])[1].site
                outcomes = [*exploration.steps, *exploration.refusals]
                about = (
                    n for n, index in enumerate(order) if any(op.site is site for op in outcomes[index].attempt.ops)
                )
                place = next(about, place)
            case "slide":
                self._slide()
            case "counterexample":
                state.values = {}
        state.selected = order[place] if order else 0

    def _slide(self) -> None:
        number, _, name = self.action.argument.partition(":")
        (value,) = Action("slide", number).numbers(1)
        if abs(value) >= 2**63:
            raise FormError("That number is too large.")
        self.state.values = {name: value} | {other: n for other, n in self.state.values.items() if other != name}
