"""A finding with all that its detail needs. The browser holds these, so that selecting one costs no analysis."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from reslice.pages.explore.dragging import Draggable
from reslice.pages.explore.timeline import Timeline, TimelineEntry
from reslice.pages.parcels import Parcel, seal
from rewrite_core.diagrams.packing import pack, unpack
from rewrite_core.diagrams.scene import Scene
from rewrite_core.limits import LimitError, check_time
from rewrite_core.rewrite.trace import Finding, Refusal, Step

MOST_EXHIBITS, EXHIBITS_IN_A_PARCEL = 2048, 16


@dataclass(frozen=True)
class Exhibit:
    key: str
    finding: Finding
    scene: Scene
    draggable: list[Draggable]


@dataclass(frozen=True)
class Surroundings:
    """What a detail needs to know of the whole input. `dim_names` are the builder's names for dynamic dims."""

    summary: str
    errors: int
    in_builder: bool
    dim_names: dict[str, str]


_FINDING: TypeAdapter[Step | Refusal] = TypeAdapter(Step | Refusal)
_DRAGGABLE = TypeAdapter(list[Draggable])
_SURROUNDINGS = TypeAdapter(Surroundings)


def parcels_of(
    timeline: Timeline, exhibit_of: Callable[[TimelineEntry], Exhibit], surroundings: Surroundings
) -> list[Parcel]:
    """The first of each group comes first. Selecting a finding that is past the limits sends the whole input."""
    firsts = [group[0] for group in timeline.groups]
    entries = [*firsts, *(entry for group in timeline.groups for entry in group[1:])][:MOST_EXHIBITS]
    parcels = []
    for start in range(0, len(entries), EXHIBITS_IN_A_PARCEL):
        packed = {}
        for entry in entries[start : start + EXHIBITS_IN_A_PARCEL]:
            with suppress(LimitError):
                check_time()
                exhibit = exhibit_of(entry)
                packed[entry.key] = [exhibit.finding, pack(exhibit.scene), exhibit.draggable]
        if packed:
            parcels += seal(list(packed), {"exhibits": packed, "surroundings": surroundings})
    return parcels


def opened(contents: Any, key: str) -> tuple[Exhibit, Surroundings]:
    finding, scene, draggable = contents["exhibits"][key]
    exhibit = Exhibit(key, _FINDING.validate_python(finding), unpack(scene), _DRAGGABLE.validate_python(draggable))
    return exhibit, _SURROUNDINGS.validate_python(contents["surroundings"])
