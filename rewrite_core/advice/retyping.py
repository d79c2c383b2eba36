"""Carries a value's new type to its uses, to the results that follow from it, and to the function's signature."""

import functools
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Statement
from rewrite_core.ir.errors import InvalidError, NotModelledError
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.operation import Operation, Span, Use
from rewrite_core.ir.primitives import Unknown, Value
from rewrite_core.ir.scope import EnclosingFunction
from rewrite_core.ir.types import Type
from rewrite_core.syntax.document import Document

# With more, each of an op's fixes would cost as much as the file. The uses that are left get their own errors.
MOST_USES_FOLLOWED = 100


@dataclass
class Retyping:
    """`unsure` has the lines of the ops that use a retyped value in a syntax that is not known."""

    edits: dict[Span, str] = field(default_factory=dict)
    types: dict[Site, Type] = field(default_factory=dict)
    unsure: list[int] = field(default_factory=list)


class Retyper:
    def __init__(self, document: Document) -> None:
        self.document = document

    @functools.cached_property
    def _users(self) -> dict[Site, list[Statement]]:
        users = defaultdict(list)
        for statement in self.document.statements:
            for site in dict.fromkeys(use.site for use in statement.op.operands):
                users[site].append(statement)
        return users

    @functools.cached_property
    def _functions(self) -> dict[EnclosingFunction | None, Operation]:
        ops = (entry.statement.op for entry in self.document.functions)
        return {op.regions[0].scope.function: op for op in ops if op.regions}

    def carry(self, site: Site, type_: Type) -> Retyping:
        found = Retyping(types={site: type_})
        work = self._users.get(site, [])[:MOST_USES_FOLLOWED]
        for user in work:
            for result, new_type in self._retype_uses(user, found).items():
                if result not in found.types:
                    found.types[result] = new_type
                    work += self._users.get(result, [])[: MOST_USES_FOLLOWED - len(work)]
        return found

    def is_only_returned(self, site: Site) -> bool:
        users = self._users.get(site, [])
        return len(users) == 1 and _leaves_function(users[0].op) and not users[0].op.generic

    def spell(self, type_: Type, op: Operation) -> str:
        return self.document.printer_for(op).type(type_)

    def _retype_uses(self, user: Statement, found: Retyping) -> dict[Site, Type]:
        """Answers with the results whose types change in turn."""
        op = user.op
        changed: dict[Site, Type] = {}
        for number, use in enumerate(op.operands):
            type_ = found.types.get(use.site)
            if type_ is None or type_ == use.type:
                continue
            if span := use.type_span or self._span_in_unknown_syntax(op, use, found):
                found.edits[span] = self.spell(type_, op)
                changed |= {site: type_ for n, site in enumerate(op.results) if op.spans.get(f"result {n}") == span}
            if _leaves_function(op):
                self._retype_signature(op, number, type_, found)
        if user.instance and len(op.results) == 1 and not changed and not op.regions:
            inferred, span = _result_type(user.instance, found.types), op.spans.get("result 0")
            if inferred and span and span not in found.edits:
                found.edits[span], changed = self.spell(inferred, op), {op.results[0]: inferred}
        return changed

    def _span_in_unknown_syntax(self, op: Operation, use: Use, found: Retyping) -> Span | None:
        """The op's mentions of the old type are its operands' in order, if there are just as many of both."""
        values, source = self.document.values, self.document.source
        if op.definition or (use.site in values and values[use.site].type == found.types[use.site]):
            return None
        old = values[use.site].type if use.site in values else self._declared(use.site)
        alike = [o for o in op.operands if o.site is use.site or (o.site in values and values[o.site].type == old)]
        end = op.regions[0].span[0] if op.regions else op.end
        mentions = [match.span() for match in re.compile(re.escape(str(old))).finditer(source.code, op.start, end)]
        if len(mentions) == len(alike) and not op.regions:
            return mentions[alike.index(use)]
        found.unsure.append(source.line(op.start))
        return None

    def _declared(self, site: Site) -> Type | None:
        types = self.document.definers[site].op.result_types
        return types[0] if types else None

    def _retype_signature(self, ending: Operation, number: int, type_: Type, found: Retyping) -> None:
        function = self._functions.get(ending.scope.function)
        results = function.fields.get("result_types") if function else None
        if results and len(results) == len(ending.operands) and results[number].span and results[number].type != type_:
            found.edits[results[number].span] = self.spell(type_, ending)


def _leaves_function(op: Operation) -> bool:
    return op.name.endswith(".return") and op.scope is op.scope.outermost


def _result_type(op: Instance, types: dict[Site, Type]) -> Type | None:
    """The type that the op needs on its retyped operands; None if it keeps its own, or has no valid one."""

    def retyped(operand: Value) -> Value:
        return Unknown.of(types[operand.site], operand.site) if operand.site in types else operand

    op = op.mapped(retyped, lambda index: index)
    with suppress(InvalidError, NotModelledError):
        op.definition.verify(op)
        return None
    with suppress(InvalidError, NotModelledError):
        options = [inferred.types[0] for inferred in op.definition.infer(op) if len(inferred.types) == 1]
        if options:
            nearest = min(options, key=lambda type_: (type_.dims != op.type.dims, type_.rank != op.type.rank))
            op.definition.verify(replace(op, result_types=(nearest,)))
            return nearest
    return None
