"""The gallery, read from `gallery/`, and the catalogue of rules with their examples."""

import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rewrite_core.rewrite.rules import RULES

_FILES = ("basics", "refusals", "views", "loops", "miscompiles", "shapes", "rules", "tensors")


@dataclass
class Example:
    """An example of a rule names it in `rule`, and says in `applies` whether the rule applies to it."""

    id: str
    section: str
    title: str
    description: str
    request: dict[str, Any]
    endpoint: Literal["rewrite", "views", "check", "track"] = "rewrite"
    rule: str | None = None
    applies: bool | None = None

    @property
    def tool_endpoint(self) -> str:
        """That of the page which opens it. The explorer opens expressions too."""
        return "rewrite" if self.endpoint == "views" else self.endpoint


@dataclass
class RuleEntry:
    name: str
    summary: str
    on_request: bool
    applies: Example
    does_not_apply: Example


@functools.cache
def gallery() -> list[Example]:
    files = (tomllib.loads((Path(__file__).parent / "gallery" / f"{name}.toml").read_text("utf-8")) for name in _FILES)
    return [Example(section=file["section"], **example) for file in files for example in file["example"]]


@functools.cache
def catalogue() -> list[RuleEntry]:
    examples = {(example.rule, example.applies): example for example in gallery()}
    return [RuleEntry(r.name, r.summary, r.on_request, examples[r.name, True], examples[r.name, False]) for r in RULES]
