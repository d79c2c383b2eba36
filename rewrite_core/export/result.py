"""What an export gives, as plain data."""

from dataclasses import dataclass, field


@dataclass
class File:
    name: str
    media_type: str
    text: str


@dataclass
class Export:
    """`refusal` says why there are no files. `notes` say what the files leave out or change."""

    files: list[File] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    refusal: str | None = None
