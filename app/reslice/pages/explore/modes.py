"""Carries the input from the builder to the editor, and back."""

from reslice.pages.explore.state import MOST_OPS, ExploreState
from rewrite_core import Limits
from rewrite_core.chain.reader import NotAChainError, read_chain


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
