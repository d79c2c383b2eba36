"""Server-drawn SVG diagrams of steps and refusals."""

from collections.abc import Mapping

from rewrite_core.diagrams.picture import draw_scene
from rewrite_core.diagrams.scene import scene_of_outcome
from rewrite_core.explorer.exploration import Exploration
from rewrite_core.limits import Limits


def standalone_svgs(
    exploration: Exploration, finding: int, values: Mapping[str, int] | None = None, limits: Limits | None = None
) -> dict[str, str]:
    """Each diagram of a finding as an SVG document, by a name that is safe as a file name.

    `finding` counts from 0 through the steps and then the refusals. `values` gives numbers for dynamic values, such
    as `{"%i": 3}`; the others get a refusal's counterexample, or small numbers for which the ops are defined.
    """
    outcome = [*exploration.steps, *exploration.refusals][finding]
    with (limits or Limits()).running():
        picture = draw_scene(scene_of_outcome(outcome), values or {})
    return {name: diagram.standalone for name, diagram in picture.named().items()}
