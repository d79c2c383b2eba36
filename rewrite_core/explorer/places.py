"""Names for a program's ops that stay the same when other lines of the input are added, removed or rewritten."""

import itertools
import re
from collections import Counter

from rewrite_core.algebra.site import Site
from rewrite_core.rewrite.program import Program

_MADE = re.compile(r"\+[^/+]*/\d+$")


def origin_of(place: str) -> str:
    """The place of the input's op that a place stems from."""
    return _MADE.sub("", place)


class Places:
    """An op of the input is `@f/%x/0`: its function, its name, and how many ops before it have both.

    An op that a step made is `@f/%x/0+%slice/0`: the place of the input's op that it stems from, its name without the
    number that makes it unique, and a count again.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self._places: dict[Site, str] = {}
        self._sites: dict[str, Site] = {}
        self._origins: dict[int, str] = {}
        self._counts: Counter[str] = Counter()

    def of(self, site: Site) -> str:
        self._name_new_ops()
        return self._places[site]

    def site(self, place: str) -> Site | None:
        self._name_new_ops()
        return self._sites.get(place)

    def _name_new_ops(self) -> None:
        entries = self._program.entries
        if len(entries) == len(self._places):
            return
        for site in itertools.islice(entries, len(self._places), None):
            if origin := self._origins.get(site.position):
                stem = f"{origin}+{site.name.rstrip('0123456789_')}"
            else:
                function = entries[site].statement.scope.function
                stem = f"@{function.name if function else ''}/{site.name}"
            place = f"{stem}/{self._counts[stem]}"
            self._counts[stem] += 1
            self._places[site], self._sites[place] = place, site
            self._origins.setdefault(site.position, place)
