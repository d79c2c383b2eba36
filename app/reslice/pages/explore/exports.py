"""The files that an exploration can be saved as."""

from reslice.pages.curl import curl_sheet
from reslice.pages.explore.state import ExploreState
from reslice.pages.forms import FormError
from reslice.pages.tool import Action, Hosting, Sheet
from rewrite_core import Exploration
from rewrite_core.export import Export, File, Format, export

_TITLES: dict[Format, str] = {"lit": "A lit test", "command": "The mlir-opt command", "markdown": "Markdown"}


def rewritten_file(exploration: Exploration) -> File:
    return File("rewritten.mlir", "text/plain", exploration.trace.mlir)


def export_sheet(state: ExploreState, action: Action, exploration: Exploration, hosting: Hosting) -> Sheet | None:
    match action.verb:
        case "curl":
            return curl_sheet(action.argument, hosting, "rewrite", state.request(exploration.trace, hosting.limits))
        case "output":
            return Sheet("The rewritten MLIR", Export([rewritten_file(exploration)]))
        case "export":
            for format_, title in _TITLES.items():
                if format_ == action.argument:
                    return Sheet(title, export(exploration, format_, hosting.limits))
            raise FormError("There is no such format.")
    return None
