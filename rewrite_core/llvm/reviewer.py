"""Asks what LLVM does with the ops of one program, once for all those that have one neighbourhood."""

import re
from collections.abc import Hashable
from dataclasses import replace

from rewrite_core.ir.control import Statement
from rewrite_core.ir.forms import Forms
from rewrite_core.ir.primitives import Value
from rewrite_core.llvm.pattern import Review, Uses
from rewrite_core.llvm.v22 import LLVM_22
from rewrite_core.llvm.verdicts import verdict
from rewrite_core.rewrite.attempt import Attempt
from rewrite_core.rewrite.trace import LlvmVerdict
from rewrite_core.syntax.cursor import REFERENCE

_NAME = re.compile(REFERENCE)


class Reviewer:
    """With `split`, the input has several chunks."""

    def __init__(self, uses: Uses, split: bool) -> None:
        self._uses, self.split = uses, split
        self._forms = Forms()
        self._harmless: set[Hashable] = set()
        self._verdicts: dict[Hashable, tuple[LlvmVerdict, list[str]]] = {}

    def _surroundings(self, op: Value) -> tuple[Hashable, list[Value]] | None:
        """All that a pattern looks at, as a key, and the values in it."""
        around = self._forms.neighbourhood(op)
        return around and ((around.key, *map(self._uses, around.values)), around.values)

    def faulty_patterns(self, statement: Statement) -> list[Review]:
        """The patterns that go wrong on an op of the input, each once."""
        reviews = [*self._firing(statement.value), *LLVM_22.other_faults(statement, self._uses)]
        return list({found.pattern.name: found for found in reviews if found.harm}.values())

    def _firing(self, op: Value | None) -> list[Review]:
        if op is None or not LLVM_22.has_patterns_for(op):
            return []
        around = self._surroundings(op)
        if around and around[0] in self._harmless:
            return []
        firing = LLVM_22.firing(op, self._uses)
        if around and not any(found.harm for found in firing):
            self._harmless.add(around[0])
        return firing

    def verdict(self, attempt: Attempt, written: Value | None) -> LlvmVerdict:
        """`written` is the op that the input has in this place, which earlier steps may have changed."""
        now, before = self._surroundings(attempt.op), written and self._surroundings(written)
        if not now or not before:
            return verdict(attempt, self._uses, written, split=self.split)
        values = [*now[1], *before[1], *attempt.ops]
        names, sites = [value.name for value in values], [value.site for value in values]
        key = attempt.rule, now[0], before[0], written is attempt.op, *map(sites.index, sites)
        if key in self._verdicts:
            known, old_names = self._verdicts[key]
            return _renamed(known, dict(zip(old_names, names, strict=True)))
        found = verdict(attempt, self._uses, written, split=self.split)
        names_are_clear = len(set(names)) == len(set(sites)) and set(_NAME.findall(" ".join(_texts(found)))) <= {*names}
        if names_are_clear:
            self._verdicts[key] = found, names
        return found


def _texts(found: LlvmVerdict) -> list[str]:
    return [found.summary, found.defect or "", *found.notes, *(check.text for check in found.conditions)]


def _renamed(found: LlvmVerdict, names: dict[str, str]) -> LlvmVerdict:
    def renamed(text: str) -> str:
        return _NAME.sub(lambda name: names[name[0]], text) if "%" in text else text

    return replace(
        found,
        summary=renamed(found.summary),
        defect=found.defect and renamed(found.defect),
        notes=list(map(renamed, found.notes)),
        conditions=[
            replace(check, text=renamed(check.text)) if "%" in check.text else check for check in found.conditions
        ],
    )
