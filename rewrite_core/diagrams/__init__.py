"""Server-drawn SVG diagrams of steps and refusals."""

from rewrite_core.diagrams.picture import draw_scene
from rewrite_core.diagrams.scene import scene_of_outcome
from rewrite_core.rewrite.engine import Outcome


def standalone_svgs(outcome: Outcome) -> dict[str, str]:
    """Each diagram of a step or a refusal as an SVG document, by a name that is safe as a file name."""
    picture = draw_scene(scene_of_outcome(outcome), {})
    return {name: diagram.standalone for name, diagram in picture.named().items()}
