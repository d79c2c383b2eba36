"""Pieces of a result that the browser holds, so that the server can show one again without the whole input.

The server stores nothing. A parcel is the user's own data coming back, and is trusted no more than the form.
"""

import json
from dataclasses import dataclass
from typing import Any

from reslice.pages.forms import FormError
from reslice.pages.links import LinkError, compress, decompress

MOST_BYTES = 4 << 20


@dataclass(frozen=True)
class Parcel:
    """An action about one of `subjects` may bring `sealed` in place of the input."""

    subjects: list[str]
    sealed: str


def seal(subjects: list[str], contents: object) -> list[Parcel]:
    """The parcel, or none where the contents are too large. Dataclasses become dicts."""
    data = json.dumps(contents, default=vars, separators=(",", ":")).encode()
    return [Parcel(subjects, compress(data))] if len(data) <= MOST_BYTES else []


def unseal(sealed: str) -> Any:
    try:
        return json.loads(decompress(sealed, MOST_BYTES))
    except (LinkError, ValueError, RecursionError):
        raise FormError("The form cannot be read.") from None
