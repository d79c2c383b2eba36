"""Reads a request's JSON, in a worker. A refusal is short and never echoes the input, which may be huge or NaN."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from reslice.workers import RefusedError

Body = TypeVar("Body", bound=BaseModel)
MOST_PROBLEMS = 20
LONGEST_TEXT = 300


class RequestBody(BaseModel):
    # A length bound also makes pydantic refuse lone surrogates, which no reply could be encoded with.
    model_config = ConfigDict(extra="forbid", str_min_length=0, str_max_length=2**31)


def read_body(model: type[Body], content: bytes | bytearray, most_values: int) -> Body:
    try:
        data = json.loads(content)
    except json.JSONDecodeError as error:
        raise malformed("json_invalid", f"JSON decode error: {error.msg}", error.pos) from None
    except (ValueError, RecursionError):
        raise malformed("body_unreadable", "The body is not Unicode, nests too deeply, or has a huge number") from None
    # A million wrong values would each get an error, which takes seconds.
    if _has_more_values(data, most_values):
        detail = f"The request body is over the limit of {most_values} JSON values (RESLICE_JSON_VALUES)."
        raise RefusedError(413, detail)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise _refusal(error.errors(include_url=False)[:MOST_PROBLEMS]) from None


def malformed(kind: str, message: str, *location: int) -> RefusedError:
    return _refusal([{"type": kind, "loc": location, "msg": message}])


def _refusal(errors: Iterable[Mapping[str, Any]]) -> RefusedError:
    problems = [
        {
            "type": error["type"],
            "loc": ["body", *(_clip(part) if isinstance(part, str) else part for part in error["loc"])],
            "msg": _clip(error["msg"]),
        }
        for error in errors
    ]
    return RefusedError(422, problems)


def _clip(text: str) -> str:
    clipped = text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "..."
    return clipped.encode(errors="replace").decode()


def _has_more_values(data: object, most: int) -> bool:
    """Counts the members of all the arrays and objects."""
    count, unseen = 0, [data]
    while unseen and count <= most:
        value = unseen.pop()
        if isinstance(value, (dict, list)):
            count += len(value)
            unseen += value.values() if isinstance(value, dict) else value
    return count > most
