"""Puts the answers about a document into the plain data of a trace."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rewrite_core.algebra.notation import show, show_condition, show_shape
from rewrite_core.answers.layouts import Origin, Origins, addressing_in_source, contiguous_dims, simplified_condition
from rewrite_core.answers.runs import Buffers, Runs, group_runs, runs_of
from rewrite_core.dialects.accesses import access_of
from rewrite_core.ir.control import Opaque, Statement
from rewrite_core.ir.primitives import Access, Collapse, Load, Value, gather, position
from rewrite_core.limits import check_time
from rewrite_core.proof.facts import facts_at
from rewrite_core.rewrite.trace import AccessRuns, AnswerList, ListedOp, NeededCopy, ValueLayout, as_number, as_numbers
from rewrite_core.syntax.document import Document


def _geometry(value: Value, origin: Origin) -> dict[str, Any]:
    """The fields of a `ValueLayout` that hold no value's name, and so repeat."""
    addressing = addressing_in_source(value, origin)
    condition = origin.condition is True or simplified_condition(value, origin.condition)
    dims, index = (", ".join(map(show, side)) for side in (position(len(value.shape)), origin.at))
    return {
        "shape": as_numbers(value.shape),
        "index_map": f"({dims}) -> ({index})",
        "condition": None if condition is True else show_condition(condition),
        "strides": as_numbers(addressing.strides) if addressing else None,
        "offset": as_number(addressing.offset) if addressing else None,
        "contiguous_dims": contiguous_dims(value, origin, addressing),
    }


@dataclass
class Answers:
    """`views` has the strided memref behind each of `data.accesses`, and `copied` that behind each of `data.copies`."""

    document: Document
    data: AnswerList = field(default_factory=AnswerList)
    views: list[Value] = field(default_factory=list)
    copied: list[Value] = field(default_factory=list)
    origins: Origins = field(default_factory=Origins)
    _geometries: dict[Hashable, dict[str, Any]] = field(default_factory=dict)
    _buffers: Buffers = field(default_factory=Buffers)

    def layout_of(self, value: Value) -> ValueLayout:
        """For any ranked value of the document. One that no op moves is its own source."""
        origin = self.origins.of(value)
        key = (
            value.shape,
            value.addressing,
            origin.at,
            origin.condition,
            origin.source.shape,
            origin.source.addressing,
        )
        if key not in self._geometries:
            self._geometries[key] = _geometry(value, origin)
        geometry = self._geometries[key]
        definer = self.document.definers.get(value.site) if value.site else None
        return ValueLayout(
            value=value.name,
            line=self.document.source.line(value.site.position if value.site else 0),
            function=_function(definer) if definer else None,
            source=origin.source.name,
            otherwise=origin.otherwise.name if origin.otherwise and geometry["condition"] else None,
            **geometry,
        )

    def _line(self, statement: Statement) -> int:
        return self.document.source.line(statement.start)

    def _accessed(self, statement: Statement) -> Iterator[tuple[bool, Value, Value, bool]]:
        """Whether it reads, the operand, the view that it touches, and whether some lanes may be left out."""
        op = statement.instance
        if op and (transfer := access_of(op)):
            lanes = [(dim, size) for dim, size in zip(transfer.dims, transfer.sizes, strict=True) if dim is not None]
            steps = {dim: step for (dim, _), step in zip(lanes, position(len(lanes)), strict=True)}
            index = [first + steps.get(dim, 0) for dim, first in enumerate(transfer.start)]
            view = gather(self._buffers.view(transfer.base), tuple(size for _, size in lanes), index)
            yield not transfer.stored, transfer.base, view, bool(transfer.mask or transfer.clipped)
        elif op and (not op.name.startswith("linalg.") or op.name == "linalg.copy"):
            for action in statement.actions:
                if isinstance(action, Access):
                    operand = action.view
                    while not operand.site and operand.operands:
                        operand = operand.operands[0]
                    yield isinstance(action, Load), operand, action.view, bool(action.mask)

    def _add_accesses(self, statement: Statement) -> None:
        for reads, operand, view, is_partial in self._accessed(statement):
            if not view.addressing:
                continue
            runs = runs_of(view.shape, view.addressing.strides, facts_at(view))
            summary = f"{statement.name} {'reads' if reads else 'writes'} {operand.name} as {runs.describe()}"
            if is_partial:
                summary += ", less the lanes that it leaves out"
            self.views.append(view)
            self.data.accesses.append(
                AccessRuns(
                    op=statement.name,
                    line=self._line(statement),
                    function=_function(statement),
                    value=operand.name,
                    kind="read" if reads else "write",
                    shape=as_numbers(view.shape),
                    strides=as_numbers(view.addressing.strides),
                    one_run=runs.condition if isinstance(runs.condition, bool) else None,
                    condition=_condition(runs),
                    runs=as_number(runs.number),
                    run_length=as_number(runs.length),
                    apart=None if runs.blame is None else as_number(runs.stride),
                    blame=runs.blame,
                    summary=summary,
                )
            )

    def _add_copy(self, statement: Statement, collapse: Collapse) -> None:
        source = self._buffers.view(collapse.source)
        if not source.addressing or not (found := group_runs(collapse, source, facts_at(collapse))):
            return
        number, runs = found
        cause = f"dim {runs.blame} has stride {show(runs.stride)}, needs {show(runs.length)}"
        sizes = show_shape(source.shape[dim] for dim in collapse.groups[number])
        merge = f"group {number} merges {sizes} of a view, where {cause}"
        summary = f"{collapse.name} needs a copy once bufferized: {merge}"
        if condition := _condition(runs):
            summary += f"; a view would do if {condition}, which the types cannot say"
        self.copied.append(source)
        self.data.copies.append(
            NeededCopy(
                collapse.name, self._line(statement), _function(statement), number, runs.blame or 0, condition, summary
            )
        )

    def _add_ends(self, moved: list[Statement]) -> None:
        """The opaque ops that give a chain its source or take its result."""
        results = {site for statement in moved for site in statement.op.results}
        sources = {use.site for statement in moved for use in statement.op.operands if use.type and use.type.rank}
        for statement in self.document.statements:
            op = statement.op
            is_opaque = isinstance(next(iter(statement.actions), None), Opaque)
            if is_opaque and (not sources.isdisjoint(op.results) or any(use.site in results for use in op.operands)):
                self.data.chain_ends.append(ListedOp(op.name, op.result_name, self._line(statement)))

    def fill(self) -> None:
        moved = []
        for statement in self.document.statements:
            check_time()
            if not statement.instance:
                continue
            self._add_accesses(statement)
            value = statement.value
            if value and value.type.kind != "scalar" and value.type.ranked and self.origins.moves(value):
                moved.append(statement)
                self.data.layouts.append(self.layout_of(value))
            if isinstance(value, Collapse) and value.type.kind == "tensor":
                self._add_copy(statement, value)
        if moved and not any(problem.severity == "error" for problem in self.document.problems):
            self._add_ends(moved)


def _function(statement: Statement) -> str | None:
    return statement.scope.function.name if statement.scope.function else None


def _condition(runs: Runs) -> str | None:
    return None if isinstance(runs.condition, bool) else show_condition(runs.condition)
