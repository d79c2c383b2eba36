"""What each of the explorer's controls does to the state."""

from reslice.pages.editors import Editor
from reslice.pages.explore import builder
from reslice.pages.explore.dragging import move_slice
from reslice.pages.explore.modes import switch_mode
from reslice.pages.explore.moves import change_moves
from reslice.pages.explore.state import MOST_OPS, ExploreState
from reslice.pages.explore.suggestions import apply_suggestion
from reslice.pages.forms import FormError
from reslice.pages.tool import Action, with_lines
from rewrite_core import Limits
from rewrite_core.diagnostics import diagnose
from rewrite_core.dialects import read


def change_input(state: ExploreState, action: Action, limits: Limits) -> str | None:
    """Answers with a notice for the user, where the action could not be carried out."""
    notice = None
    match action.verb:
        case "add" if len(state.ops) < MOST_OPS:
            builder.add_op(state, action.argument, limits)
        case "remove":
            del state.ops[builder.number_of(state, action.numbers(1)[0])]
        case "cut":
            key, dim = action.numbers(2)
            builder.toggle_cut(state, key, dim, limits)
        case "drop":
            builder.toggle_drop(state, *action.numbers(2))
        case "slice" | "nudge":
            move_slice(state, action, limits)
        case "mode":
            notice = switch_mode(state, action.argument, limits)
        case "file" if state.mode == "python":
            pass
        case "file":
            state.mode, state.rules, state.finding, state.values = "mlir", None, "", {}
            state.choose_moves(None)
        case "fix":
            editor = Editor(state.mlir, diagnose(read(state.mlir, limits)))
            state.mlir = editor.fixed(action.argument.removeprefix("mlir:"))
        case "assume":
            state.assume, state.values = with_lines(state.assume, action.argument), {}
        case "suggestion":
            suggestion, finding = action.named()
            apply_suggestion(state, finding, suggestion.argument, limits)
        case "all-rules":
            state.rules = None
        case _:
            change_moves(state, action, limits)
    builder.tidy(state)
    return notice


def change_view(state: ExploreState, action: Action) -> int:
    """Answers with the way that a slider was moved by a key: 1, -1, or else 0."""
    match action.verb:
        case "select":
            state.finding, state.values = action.argument, {}
        case "counterexample":
            state.values = {}
        case "slide":
            slide, name = action.named()
            value, direction = slide.numbers(2)
            if abs(value) >= 2**63 or abs(direction) > 1:
                raise FormError("That number is too large.")
            state.values = {name: value} | {other: n for other, n in state.values.items() if other != name}
            return direction
    return 0
