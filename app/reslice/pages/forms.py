"""Reads a posted form into nested data: `ops.0.sizes=4` is `{"ops": [{"sizes": "4"}]}`."""

import json
from typing import Annotated, Any
from urllib.parse import parse_qsl

from pydantic import AfterValidator

MOST_FIELDS = 5000


def as_the_editor_has_it(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


# Lines and columns must mean the same here and in the editor.
EditorText = Annotated[str, AfterValidator(as_the_editor_has_it)]


class FormError(Exception):
    """A request that the page would not have sent."""


class GoneError(FormError):
    """What an action refers to is gone, because the picture is older than the input."""

    def __init__(self) -> None:
        super().__init__("That no longer applies to the input.")


def read_form(body: bytes) -> dict[str, Any]:
    """The fields `kept` and `viewed` hold, as JSON, the parts of the state that have no control of their own."""
    try:
        fields = dict(parse_qsl(body.decode(), keep_blank_values=True, max_num_fields=MOST_FIELDS))
        tree: dict[str, Any] = {}
        for name, value in fields.items():
            *path, leaf = name.split(".", 2)
            branch = tree
            for key in path:
                branch = branch.setdefault(key, {})
            branch[leaf] = value
        kept, viewed = json.loads(tree.pop("kept", "{}")), json.loads(tree.pop("viewed", "{}"))
        return {**kept, **viewed, **{name: _with_lists(value) for name, value in tree.items()}}
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise FormError("The form cannot be read.") from None


def _with_lists(value: Any) -> Any:
    return list(value.values()) if isinstance(value, dict) and all(map(str.isdecimal, value)) else value
