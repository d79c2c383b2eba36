"""What the rest of a program can tell of a value besides its elements, and so a step must keep."""

import functools

from rewrite_core.algebra.conditions import all_of, equal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.site import Site
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Number, Value
from rewrite_core.ir.scope import Scope
from rewrite_core.proof.facts import facts_at
from rewrite_core.syntax.document import Document

_INDEX_ARITHMETIC = ("affine.apply", "affine.min", "affine.max", "affine.linearize_index", "affine.delinearize_index")
_SHOW_STRIDES = ("memref.extract_strided_metadata", "builtin.unrealized_conversion_cast")


class Guards:
    def __init__(self, document: Document) -> None:
        self._document = document

    def obstacle(self, statement: Statement, before: Value, after: Value) -> str | None:
        is_constant = isinstance(after, Number) and isinstance(after.index, int)
        is_nested = statement.scope is not statement.scope.outermost
        if is_nested and not is_constant and before.site in self._affine_operands:
            return f"an affine op depends on {before.name}, and MLIR might not take the new value as a dim or symbol"
        if before.addressing and (reader := self._stride_readers.get(self._chunk(statement))):
            return self._changed_strides(before, after, reader)
        return None

    def _changed_strides(self, before: Value, after: Value, reader: Statement) -> str | None:
        """Equal addresses leave open the stride of a unit dim, and all of an empty view's layout."""
        if before.addressing and after.addressing:
            (strides, offset), (new_strides, new_offset) = before.addressing, after.addressing
            same = all_of((*map(equal, strides, new_strides), equal(offset, new_offset)))
            if decide(same, facts_at(before)).status == "proved":
                return None
        line = self._document.source.line(reader.start)
        return f"no address would change, but a stride might, which the {reader.name} on line {line} can read"

    def _chunk(self, statement: Statement) -> int:
        return self._document.source.chunk_at(statement.start)

    @functools.cached_property
    def _stride_readers(self) -> dict[int, Statement]:
        """One for each chunk that has any. A view can reach it through calls, loops and branches."""
        return {self._chunk(s): s for s in self._document.statements if s.name in _SHOW_STRIDES}

    @functools.cached_property
    def _affine_operands(self) -> set[Site]:
        """The values that MLIR looks at to tell whether an index is an affine dim or symbol.

        Only an affine loop, branch or access makes it ask.
        """
        affine = [statement for statement in self._document.statements if statement.name.startswith("affine.")]
        asking: set[Scope] = {s.scope.outermost for s in affine if s.name not in _INDEX_ARITHMETIC}
        work = [site for s in affine if s.scope.outermost in asking for site in _index_operands(s)]
        found: set[Site] = set()
        while work:
            if (site := work.pop()) not in found:
                found.add(site)
                definer = self._document.definers.get(site)
                if definer and definer.op.effects in ("pure", "traps"):
                    work += (use.site for use in definer.op.operands)
        return found


def _index_operands(statement: Statement) -> list[Site]:
    return [use.site for use in statement.op.operands if not use.type or use.type.element == "index"]
