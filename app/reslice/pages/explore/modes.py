"""Carries the input between the builder, the MLIR editor and the Python editor."""

from reslice.pages.explore.python import FIRST_CODE
from reslice.pages.explore.state import MOST_OPS, ExploreState
from rewrite_core import Limits
from rewrite_core.chain.reader import NotAChainError, read_chain
from rewrite_core.views import read_views


def switch_mode(state: ExploreState, mode: str, limits: Limits) -> str | None:
    """Answers with a notice where the input cannot be shown that way. Behind Python, the other input waits as MLIR."""
    if state.mode == "builder" and mode in ("mlir", "python"):
        open_in_editor(state, limits)
    match mode:
        case "builder" if state.mode != "builder" and (obstacle := open_in_builder(state, limits)):
            return f"The builder cannot show {'this input' if state.mode == 'mlir' else 'the MLIR input'}: {obstacle}."
        case "python":
            state.mode, state.code = "python", state.code or FIRST_CODE
        case "mlir-as-python" if state.mode == "mlir":
            state.mode, state.code, state.mlir = "python", state.mlir, ""
        case "mlir" if state.mode == "python" and state.mlir.strip():
            state.mode = "mlir"
        case "mlir" | "views-as-mlir" if state.mode == "python":
            state.mode, state.mlir = "mlir", read_views(state.code, limits).report.mlir or state.mlir
            state.finding, state.values = "", {}
            state.choose_moves(None)
    return None


def open_in_builder(state: ExploreState, limits: Limits) -> str | None:
    """Answers with the obstacle, and changes nothing, where the text is not a chain."""
    if state.mlir.strip():
        try:
            chain = read_chain(state.mlir, limits)
        except NotAChainError as error:
            return str(error)
        if len(chain.ops) > MOST_OPS:
            return f"it has more than {MOST_OPS} ops"
        state.set_chain(chain)
    state.mode = "builder"
    state.choose_moves(None)  # moves name values, and the builder has names of its own
    return None


def open_in_editor(state: ExploreState, limits: Limits) -> None:
    """If the builder left the editor's text unchanged, that comes back with its names and comments."""
    text, untouched = state.text(limits), state.model_copy()
    if state.mlir.strip() and not open_in_builder(untouched, limits) and untouched.text(limits) == text:
        state.choose_moves(None)
    else:
        state.mlir = text
    state.mode = "mlir"
