"""FileCheck patterns for the ops of a case, and for the ops that LLVM puts in their place."""

import re
from collections.abc import Iterator

from rewrite_core.attempt import attempt
from rewrite_core.export.cases import Case
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.index import Index, Symbol, as_symbol
from rewrite_core.ir.ops import Collapse, Constant, Expand, Number, Slice, Value, op_name
from rewrite_core.ir.site import Site
from rewrite_core.llvm.pattern import Review
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.proof.meaning import facts_at
from rewrite_core.rules import RULES_BY_NAME
from rewrite_core.syntax.printer import print_op

Directive = tuple[str, str]  # a suffix of the prefix, such as "-NOT", and a pattern
ANY = "{{.*}}"
_NAME = re.compile(r"%(\w+)")
# lit finds its keywords anywhere in a line, and the definition of a capture ends in a colon.
_LIT_KEYWORDS = ("RUN", "XFAIL", "REQUIRES", "UNSUPPORTED", "ALLOW_RETRIES", "DEFINE", "MAX_RETRIES")


def _capture(name: str) -> str:
    return name.upper() + "_" * name.upper().endswith(_LIT_KEYWORDS)


class Captures:
    """Turns printed ops into patterns. A name is captured where it is defined, and matches anything before that."""

    def __init__(self) -> None:
        self._known: set[str] = set()

    def pattern(self, text: str) -> str:
        def name(found: re.Match[str]) -> str:
            return f"%[[{_capture(found[1])}]]" if found[1] in self._known else r"%{{[a-zA-Z0-9_-]+}}"

        return _NAME.sub(name, re.sub(r"dense<.*>(?= :)", f"dense<{ANY}>", text.replace("[[", r"{{\[\[}}")))

    def definition(self, text: str) -> str:
        """`text` starts with the name that it defines."""
        found = _NAME.match(text)
        assert found
        rest = self.pattern(text[found.end() :])
        self._known.add(found[1])
        return f"%[[{_capture(found[1])}:[a-zA-Z0-9_-]+]]{rest}"


def arguments(case: Case, captures: Captures) -> list[Directive]:
    listed = case.text.partition("(")[2].partition(") ->")[0]
    return [("-SAME", captures.definition(argument)) for argument in re.split(r", (?=%)", listed) if argument]


def unchanged(case: Case, captures: Captures) -> list[Directive]:
    """Constants may move, but all else must stay as it is."""
    *lines, returned = (line.strip() for line in case.text.splitlines()[1:-1])
    constants = [line for line in lines if " = arith.constant " in line]
    directives = [("-DAG", captures.definition(line)) for line in constants]
    directives += [("", captures.definition(line)) for line in lines if line not in constants]
    return [*directives, ("-NEXT", captures.pattern(returned))]


def gone(op: Value, captures: Captures) -> list[Directive]:
    return [("-NOT", captures.pattern(print_op(op).partition(" = ")[2])), ("", "return")]


def rewritten(case: Case, review: Review, captures: Captures) -> list[Directive] | None:
    """The ops that the rule builds; None unless LLVM is known to end with the same."""
    op = case.ops[-1]
    found = attempt(RULES_BY_NAME[case.rule], op, facts_at(op))
    if review.pattern.result == "different" or review.harm or not found or found.refusal or not found.after:
        return None
    fresh = new_ops(found.after)
    if any(other.runs_under(case.trigger) for new in fresh for other in LLVM_22.firing(new, lambda _: 1)):
        return None
    static = all(isinstance(index, int) for old in case.ops for index in (*old.indices, *old.shape))
    if (
        len(fresh) > 1
        and not static
        and review.pattern.result == "same"
        and any(op_name(new).endswith(".cast") for new in fresh)
    ):
        return None
    return list(_Result(case, review, static).directives(found.after, captures))


class _Result:
    def __init__(self, case: Case, review: Review, static: bool) -> None:
        self.case, self.review, self.static = case, review, static
        self.named: dict[Value, Value] = {}
        self.constants: dict[int, Index] = {}

    def directives(self, after: Value, captures: Captures) -> Iterator[Directive]:
        symbol = as_symbol(after.index) if isinstance(after, Number) else None
        lines = [] if symbol else [self._line(op, op is after) for op in new_ops(after)]
        for number in self.constants:
            yield "-DAG", captures.definition(f"%Offset{number} = arith.constant {number} : index")
        yield from (("", captures.definition(line)) for line in lines)
        yield "", captures.pattern(f"return {(symbol or self.named.get(after, after)).name} :")

    def _line(self, op: Value, last: bool) -> str:
        copy = op.mapped(lambda operand: self.named.get(operand, operand), lambda index: index)
        name = "Result" if last else f"New{len(self.named)}"
        while f"%{name.lower()}" in self.case.text:
            name += "_new"
        self.named[op] = copy = copy.named(Site(f"%{name}", 0))
        if not self._is_exact(op):
            operands = ANY.join(operand.name for operand in copy.operands)
            return f"{copy.name} = {op_name(op)} {operands}{ANY}" + str(op.type) * last
        if isinstance(copy, Slice) and self.review.pattern.result == "offsets as constants":
            window = tuple(part._replace(offset=self._constant(part.offset)) for part in copy.window)
            copy = Slice(copy.type, copy.source, window, copy.kept, site=copy.site)
        return print_op(copy)

    def _constant(self, number: Index) -> Index:
        assert isinstance(number, int)
        return self.constants.setdefault(number, Symbol(f"%Offset{number}").value)

    def _is_exact(self, op: Value) -> bool:
        """LLVM may spell dynamic sizes another way, and put a unit dim in the neighbouring group."""
        if isinstance(op, Expand | Collapse) and 1 in (*op.type.dims, *op.source.type.dims):
            return False
        if isinstance(op, Slice) and any(part.size == 1 != part.stride for part in op.window):
            return False  # the stride of a unit dim means nothing
        return self.static or isinstance(op, Constant | Number) or self.case.rule == "fold-constant-operands"
