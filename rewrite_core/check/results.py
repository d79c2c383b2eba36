"""What two programs show at their end, paired up: their results, and the memory that outlives them."""

import re
from collections.abc import Iterator

from rewrite_core.algebra.site import Site
from rewrite_core.check.following import Following
from rewrite_core.check.graph import UNTYPED
from rewrite_core.check.loops import SHARED
from rewrite_core.check.recording import Recording
from rewrite_core.check.records import Ending, Made, Match
from rewrite_core.check.report import UnsureError
from rewrite_core.check.walk import Walk
from rewrite_core.ir.primitives import Value, buffer_of
from rewrite_core.ir.types import Type
from rewrite_core.syntax.cursor import REFERENCE

_ALIAS_COMMENT = re.compile(rf"// ({REFERENCE}) is ({REFERENCE})\s*")


def paired_results(first: Recording, second: Following, ending: Ending) -> list[Match]:
    """Without a terminator that says what they are, the results are the unused values."""
    ours = first.ending
    if not (ours.statement or ending.statement):
        matches = list(_unused_pairs(first, second)) if len(first.unit.blocks) == 1 else []
    elif (
        ours.text != ending.text or len(ours.values) != len(ending.values) or not (ours.statement and ending.statement)
    ):
        raise UnsureError(f"the first program {_returns(ours)}, but the second {_returns(ending)}")
    else:
        sites = [[use.site for use in statement.op.operands] for statement in (ours.statement, ending.statement)]
        matches = []
        for before, after, own, other in zip(ours.values, ending.values, *sites, strict=True):
            lines = first.unit.line(own.position), second.unit.line(other.position)
            matches.append(Match(before, after, second.place, "", (own.name, other.name), lines, site=other))
    matches = [match._replace(what=f"result {number}", result=number) for number, match in enumerate(matches)]
    for match in matches:
        types = match.before.type, match.after.type
        if UNTYPED not in types and not _are_comparable(*types):
            raise UnsureError(f"{match.what} has type {types[0]} before and {types[1]} after")
    return matches


def paired_memory(first: Recording, second: Following, results: list[Match]) -> Iterator[Match]:
    yield Match(first.memory[SHARED], second.memory[SHARED], second.place, "memory at the end")
    for match in results:
        buffer = buffer_of(match.before) if match.before.type.kind == "memref" else None
        if buffer and buffer in first.memory and buffer in second.memory:
            yield Match(first.memory[buffer], second.memory[buffer], second.place, f"what {match.what} holds")


def _returns(ending: Ending) -> str:
    if not ending.statement:
        return "has no return"
    return f"ends in {ending.statement.op.name} with {len(ending.values)} values"


def _are_comparable(ours: Type, theirs: Type) -> bool:
    """The graph does not tell a vector from a tensor, which the signatures do."""
    return ours.element == theirs.element and (ours.kind == "memref") == (theirs.kind == "memref")


def _unused(walk: Walk) -> list[Made]:
    used = walk.survey.used
    return [made for made in walk.made if made.results and used.isdisjoint(made.statement.op.results)]


def _name(made: Made) -> str:
    return made.statement.op.results[0].name


def _unused_pairs(first: Recording, second: Following) -> Iterator[Match]:
    ours, aliases = _unused(first), _aliases(second)
    for made in ours:
        if _name(made) in aliases:
            site, value = aliases[_name(made)]
            lines = first.unit.line(made.statement.op.start), second.unit.line(site.position)
            yield Match(made.results[0], value, made.place, "", (_name(made), site.name), lines, site=site)
    for made, partner in _partners([made for made in ours if _name(made) not in aliases], _unused(second)):
        inner, outer = sorted((made.place, partner.place), key=lambda place: (-place.frame.depth, -len(place.path)))
        if outer.frame not in inner.frames or len(made.results) != len(partner.results):
            raise UnsureError(f"the unused values {_name(made)} and {_name(partner)} do not correspond")
        lines = first.unit.line(made.statement.op.start), second.unit.line(partner.statement.op.start)
        sites = made.statement.op.results, partner.statement.op.results
        for before, after, own, other in zip(made.results, partner.results, *sites, strict=False):
            yield Match(
                before,
                after,
                made.place if inner.frame is made.place.frame else inner,
                "",
                (own.name, other.name),
                lines,
                site=other,
            )


def _without_constants(steps: list[Made]) -> list[Made]:
    return [made for made in steps if made.statement.op.name != "arith.constant"]


def _partners(ours: list[Made], theirs: list[Made]) -> list[tuple[Made, Made]]:
    """By name if each has a namesake, or else in order. A constant may have been left over by accident."""
    named = {(made.place.frame, made.place.path, _name(made)): made for made in theirs}
    wanted = _without_constants(ours) or ours
    namesakes = {made.statement: named.get((made.place.frame, made.place.path, _name(made))) for made in ours}
    if all(namesakes[made.statement] for made in wanted):
        return [(made, partner) for made in ours if (partner := namesakes[made.statement])]
    for partners in (_without_constants(theirs), theirs):
        if len(partners) == len(wanted):
            return list(zip(wanted, partners, strict=True))
    raise UnsureError(
        f"the results of a fragment are its unused values, and the first has {len(ours)} but the second "
        f"{len(theirs)}; give them the same names, or return them"
    )


def _aliases(second: Following) -> dict[str, tuple[Site, Value]]:
    """A rewrite leaves the comment `// %r is %x` where a result folds away."""
    unit = second.unit
    comments = unit.document.source.comments_within(*unit.span)
    found = [alias for comment in comments if (alias := _ALIAS_COMMENT.fullmatch(comment))]
    if not found:
        return {}
    defined = {
        site.name: (site, value)
        for made in second.made
        for site, value in zip(made.statement.op.results, made.results, strict=False)
    }
    aliases = {}
    for alias in (alias for alias in found if alias[1] not in defined):
        if alias[2] in defined:
            aliases[alias[1]] = defined[alias[2]]
        elif value := second.graph.input_at(("free", alias[2])):
            aliases[alias[1]] = Site(alias[2], unit.span[0]), value
    return aliases
