"""Names that the input uses but does not define, where taking them as unknown values is likely to mislead."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rewrite_core.algebra.notation import show_series
from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Loop, Statement
from rewrite_core.ir.scope import Scope
from rewrite_core.syntax.document import Document
from rewrite_core.syntax.op_names import name_in
from rewrite_core.syntax.parsed import Problem

_CONSTANT_NAME = re.compile(r"%c(-?[0-9]{1,18})(?:_i[0-9]+)?(?:_[0-9]+)?")  # as mlir-opt names an integer constant
MOST_NAMES_LISTED = 8


def undefined_names(document: Document) -> Iterator[Problem]:
    """One problem for each function that lacks a value, and each fragment that lacks a loop's bound or a constant."""
    defined_later = {site.name.partition("#")[0] for site in document.parsed.pinned}
    unbound = (binding for binding in document.bindings if binding.free and binding.name not in defined_later)
    free = {site for binding in unbound for site in binding.sites.values()} - document.parsed.redefined
    missing: dict[Scope, dict[Site, int]] = defaultdict(dict)  # each with its first use
    before: dict[Scope, Statement] = {}  # the outermost op around the first of those
    for statement in document.statements if free else ():
        scope = statement.scope.outermost
        if scope not in before or (statement.scope is scope and scope not in missing):
            before[scope] = statement
        is_loop = any(isinstance(action, Loop) for action in statement.actions)
        for use in statement.op.operands if statement.instance else ():
            if use.site in free and (scope.function or is_loop or _number(use.site, document) is not None):
                missing[scope].setdefault(use.site, use.start)
    for scope, uses in missing.items():
        yield _problem(uses, before[scope], document)


def early_uses(document: Document) -> Iterator[Problem]:
    """In a function of one block, as in no graph region, a value must be defined before it is used."""
    parsed = document.parsed
    for entry in document.functions if parsed.redefined else ():
        op = entry.statement.op
        if op.name != "func.func" or len(op.regions) != 1 or len(op.regions[0].blocks) != 1:
            continue
        for use in (use for inner in op.inner for use in inner.operands if use.site in parsed.redefined):
            binding = op.regions[0].scope.names.get(use.site.name.partition("#")[0])
            if binding and use.site not in document.definers and use.site.position > op.regions[0].span[0]:
                line = document.source.line(binding.position)
                yield Problem("error", use.start, f"{use.site.name} is used before its definition on line {line}")


def _number(site: Site, document: Document) -> int | None:
    """The constant that an integer's name suggests."""
    found, value = _CONSTANT_NAME.fullmatch(site.name), document.values.get(site)
    return int(found[1]) if found and value and re.fullmatch(r"index|i[0-9]+", str(value.type)) else None


def _listed(names: list[str]) -> str:
    if len(names) > MOST_NAMES_LISTED:
        names = [*names[: MOST_NAMES_LISTED - 1], f"{len(names) - MOST_NAMES_LISTED + 1} more"]
    return show_series(names)


def _problem(uses: dict[Site, int], before: Statement, document: Document) -> Problem:
    names, position = _listed([site.name for site in uses]), min(uses.values())
    if len(uses) == 1:
        message = f"{names} is not defined, so it is taken as an unknown value"
    else:
        message = f"{names} are not defined, so they are taken as unknown values"
    numbers = {site: number for site in uses if (number := _number(site, document)) is not None}
    if not numbers:
        return Problem("warning" if before.scope.function else "note", position, message)
    source, constant = document.source, name_in(document.parsed.versions.written, "arith.constant")
    ending = source.newline + source.indent(before.start)
    lines = "".join(f"{s.name} = {constant} {n} : {document.values[s].type}{ending}" for s, n in numbers.items())
    label = f"Define {_listed([f'{site.name} as {number}' for site, number in numbers.items()])}"
    return Problem("warning", position, message, replacement=(before.start, before.start, lines), label=label)
