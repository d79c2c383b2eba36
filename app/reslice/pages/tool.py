"""What the explorer, the checker and the other tools have in common."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from reslice.api.bodies import RequestBody
from reslice.examples import Example
from reslice.pages.editors import Editor
from reslice.pages.forms import FormError, GoneError
from reslice.pages.parcels import Parcel
from rewrite_core import Limits
from rewrite_core.diagrams.picture import Picture
from rewrite_core.export import Export, File

DRAWING_SECONDS = 2.0
Item = TypeVar("Item")


@dataclass(frozen=True)
class Hosting:
    """What a worker needs to know of the server and the request."""

    root: str
    nonce: str
    limits: Limits
    link_bytes: int
    patience: float = 0  # the seconds that the page waits for a reply; 0 is without end

    def drawing(self) -> AbstractContextManager[None]:
        """A short clock of its own, so that what was found by the time limit is still drawn."""
        return Limits(seconds=min(self.limits.seconds, DRAWING_SECONDS)).running()


@dataclass(frozen=True)
class Action:
    """What the user did: `cut:2:1` has the verb "cut" and the argument "2:1". Typing is "edit".

    The input may have changed since the button was drawn, so an argument names its object and does not count to it.
    """

    verb: str = "show"
    argument: str = ""

    def numbers(self, count: int | None = None) -> list[int]:
        try:
            numbers = [int(part[:20]) for part in self.argument.split(":", 200)]
        except ValueError:
            raise FormError("The action cannot be read.") from None
        if count not in (None, len(numbers)):
            raise FormError("The action cannot be read.")
        return numbers

    def named(self) -> tuple["Action", str]:
        """Splits `slide:3:1 %i` into the action `slide:3:1` and the name `%i`, which may hold any character."""
        argument, _, name = self.argument.partition(" ")
        return Action(self.verb, argument), name


def pick(items: Sequence[Item], index: int) -> Item:
    if not 0 <= index < len(items):
        raise GoneError
    return items[index]


def lines_of(text: str | Sequence[str]) -> list[str]:
    return [line.strip() for line in (text.splitlines() if isinstance(text, str) else text) if line.strip()]


def with_lines(text: str, more: str) -> str:
    """Adds the lines that are not there yet."""
    return "\n".join(dict.fromkeys([*lines_of(text), *lines_of(more)]))


@dataclass
class Sheet:
    """Files to show in a dialog, for copying or saving."""

    title: str
    export: Export


class ToolState(RequestBody):
    """The form's fields, which are also what a link holds. Those with no control of their own travel as JSON."""

    KEPT: ClassVar[set[str]] = set()  # part of the input, so a change can be undone
    VIEWED: ClassVar[set[str]] = set()  # only what is being looked at

    @property
    def for_link(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()

    @property
    def kept(self) -> str:
        return self.model_dump_json(include=self.KEPT, exclude_defaults=True)

    @property
    def viewed(self) -> str:
        return self.model_dump_json(include=self.VIEWED, exclude_defaults=True)


State = TypeVar("State", bound=ToolState)


@dataclass
class PageView(Generic[State]):
    """`failed` says that there is nothing new to draw, so the page should keep its last picture."""

    state: State
    context: dict[str, Any]
    editors: dict[str, Editor] = field(default_factory=dict)
    failed: bool = False
    sheet: Sheet | None = None
    picture: Picture | None = None  # for the gallery, and for saving
    download: File | None = None
    parcels: list[Parcel] = field(default_factory=list)
    regions: tuple[str, ...] | None = None  # None stands for all the tool's regions
    folder: str | None = None  # of its regions' templates, if that is not the tool's own

    def save_diagram_if_asked(self, action: Action) -> None:
        if action.verb != "svg":
            return
        if not self.picture or not (diagram := self.picture.named().get(action.argument)):
            raise FormError("That diagram is no longer drawn.")
        self.download = File(f"{action.argument}.svg", "image/svg+xml", diagram.standalone)


@dataclass(frozen=True)
class Tool(Generic[State]):
    """Its templates are in the folder `name`: `page`, and one for each region.

    `open_parcel` answers an action that came with a parcel's contents in place of the input.
    """

    name: str
    path: str
    endpoint: str  # of the gallery's examples that it opens
    state: type[State]
    start: Callable[[Example | None], State]
    respond: Callable[[State, Action, Hosting], PageView[State]]
    regions: tuple[str, ...] = ("status", "fields", "results")
    open_parcel: Callable[[State, Action, Hosting, Any], PageView[State]] | None = None
