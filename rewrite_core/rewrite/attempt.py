"""Tries one rule on one op: its checks, then LLVM's verifier on what it built, then the prover."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.notation import show_condition, show_list
from rewrite_core.dialects import verify
from rewrite_core.ir.errors import InvalidError, NotModelledError
from rewrite_core.ir.graph import new_ops
from rewrite_core.ir.primitives import Poison, Value, Windowed
from rewrite_core.limits import LimitError, OutOfTimeError
from rewrite_core.proof.prover import Proof, prove
from rewrite_core.rewrite.lowering import obstacle
from rewrite_core.rewrite.rules.build import with_type
from rewrite_core.rewrite.rules.rule import DeclinedError, Derivation, Rule
from rewrite_core.rewrite.trace import RefusalKind


@dataclass
class Attempt:
    """A rule that matched. It applies when `refusal` is None, and then `after` is proved to replace `op`."""

    rule: Rule
    op: Value
    derivation: Derivation
    after: Value | None = None
    proof: Proof | None = None
    refusal: RefusalKind | None = None
    reason: str = ""
    assumptions: list[str] = field(default_factory=list)

    @property
    def facts(self) -> Facts:
        return self.derivation.facts

    @property
    def ops(self) -> list[Value]:
        """The ops involved, producers first."""
        return [*self.derivation.involved, self.op]

    def refuse(self, kind: RefusalKind, reason: str) -> None:
        self.refusal, self.reason = kind, reason


def attempt(rule: Rule, op: Value, facts: Facts) -> Attempt | None:
    """None where the rule does not match."""
    return next(attempts(rules_for(op, (rule,)), op, facts), None)


def rules_for(op: Value, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """Those that look at this kind of op."""
    primitive: type = type(op)
    return _for_primitive(primitive, rules)


@functools.lru_cache(1024)
def _for_primitive(primitive: type, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    return tuple(rule for rule in rules if issubclass(primitive, rule.consumers))


def attempts(rules: Iterable[Rule], op: Value, facts: Facts) -> Iterator[Attempt]:
    """One for each rule that matches, among `rules_for` the op. Most do not, and leave their derivation to the next."""
    derivation = Derivation(facts)
    for rule in rules:
        if found := _attempt(rule, op, derivation):
            yield found
        if found or derivation.facts is not facts or not derivation.is_blank:
            derivation = Derivation(facts)


def _attempt(rule: Rule, op: Value, derivation: Derivation) -> Attempt | None:
    facts, result = derivation.facts, None
    try:
        built = rule.apply(op, derivation)
        if built is None:
            return None
        result = Attempt(rule, op, derivation)
        result.after = _checked(result, built)
    except OutOfTimeError:
        raise
    except (DeclinedError, InvalidError, LimitError, NotModelledError) as error:
        result = result or Attempt(rule, op, derivation)
        _refuse(result, error, facts)
    derivation.facts = facts
    if derivation.doubts and result.refusal != "conditional":
        result.reason = f"even if {show_condition(derivation.condition)}, {result.reason}"
        derivation.condition, derivation.counterexample = True, {}
    return result


def _refuse(result: Attempt, error: Exception, facts: Facts) -> None:
    if isinstance(error, InvalidError):
        result.refuse("unwritable", f"LLVM 22 would reject the result: {error}")
    elif not isinstance(error, DeclinedError):
        result.refuse("unproved", f"could not be proved: {error}")
    elif error.kind == "impossible" and (exception := _outside_the_checks(result, facts)):
        result.refuse("unproved", f"{error}; but {exception}, so there may be another way")
    else:
        result.refuse(error.kind, str(error))


def _outside_the_checks(result: Attempt, facts: Facts) -> str | None:
    """The rules' checks are exact for windows that take something, and take it once. For others they only suffice."""
    windowed = [op for op in result.ops if isinstance(op, Windowed)]
    compares_windows = len(windowed) > 1 or len(result.ops) > 2
    for op in windowed:
        if any(facts.equal(size, 0) for size in op.sizes):
            return f"the window of {op.name} is empty"
        repeats = any(part.size != 1 and facts.equal(part.stride, 0) for part in op.window)
        if repeats and compares_windows:
            return f"{op.name} has a stride of 0"
    return None


def _checked(result: Attempt, built: Value) -> Value:
    op, derivation = result.op, result.derivation
    if not isinstance(built, Poison):
        undefined = next((value for value in result.ops if value.defined is False), None)
        if undefined or derivation.facts.contradictory:
            derivation.refuse(
                f"{(undefined or op).name} is never defined, so any rewrite of it would mean nothing", "undefined"
            )
    values = [*result.ops, *(value.operands[0] for value in result.ops if value.operands), built]
    if len({value.type.attribute for value in values if value.type.kind == "tensor"}) > 1:
        derivation.refuse(
            "the tensors have different encodings, and what an encoding means is not modelled", "unwritable"
        )
    after = with_type(built, op.type)
    fresh = new_ops(after)
    for new in fresh:
        verify(new)
    if reason := obstacle(index for new in fresh for index in new.indices):
        derivation.refuse(f"the result cannot be written: {reason}", "unwritable")
    if derivation.doubts:
        raise DeclinedError("conditional", "; ".join(derivation.doubts))
    proof = result.proof = prove(op, after, derivation.facts)
    if proof.status == "refuted" and proof.failed and proof.failed.subject == "offset":
        derivation.refuse(f"the elements would be the same, but {_why_not(proof)}", "unwritable")
    if proof.status != "proved":
        derivation.refuse(f"could not be proved: {_why_not(proof)}", "unproved")
    return after


def _why_not(proof: Proof) -> str:
    assert proof.failed
    subject = {
        "shape": "the shapes are equal",
        "defined": "the new ops are defined",
        "element": f"element {show_list(proof.failed.at)} is the same",
        "offset": "an empty slice still starts inside its source, and a cast is exact even in unit dims",
    }[proof.failed.subject]
    if proof.status == "unknown":
        return f"z3 did not decide within its limit whether {subject}"
    values = ", ".join(f"{symbol.name} = {number}" for symbol, number in proof.model.items())
    return f"it is not true that {subject} at {values}" if values else f"it is not true that {subject}"
