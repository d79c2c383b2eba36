"""A function of a document, with what it calls and the globals that it uses."""

from __future__ import annotations

import functools
from typing import NamedTuple

from rewrite_core.algebra.geometry import Shape
from rewrite_core.algebra.index import Symbol
from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import External, Function, Global, Loop, Statement
from rewrite_core.ir.primitives import Value
from rewrite_core.run.blocks import as_one_body
from rewrite_core.run.control import Prepared
from rewrite_core.run.errors import NotRunnableError
from rewrite_core.run.numbers import Data
from rewrite_core.run.planner import Planner
from rewrite_core.run.steps import walk
from rewrite_core.syntax.document import Document


class RunPlan(NamedTuple):
    """`externals` leaves out those that nothing uses."""

    body: Prepared
    externals: list[External]
    loops: list[Loop]
    stands_for: dict[Symbol, Shape]


class RunnableProgram:
    def __init__(self, document: Document, statement: Statement, function: Function) -> None:
        self.document, self.statement, self.function = document, statement, function
        self.constants: dict[Value, Data] = {}
        self._plans: dict[tuple[str, bool], RunPlan] = {}

    @property
    def arguments(self) -> list[Value]:
        return [receiver.value for receiver in self.plan().body.arguments]

    @functools.cached_property
    def key(self) -> tuple[str, int]:
        """Equal for the same function of the same text, however many blank lines come first."""
        text = self.document.source.text
        return text.lstrip(), len(text) - self.statement.op.start

    def line(self, statement: Statement | None) -> int | None:
        return self.document.source.line(statement.op.start) if statement else None

    @functools.cached_property
    def symbols(self) -> dict[str, tuple[Statement, Function | Global]]:
        """The functions and globals of its own module, by their names without the @."""
        siblings = (other for other in self.document.statements if other.op.scope is self.statement.op.scope)
        actions = ((sibling, action) for sibling in siblings for action in sibling.actions)
        return {
            action.name.removeprefix("@"): (sibling, action)
            for sibling, action in actions
            if isinstance(action, (Function, Global))
        }

    def global_named(self, name: str) -> Global | None:
        _, found = self.symbols.get(name.removeprefix("@"), (None, None)) if name.startswith("@") else (None, None)
        return found if isinstance(found, Global) else None

    def callee(self, name: str, strict: bool) -> Prepared:
        _, found = self.symbols.get(name, (None, None))
        if not isinstance(found, Function):
            raise NotRunnableError(f"@{name} is not in the text")
        return self._plan(self.symbols[name][0], found, strict).body

    def plan(self, strict: bool = False) -> RunPlan:
        return self._plan(self.statement, self.function, strict)

    def _plan(self, statement: Statement, function: Function, strict: bool) -> RunPlan:
        if (function.name, strict) not in self._plans:
            self._plans[function.name, strict] = self._new_plan(statement, function, strict)
        return self._plans[function.name, strict]

    def _new_plan(self, statement: Statement, function: Function, strict: bool) -> RunPlan:
        if not function.blocks:
            raise NotRunnableError(f"@{function.name} has no body")
        block = function.blocks[0]
        if len(function.blocks) > 1:
            block = as_one_body([each.label for each in statement.op.regions[0].blocks], function.blocks)
        arguments = [argument for argument in block.arguments if argument and argument.type.ranked]
        if len(arguments) != len(block.arguments):
            raise NotRunnableError(f"an argument of @{function.name} has no rank")
        planner = Planner(strict, self._why_unknown)
        body, _ = planner.prepare(block, arguments, block.results)
        steps = list(walk(body.steps, into_branches=True))
        for step in steps:
            if step.obstacle:
                raise NotRunnableError(step.obstacle, step.statement)
        externals = [planner.externals[step] for step in steps if step in planner.externals]
        return RunPlan(body, externals, planner.loops, planner.stands_for)

    def _why_unknown(self, site: Site | None) -> str:
        if site is None:
            return "the strides of a memref are not known"
        definer = self.document.definers.get(site)
        return (
            f"{site.name} comes from {definer.op.name}, which is not modelled"
            if definer
            else f"{site.name} is not defined"
        )
