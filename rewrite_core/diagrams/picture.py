"""All the diagrams of one scene."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from rewrite_core.check import Comparison
from rewrite_core.diagrams.addresses import draw_addresses
from rewrite_core.diagrams.canvas import Diagram
from rewrite_core.diagrams.chain import draw_chain
from rewrite_core.diagrams.elements import Element, ElementGrid, draw_elements
from rewrite_core.diagrams.flatten import DrawnValue
from rewrite_core.diagrams.groups import GroupPicture, draw_group
from rewrite_core.diagrams.reassociation import draw_reshape, draw_sliced_groups
from rewrite_core.diagrams.sample import DrawnSample, Slider, choose_sample
from rewrite_core.diagrams.scene import (
    LONGEST_DRAWN_CHAIN,
    Scene,
    meaning_of,
    ops_of,
    scene_of_pair,
    static_group,
    static_values,
)
from rewrite_core.ir.primitives import Reshape
from rewrite_core.limits import LimitError

MOST_RESHAPES, MOST_PRIMITIVES = 4, 150


@dataclass
class Picture:
    """`omission` says why there are no element grids, if there are none."""

    chains: dict[str, Diagram]
    reassociations: list[Diagram] = field(default_factory=list)
    sliders: list[Slider] = field(default_factory=list)
    groups: list[GroupPicture] = field(default_factory=list)
    addresses: list[Diagram] = field(default_factory=list)
    grids: dict[str, list[ElementGrid]] = field(default_factory=dict)
    omission: str | None = None

    def named(self) -> dict[str, Diagram]:
        """Names are safe as file names."""
        return dict(self._named())

    def _named(self) -> Iterator[tuple[str, Diagram]]:
        for number, diagram in enumerate(self.reassociations):
            yield f"reassociation-{number}" if number else "reassociation", diagram
        for drawn in self.groups:
            if drawn.strip:
                yield f"group-{drawn.group.number}", drawn.strip
            yield from ((f"group-{drawn.group.number}-rows-{n}", stack) for n, stack in enumerate(drawn.stacks))
        yield from ((f"addresses-{number}", diagram) for number, diagram in enumerate(self.addresses))
        for side, grids in self.grids.items():
            yield from ((f"elements-{side}-{number}", grid.diagram) for number, grid in enumerate(grids))
        yield from ((f"chain-{side}", diagram) for side, diagram in self.chains.items())


def draw_scene(scene: Scene, wanted: Mapping[str, int], marked: Element | None = None, direction: int = 0) -> Picture:
    """Dynamic values take the `wanted` numbers, or else the scene's counterexample: see `choose_sample`."""
    sides = {title: values for title, values in (("before", scene.before), ("after", scene.after)) if values}
    picture = Picture({title: draw_chain(values, title.capitalize()) for title, values in sides.items()})
    try:
        picture.reassociations = _reassociations(scene)
        if not scene.moves_elements:
            picture.omission = "The result is an index, so no elements move."
        elif not all(shown.value.type.ranked for shown in scene.shown if not shown.op):
            picture.omission = "An unranked input has no shape to draw."
        elif len(primitives := scene.primitives) > MOST_PRIMITIVES:
            picture.omission = "The elements are not drawn: there are too many ops."
        elif sample := choose_sample(primitives, scene.facts, wanted or scene.counterexample, direction):
            picture.sliders = sample.sliders
            _draw_sample(picture, scene, sides, sample, marked)
        else:
            picture.omission = "No sizes were found for which these ops are defined."
    except LimitError as error:
        picture.omission = f"The elements are not drawn: {error}."
    return picture


def draw_counterexample(comparison: Comparison) -> Picture | None:
    """Both results, with a ring that follows the first element that differs."""
    example = comparison.report.counterexample
    if not example or not comparison.before:
        return None
    marked = tuple(example.index) if example.kind == "element" and example.index is not None else None
    return draw_scene(scene_of_pair(comparison.before, comparison.after), {}, marked)


def _reassociations(scene: Scene) -> list[Diagram]:
    if scene.groups:
        return [draw_sliced_groups(scene)]
    reshapes = [(part, op) for op in scene.shown if op.op for part in meaning_of(op) if isinstance(part, Reshape)]
    return [diagram for part, op in reshapes[:MOST_RESHAPES] if (diagram := draw_reshape(part, op, scene))]


def _draw_sample(
    picture: Picture, scene: Scene, sides: dict[str, list[DrawnValue]], sample: DrawnSample, marked: Element | None
) -> None:
    static = static_values(scene, sample)
    for op in ops_of(scene.before):
        if any(static[part].defined is not True for part in meaning_of(op)):
            picture.omission = f"{op.name} is undefined, so it has no elements to draw."
            return
    picture.groups = [draw_group(group, static_group(group, sample)) for group in scene.groups]
    memrefs = [shown for shown in scene.before if shown.value.addressing]
    ends = dict.fromkeys([*memrefs[:1], *memrefs[-1:]])
    picture.addresses = [diagram for shown in ends if (diagram := draw_addresses(shown.name, static[shown.value]))]
    if len(scene.before) > LONGEST_DRAWN_CHAIN:
        raise LimitError(f"the chain has more than {LONGEST_DRAWN_CHAIN} values")
    picture.grids = {title: draw_elements(scene, values, static, marked) for title, values in sides.items()}
