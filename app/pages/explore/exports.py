"""The files that an exploration can be saved as."""

from app.diagrams.picture import Picture
from app.pages.curl import curl_command
from app.pages.explore.state import ExploreState
from app.pages.forms import FormError
from app.pages.tool import Action, File, Site
from rewrite_core import Exploration


def export(
    state: ExploreState, action: Action, exploration: Exploration, picture: Picture | None, site: Site
) -> File | None:
    match action.verb:
        case "curl":
            return curl_command(action.argument, site, "rewrite", state.request)
        case "svg":
            if not picture or action.argument not in picture.named():
                raise FormError("That diagram is no longer drawn.")
            return File(f"{action.argument}.svg", picture.named()[action.argument].standalone, save=True)
        case "output":
            return File("rewritten.mlir", exploration.trace.mlir, "The rewritten MLIR")
        case "input":
            return File("input.mlir", state.text(site.limits), save=True)
    return None
