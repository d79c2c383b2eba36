"""Reads a reassociation as people type it, with or without its commas and outer brackets."""

import re

LONGEST_REASSOCIATION = 1000
_GROUP = r"\[\s*[0-9]{1,3}(?:\s*[,\s]\s*[0-9]{1,3})*+\s*\]"
_GROUPS = re.compile(rf"\s*+(?:(?:\[\s*+(?=\[))?(?:{_GROUP}[,\s]*+)++\]?|\[\s*\])\s*")


def read_reassociation(text: str) -> list[list[int]] | None:
    """None if the text is not one."""
    if len(text) > LONGEST_REASSOCIATION or not _GROUPS.fullmatch(text):
        return None
    return [list(map(int, re.findall("[0-9]+", group))) for group in re.findall(_GROUP, text)]
