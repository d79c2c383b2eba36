"""Tries the rules once for all the ops that have one neighbourhood, as in a model's repeated layers.

The rules and the prover run on a copy of the neighbourhood that is cut off from the program, with unknown values above
it. What is proved there holds for any values, so each op takes the step over on its own.
"""

import os
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.site import Site
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.forms import Forms, Neighbourhood, is_fixed
from rewrite_core.ir.graph import cone, new_ops
from rewrite_core.ir.primitives import Unknown, Value
from rewrite_core.proof.facts import facts_at
from rewrite_core.rewrite.attempt import Attempt, attempt, attempts
from rewrite_core.rewrite.bodies import used_inside
from rewrite_core.rewrite.rules.rule import Derivation, Rule

_MARK = f"%{os.urandom(16).hex()}"  # starts the names in a copy, and so must be in no input
_NAME = re.compile(rf"{_MARK}([0-9]+)_")


class Precedents:
    def __init__(self) -> None:
        self._forms = Forms()
        self._precedents: dict[Hashable, _Precedent] = {}

    def attempts(self, rules: Sequence[Rule], op: Value, facts: Facts) -> Iterator[Attempt]:
        """What `attempts` gives."""
        around = self._forms.neighbourhood(op)
        if not around:
            return attempts(rules, op, facts)
        if around.key not in self._precedents:
            self._precedents[around.key] = _Precedent(around)
        return self._precedents[around.key].attempts(rules, around, facts)


def _with_edge_operands(around: Neighbourhood) -> list[Value]:
    return [*around.values, *[operand for value in around.edge for operand in dict.fromkeys(value.operands)]]


def _cut_off(around: Neighbourhood) -> list[Value]:
    """A copy of each of `_with_edge_operands`. A fixed value is its own copy."""

    def site(value: Value, number: int) -> Site:
        return Site(f"{_MARK}{number}_", value.site.position if value.site else 0)

    numbers = {value: number for number, value in enumerate(around.values)}
    copies = {value: value for value in around.values if is_fixed(value)}
    unknowns: list[Value] = []
    for value in around.edge:
        operands: dict[Value, Value] = {}
        for operand in dict.fromkeys(value.operands):
            unknown = Unknown.of(operand.type, site(operand, len(numbers) + len(unknowns)))
            operands[operand] = operand if operand.stand_in is operand else unknown
            unknowns.append(operands[operand])
        copies[value] = value.repeated(operands, site(value, numbers[value]))
    for value in cone(around.values[:1], lambda other: other not in copies):
        copies[value] = value.repeated(copies, site(value, numbers[value]))
    return [*map(copies.__getitem__, around.values), *unknowns]


class _Precedent:
    def __init__(self, around: Neighbourhood) -> None:
        self._values = _cut_off(around)
        self._facts = facts_at(self._values[0])
        self._found: dict[Rule, _General | None] = {}

    def attempts(self, rules: Sequence[Rule], around: Neighbourhood, facts: Facts) -> Iterator[Attempt]:
        for rule in rules:
            if rule not in self._found:
                found = attempt(rule, self._values[0], self._facts)
                self._found[rule] = _General(found, self._values) if found else None
            if not (general := self._found[rule]):
                continue
            if general.carries_over:
                yield general.on(_with_edge_operands(around), facts)
            else:
                yield from attempts([rule], around.values[0], facts)


def _can_be_taken_over(new: Value) -> bool:
    """Its regions stay as they are, so they may use nothing of the copy."""
    inside = used_inside(new.op) if isinstance(new, Composite) else []
    return new.model is not None and not any(site.name.startswith(_MARK) for site in inside)


class _General:
    """An attempt on the copy."""

    def __init__(self, found: Attempt, values: list[Value]) -> None:
        self._found, self._values = found, values
        self._new = new_ops(found.after) if found.after else []
        derivation = found.derivation
        used = [*derivation.involved, *derivation.recomputed, *(o for new in self._new for o in new.operands)]
        is_inside = {*used, found.after or found.op} <= {*values, *self._new}
        is_settled = found.refusal is None or (found.refusal == "impossible" and not found.proof)
        self.carries_over = is_settled and is_inside and all(map(_can_be_taken_over, self._new))

    def on(self, values: list[Value], facts: Facts) -> Attempt:
        found, general = self._found, self._found.derivation
        ours = dict(zip(self._values, values, strict=True))
        for new in self._new:
            ours[new] = new.repeated(ours, None)

        def renamed(text: str) -> str:
            return _NAME.sub(lambda name: values[int(name[1])].name, text) if _MARK in text else text

        derivation = Derivation(
            facts,
            involved=[ours[value] for value in general.involved],
            checks=[replace(c, text=renamed(c.text)) if _MARK in c.text else c for c in general.checks],
            groups=general.groups,
            lines=list(map(renamed, general.lines)),
            recomputed=[ours[value] for value in general.recomputed],
        )
        after = found.after and ours[found.after]
        return Attempt(found.rule, values[0], derivation, after, found.proof, found.refusal, renamed(found.reason))
