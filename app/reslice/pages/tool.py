"""What the explorer, the checker and the other tools have in common."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from reslice.api.replies import RequestBody
from reslice.examples import Example
from reslice.pages.forms import FormError
from rewrite_core import Limits
from rewrite_core.diagnostics import apply_edits
from rewrite_core.diagrams.picture import Picture
from rewrite_core.export import Export, File
from rewrite_core.syntax.diagnostic import Diagnostic

DRAWING_SECONDS = 2.0
Item = TypeVar("Item")


@dataclass(frozen=True)
class Site:
    """What a worker needs to know of the server and the request."""

    root: str
    nonce: str
    limits: Limits
    link_bytes: int

    def drawing(self) -> AbstractContextManager[None]:
        """A short clock of its own, so that what was found by the time limit is still drawn."""
        return Limits(seconds=min(self.limits.seconds, DRAWING_SECONDS)).running()


@dataclass(frozen=True)
class Action:
    """What the user did: `fix:0:1` has the verb "fix" and the argument "0:1". Typing is "edit"."""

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


def pick(items: Sequence[Item], index: int) -> Item:
    """What an action refers to, which may be gone if the picture is older than the input."""
    if not 0 <= index < len(items):
        raise FormError("That no longer applies to the input.")
    return items[index]


def lines_of(text: str | Sequence[str]) -> list[str]:
    return [line.strip() for line in (text.splitlines() if isinstance(text, str) else text) if line.strip()]


def apply_fix(text: str, diagnostics: Sequence[Diagnostic], diagnostic: int, fix: int) -> str:
    return apply_edits(text, [pick(pick(diagnostics, diagnostic).fixes, fix).edit])


@dataclass
class Editor:
    text: str
    diagnostics: Sequence[Diagnostic] = ()
    lines: Sequence[int] = ()  # to highlight


@dataclass
class Sheet:
    """Files to show in a dialog, for copying or saving."""

    title: str
    export: Export


class ToolState(RequestBody):
    def link_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


State = TypeVar("State", bound=ToolState)


@dataclass
class View(Generic[State]):
    """`failed` says that there is nothing new to draw, so the page should keep its last picture."""

    state: State
    context: dict[str, Any]
    editors: dict[str, Editor] = field(default_factory=dict)
    failed: bool = False
    sheet: Sheet | None = None
    download: File | None = None

    def save_diagram(self, picture: Picture | None, name: str) -> None:
        if not picture or not (diagram := picture.named().get(name)):
            raise FormError("That diagram is no longer drawn.")
        self.download = File(f"{name}.svg", "image/svg+xml", diagram.standalone)


@dataclass(frozen=True)
class Tool(Generic[State]):
    """Its templates are in the folder `name`: `page`, and one for each region."""

    name: str
    path: str
    endpoint: str  # of the gallery's examples that it opens
    state: type[State]
    start: Callable[[Example | None], State]
    respond: Callable[[State, Action, Site], View[State]]
    regions: tuple[str, ...] = ("status", "fields", "results")
