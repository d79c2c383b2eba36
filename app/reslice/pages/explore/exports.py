"""The files that an exploration can be saved as."""

from reslice.pages.curl import curl_sheet
from reslice.pages.explore.state import ExploreState
from reslice.pages.forms import FormError
from reslice.pages.tool import Action, Sheet, Site
from rewrite_core import Exploration
from rewrite_core.export import Export, File, TextFormat, export

_TITLES: dict[TextFormat, str] = {"lit": "A lit test", "command": "The mlir-opt command", "markdown": "Markdown"}


def export_sheet(state: ExploreState, action: Action, exploration: Exploration, site: Site) -> Sheet | None:
    match action.verb:
        case "curl":
            return curl_sheet(action.argument, site, "rewrite", state.request(exploration.trace, site.limits))
        case "output":
            return Sheet("The rewritten MLIR", Export([File("rewritten.mlir", "text/plain", exploration.trace.mlir)]))
        case "export":
            for format_, title in _TITLES.items():
                if format_ == action.argument:
                    return Sheet(title, export(exploration, format_, site.limits))
            raise FormError("There is no such format.")
    return None
