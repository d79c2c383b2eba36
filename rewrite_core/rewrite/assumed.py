"""Which of the user's assumptions hold at an op, and which conditions may be offered as one."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

from rewrite_core.algebra.conditions import Condition, all_of, map_indices
from rewrite_core.algebra.index import substitute
from rewrite_core.algebra.iterations import Objection, objection_to
from rewrite_core.algebra.notation import show_condition
from rewrite_core.ir.control import Loop, Statement
from rewrite_core.syntax.assumptions import Assumption, Confiner
from rewrite_core.syntax.diagnostic import Diagnostic, option_error
from rewrite_core.syntax.document import Document


@dataclass
class Assumed:
    """An assumption that the program refutes at an op is not used there, and is reported in `diagnostics`."""

    document: Document
    assumptions: Sequence[Assumption]
    diagnostics: list[Diagnostic]
    _objections: dict[Condition, Objection | None] = field(default_factory=dict)

    def at(self, statement: Statement) -> dict[str, Condition]:
        """The conditions, by their assumptions' text."""
        accepted: dict[str, Condition] = {}
        for assumption in self.assumptions:
            condition = assumption.at(statement, self.document)
            if condition is None:
                continue
            objection, company = self._objection(condition), []
            if accepted and not objection:
                objection, company = self._objection(all_of([*accepted.values(), condition])), list(accepted)
            if objection and objection.iterations and self._is_guarded(statement):
                objection = Objection(objection.iterations, reached=False)
            if objection:
                self._report(assumption, objection, company)
            if not (objection and objection.reached):
                accepted[assumption.text] = condition
        return accepted

    def offer(self, statement: Statement, condition: Condition) -> str | None:
        """The assumption that grants `condition` in the statement's function, unless an iteration speaks against it."""
        on_input = map_indices(condition, lambda index: substitute(index, lambda symbol: symbol.original))
        if self._objection(all_of([*self.at(statement).values(), on_input])):
            return None
        place = self._confiner.around(statement)
        return f"{show_condition(condition)} {place}".rstrip()

    @functools.cached_property
    def _confiner(self) -> Confiner:
        return Confiner(self.document)

    def _is_guarded(self, statement: Statement) -> bool:
        """Whether an op such as scf.if stands between a loop and the statement, so that iterations may pass it by."""
        scope, in_other_op = statement.scope, False
        while owner := self.document.owners.get(scope):
            if not any(isinstance(action, Loop) for action in owner.actions):
                in_other_op = True
            elif in_other_op:
                return True
            scope = owner.scope
        return False

    def _objection(self, condition: Condition) -> Objection | None:
        if condition not in self._objections:
            self._objections[condition] = objection_to(condition)
        return self._objections[condition]

    def _report(self, assumption: Assumption, objection: Objection, company: list[str]) -> None:
        subject = f"assumption '{assumption.text[:80]}'"
        together = f"together with '{' and '.join(company)[:80]}', " if company else ""
        places = [", ".join(f"{loop.name} = {n}" for loop, n in found.items()) for found in objection.iterations]
        if not objection.reached:
            diagnostic = Diagnostic("warning", 0, 0, f"{subject} holds only if the program never reaches {places[0]}")
        elif not places:
            diagnostic = option_error(f"{subject} is refused: {together}it is never true in this program")
        elif len(places) == 1:
            diagnostic = option_error(f"{subject} is refused: {together}it is false in the iteration {places[0]}")
        else:
            cause = f"for any inputs it is false in one of the iterations {'; '.join(places)}"
            diagnostic = option_error(f"{subject} is refused: {together}{cause}")
        if diagnostic not in self.diagnostics:
            self.diagnostics.append(diagnostic)
