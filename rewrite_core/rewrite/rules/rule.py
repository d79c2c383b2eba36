"""The form of a rule. The checks that explain it are the checks that decide it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar

from rewrite_core.algebra.conditions import Condition, all_of
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.geometry import show_groups
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.notation import show_condition
from rewrite_core.algebra.outlook import FAILS, Outlook, outlook
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.primitives import Collapse, Value
from rewrite_core.rewrite.group_slice import GroupSlice
from rewrite_core.rewrite.trace import Check, CheckStatus, RefusalKind

_CHECK_STATUS: dict[str, CheckStatus] = {"holds": "holds", "fails": "fails", "depends": "depends", "unknown": "depends"}


class DeclinedError(Exception):
    """A rule matched, and one of its checks does not hold."""

    def __init__(self, kind: RefusalKind, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


@dataclass
class Derivation:
    """What a rule says while it works on one op."""

    facts: Facts
    involved: list[Value] = field(default_factory=list)  # the producers that the rule looked through
    checks: list[Check] = field(default_factory=list)
    groups: list[GroupSlice] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    condition: Condition = True  # what would make a conditional refusal apply
    counterexample: dict[Symbol, int] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # one for each part of `condition`
    recomputed: list[Value] = field(default_factory=list)  # producers whose work the replacement does again, in part

    @property
    def is_blank(self) -> bool:
        """A doubt or a group comes with a check."""
        return not (self.involved or self.checks or self.lines or self.recomputed)

    def matched(self, *producers: Value) -> None:
        self.involved = list(producers)

    def show(self, *lines: str) -> None:
        self.lines += lines

    def passed(self, text: str) -> None:
        self.checks.append(Check(text, "holds"))

    def refuse(self, reason: str, kind: RefusalKind = "impossible") -> NoReturn:
        self.checks.append(Check(reason, "fails"))
        raise DeclinedError(kind, reason)

    def require(self, condition: Condition, claim: str, otherwise: str, kind: RefusalKind = "impossible") -> None:
        """The rule applies only if the condition always holds. `claim` says that it does, `otherwise` the opposite.

        `kind` is that of the refusal where it never holds: "unproved" for a condition that is only sufficient.
        """
        found = outlook(condition, self.facts)
        if found.status == "holds":
            self.passed(claim)
            return
        if found is FAILS:
            self.refuse(otherwise, kind)
        example = f"; {found.where()}" if found.counterexample else ""
        self.checks.append(Check(claim, "depends", show_condition(condition)))
        self._decline(
            found, condition, f"it is not certain that {claim}: applies if {show_condition(condition)}{example}"
        )

    def require_groups(self, groups: Iterable[GroupSlice]) -> None:
        self.groups = list(groups)
        for group in self.groups:
            found = group.blame.outlook if group.blame else outlook(True, self.facts)
            self.checks.append(Check(group.summary, _CHECK_STATUS[found.status], _text(found, group.condition)))
            self.lines += (f"group {group.number}: {line}" for line in group.arithmetic)
        blocked = [group for group in self.groups if group.status == "scattered"] or [g for g in self.groups if g.blame]
        if blocked and blocked[0].blame:
            reason = "; ".join(group.summary for group in blocked)
            self._decline(blocked[0].blame.outlook, all_of(group.condition for group in blocked), reason)

    def require_contiguous_memory(self, result: Value) -> Value:
        """A `?` can hide from LLVM's verifier that a new collapse merges dims that are apart in memory."""
        for new in new_ops(result):
            if isinstance(new, Collapse) and not new.source.type.has_identity_layout:
                groups = f"the groups {show_groups(new.groups)} are"
                self.require(new.defined, f"{groups} contiguous in memory", f"{groups} not contiguous in memory")
        return result

    def _decline(self, found: Outlook, condition: Condition, reason: str) -> None:
        """Where it depends on values, goes on as if the condition held, so that the refusal can name all it needs."""
        if found.status == "unknown":
            raise DeclinedError("unproved", f"could not be proved: {reason}")
        if found is FAILS:
            raise DeclinedError("impossible", reason)
        self.condition, self.facts = all_of((self.condition, condition)), self.facts.assuming(condition)
        self.counterexample = self.counterexample or found.counterexample
        self.doubts.append(reason)


def _text(found: Outlook, condition: Condition) -> str | None:
    return show_condition(condition) if found.status in ("depends", "unknown") else None


Op = TypeVar("Op", bound=Value)
Option = TypeVar("Option")


def first_that_applies(
    build: Callable[[Option, Derivation], Value], options: Sequence[Option], derivation: Derivation
) -> Value | None:
    """Only the option that is taken explains itself. If none applies, the last one's refusal is the rule's."""
    for option in options[:-1]:
        trial = Derivation(derivation.facts)
        with suppress(DeclinedError):
            built = build(option, trial)
            if not trial.doubts:
                vars(derivation).update(vars(trial))
                return built
    return build(options[-1], derivation) if options else None


@dataclass(frozen=True, eq=False)
class Rule:
    """`apply` answers None where the ops are not its kind, raises `DeclinedError`, or builds the replacement."""

    name: str
    summary: str
    consumers: tuple[type[Value], ...]
    apply: Callable[[Any, Derivation], Value | None]
    on_request: bool = False  # it undoes another rule, so it runs only as a move
    tidies: bool = False  # its refusals are reported only for ops of the input


def rule(
    *consumers: type[Op], on_request: bool = False, tidies: bool = False
) -> Callable[[Callable[[Op, Derivation], Value | None]], Rule]:
    """The function's name and docstring become the rule's."""

    def register(apply: Callable[[Op, Derivation], Value | None]) -> Rule:
        summary = " ".join((apply.__doc__ or "").split())
        return Rule(apply.__name__.replace("_", "-"), summary, consumers, apply, on_request, tidies)

    return register
