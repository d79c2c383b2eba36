"""FileCheck patterns for the ops of a case, and for the ops that LLVM puts in their place."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rewrite_core.algebra.geometry import Range
from rewrite_core.algebra.index import Symbol, evaluate
from rewrite_core.algebra.notation import show
from rewrite_core.algebra.site import Site
from rewrite_core.dialects import op_name, print_op
from rewrite_core.export.cases import LitCase
from rewrite_core.ir.graph import new_ops, with_operands
from rewrite_core.ir.primitives import Cast, Collapse, Constant, Expand, Number, Slice, Value
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.llvm.v22.indices import constant
from rewrite_core.proof.facts import facts_at
from rewrite_core.rewrite.attempt import attempt
from rewrite_core.rewrite.rules import RULES_BY_NAME

Directive = tuple[str, str]  # a suffix of the prefix, such as "-NOT", and a pattern
ANY = "{{.*}}"
_ANY_LINES = "{{(.|[[:space:]])*}}"
_NAME = re.compile(r"%(\w+)")
_PRINTED_NAME = "[a-zA-Z0-9_-]+"
_CASTING_RULES = ("sink-cast", "compose-casts", "fold-constant-operands")
# lit finds its keywords anywhere in a line, and the definition of a capture ends in a colon.
_LIT_KEYWORDS = ("RUN", "XFAIL", "REQUIRES", "UNSUPPORTED", "ALLOW_RETRIES", "DEFINE", "MAX_RETRIES")


class Captures:
    """Turns printed ops into patterns. A name is captured where it is defined, and matches any name before that."""

    def __init__(self) -> None:
        self._captures: dict[str, str] = {}

    def pattern(self, text: str) -> str:
        def name(found: re.Match[str]) -> str:
            return f"%[[{self._captures[found[1]]}]]" if found[1] in self._captures else f"%{{{{{_PRINTED_NAME}}}}}"

        return _NAME.sub(name, re.sub(r"dense<.*>(?= :)", f"dense<{ANY}>", text.replace("[[", r"{{\[\[}}")))

    def definition(self, text: str) -> str:
        """`text` starts with the name that it defines."""
        found = _NAME.match(text)
        assert found
        rest, capture = self.pattern(text[found.end() :]), found[1].upper()
        while capture.endswith(_LIT_KEYWORDS) or capture in self._captures.values():
            capture += "_"
        self._captures[found[1]] = capture
        return f"%[[{capture}:{_PRINTED_NAME}]]{rest}"


def arguments(case: LitCase, captures: Captures) -> list[Directive]:
    listed = case.text.partition("(")[2].partition(") ->")[0]
    return [("-SAME", captures.definition(argument)) for argument in re.split(r", (?=%)", listed) if argument]


def unchanged(case: LitCase, captures: Captures) -> list[Directive]:
    """Constants may move, but all else must stay as it is."""
    *lines, returned = (line.strip() for line in case.text.splitlines()[1:-1])
    constants = [line for line in lines if " = arith.constant " in line]
    directives = [("-DAG", captures.definition(line)) for line in constants]
    directives += [("", captures.definition(line)) for line in lines if line not in constants]
    return [*directives, ("-NEXT", captures.pattern(returned))]


def gone(op: Value, captures: Captures) -> list[Directive]:
    return [("-NOT", captures.pattern(print_op(op).partition(" = ")[2])), ("", "return")]


def still_linked(case: LitCase) -> list[Directive]:
    """The last op still uses its producer."""
    *producers, consumer = map(op_name, case.ops)
    if not producers:
        return [("", consumer)]
    return [("", f"%[[PRODUCER:{_PRINTED_NAME}]] = {producers[-1]}"), ("", f"{consumer} {ANY}%[[PRODUCER]]")]


def unlinked(case: LitCase) -> list[Directive]:
    """No op like the last follows one like its producer."""
    *producers, op = case.ops
    pattern = f"{op_name(op)} {ANY}: {op.source.type} to" if isinstance(op, Slice) else f"{op_name(op)}{{{{ }}}}"
    if producers:
        pattern = f"= {op_name(producers[-1])}{_ANY_LINES}{pattern}"
    return [("-NOT", pattern), ("", "return")]


def rewritten(case: LitCase, review: Review, captures: Captures) -> list[Directive] | None:
    """The ops that the rule builds; None unless LLVM is known to end with the same."""
    op = case.ops[-1]
    found = attempt(RULES_BY_NAME[case.rule], op, facts_at(op))
    if review.pattern.result == "different" or review.harm or review.departs:
        return None
    if not found or found.refusal or not found.after:
        return None
    if found.ops != case.ops or len(case.ops) > 2:  # the pattern takes in other ops than the rule does
        return None
    fresh = new_ops(found.after)
    if LLVM_22.firing_under(case.trigger, fresh, lambda _: 1):
        return None
    result = _Result(case, review)
    casts = [new for new in fresh if isinstance(new, Cast)]
    moves_a_cast = case.rule in _CASTING_RULES and casts == fresh[-1:] and not isinstance(op, Expand)
    if casts and not result.static and not moves_a_cast:  # the rule may have proved a size that LLVM leaves dynamic
        return None
    return list(result.directives(found.after, captures))


class _Result:
    """New ops get names with a capital, which no name of a case has."""

    def __init__(self, case: LitCase, review: Review) -> None:
        self.case, self.review = case, review
        self.static = all(isinstance(index, int) for op in case.ops for index in (*op.indices, *op.shape))
        self.named: dict[Value, Value] = {}
        self.constants: dict[int, Symbol] = {}

    def directives(self, after: Value, captures: Captures) -> Iterator[Directive]:
        if isinstance(after, Number):
            number = constant(after.index)
            lines, returned = [], show(after.index) if number is None else self._constant(number).name
        else:
            lines = [self._line(op, op is after) for op in new_ops(after)]
            returned = self.named.get(after, after).name
        for number, symbol in self.constants.items():
            yield "-DAG", captures.definition(f"{symbol.name} = arith.constant {number} : index")
        yield from (("", captures.definition(line)) for line in lines)
        yield "", captures.pattern(f"return {returned} :")

    def _line(self, op: Value, last: bool) -> str:
        copy = with_operands(op, self.named)
        name = "%Result" if last else "%" + op_name(op).partition(".")[2].capitalize()
        if isinstance(copy, Slice) and self.static and self.review.pattern.result == "offsets as constants":
            offsets = (self._constant(evaluate(part.offset, {})).value for part in copy.window)
            copy = replace(copy, window=tuple(Range(o, *p[1:]) for o, p in zip(offsets, copy.window, strict=True)))
        self.named[op] = copy = copy.named(Site(name, 0))
        if self._is_exact(op):
            return print_op(copy)
        operands = ANY.join(operand.name for operand in copy.operands)
        line = f"{name} = {op_name(op)} {operands}{ANY}"
        return f"{line}{op.type}" if last else line

    def _constant(self, number: int) -> Symbol:
        return self.constants.setdefault(number, Symbol(f"%C{number}".replace("-", "_")))

    def _is_exact(self, op: Value) -> bool:
        """LLVM may spell dynamic sizes another way, and treat a unit dim as part of the neighbouring group."""
        if isinstance(op, Constant) or self.case.rule == "fold-constant-operands":
            return True
        if isinstance(op, (Expand, Collapse)) and 1 in (*op.type.dims, *op.source.type.dims):
            return False
        return self.static and not (isinstance(op, Slice) and any(part.size == 1 != part.stride for part in op.window))
