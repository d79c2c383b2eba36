"""The explorer: an input, the timeline of its steps and refusals, and the selected one in detail."""

from reslice.pages.explore.state import ExploreState, state_of_example
from reslice.pages.explore.view import open_parcel, respond
from reslice.pages.tool import Tool

EXPLORE = Tool(
    "explore",
    "/",
    "rewrite",
    ExploreState,
    state_of_example,
    respond,
    ("status", "fields", "options", "results"),
    open_parcel,
)
