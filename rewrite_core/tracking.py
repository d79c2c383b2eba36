"""The tracking listener's search: which op takes the place of a replaced one, looking through ops that only recast."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from rewrite_core.algebra.conditions import equal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.index import inline
from rewrite_core.algebra.notation import show, show_shape
from rewrite_core.algebra.site import Site
from rewrite_core.diagnostics import diagnose
from rewrite_core.dialects import read
from rewrite_core.ir.control import Statement
from rewrite_core.ir.primitives import Insert, Windowed, stays_in_order
from rewrite_core.ir.scope import Binding
from rewrite_core.limits import LimitError, Limits, check_time
from rewrite_core.llvm.v22.indices import bounds_show_equal
from rewrite_core.proof.facts import facts_at
from rewrite_core.rewrite.trace import ListedOp
from rewrite_core.syntax.diagnostic import Diagnostic
from rewrite_core.syntax.document import Document

# The ops of LLVM 22 that implement CastOpInterface, and those that are ConstantLike.
_CASTS = {
    *("arith.bitcast", "arith.extf", "arith.extsi", "arith.extui", "arith.fptosi", "arith.fptoui", "arith.index_cast"),
    *("arith.index_castui", "arith.scaling_extf", "arith.scaling_truncf", "arith.sitofp", "arith.truncf"),
    *("arith.trunci", "arith.uitofp", "builtin.unrealized_conversion_cast", "unrealized_conversion_cast", "emitc.cast"),
    *("index.casts", "index.castu", "memref.cast", "memref.memory_space_cast", "shape.size_to_index"),
    *("shape.to_extent_tensor", "tensor.bitcast", "tensor.cast", "transform.cast"),
}
_CONSTANTS = {
    *("arith.constant", "complex.constant", "emitc.constant", "func.constant", "index.bool.constant", "index.constant"),
    *("llvm.blockaddress", "llvm.dso_local_equivalent", "llvm.mlir.addressof", "llvm.mlir.constant"),
    *("llvm.mlir.poison", "llvm.mlir.undef", "llvm.mlir.zero", "ptr.constant", "shape.const_shape", "shape.const_size"),
    *("shape.const_witness", "smt.bv.constant", "smt.constant", "smt.int.constant", "spirv.ARM.GraphConstant"),
    *("spirv.Constant", "tosa.const", "tosa.const_shape", "ub.poison"),
}
_RESHAPES = {"tensor.expand_shape", "tensor.collapse_shape", "tensor.reshape"}


@dataclass
class Hop:
    values: list[str]
    op: ListedOp | None
    action: Literal["skip", "accept", "stop"]
    reason: str


@dataclass
class LlvmSearch:
    found: bool
    op: ListedOp | None
    summary: str


@dataclass
class Search:
    found: bool
    op: ListedOp | None
    summary: str
    hops: list[Hop] = field(default_factory=list)
    llvm: LlvmSearch | None = None
    warnings: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


class _UnknownValueError(Exception):
    """The names do not pick out the values that the search needs."""


def track(
    text: str, replaced: str | Sequence[str], replacements: str | Sequence[str], limits: Limits | None = None
) -> Search:
    """`replaced` names a result of the replaced op. Add `@line` to a name that the text defines more than once."""
    limits = limits or Limits()
    with limits.running():
        document = read(text, limits)
        diagnostics = diagnose(document)
        if error := next((found for found in diagnostics if found.severity == "error"), None):
            summary = f"The search cannot run, since line {error.line} has an error: {error.message}."
            return Search(False, None, summary, diagnostics=diagnostics)
        try:
            search = _Tracker(document).search(_names(replaced), _names(replacements))
        except (_UnknownValueError, LimitError) as obstacle:
            diagnostics.append(Diagnostic("error", 0, 0, str(obstacle)))
            search = Search(False, None, f"The search cannot run: {obstacle}.")
    search.diagnostics = diagnostics
    return search


def _names(names: str | Sequence[str]) -> Sequence[str]:
    return names.replace(",", " ").split() if isinstance(names, str) else names


class _Tracker:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.definers = document.definers

    def search(self, replaced: Sequence[str], replacements: Sequence[str]) -> Search:
        if not replaced or not replacements:
            raise _UnknownValueError("name the replaced value and at least one replacement")
        old = self.definers.get(self._site(replaced[0], None))
        if not old or any(self.definers.get(self._site(name, old)) is not old for name in replaced):
            raise _UnknownValueError(f"{', '.join(replaced)} must be the result of one op")
        values = [self._site(name, old) for name in replacements]
        ours, theirs = self._hops(old, values, like_llvm=False), self._hops(old, values, like_llvm=True)
        found, llvm_found = (hops[-1].op if hops[-1].action == "accept" else None for hops in (ours, theirs))
        warnings = []
        if len(theirs) > len(ours):
            stop = ours[-1]
            warnings.append(
                f"LLVM 22 calls {stop.values[0]} cast-like because it looks only at sizes, but {stop.reason}"
            )
        llvm = LlvmSearch(bool(llvm_found), llvm_found, _conclusion("LLVM 22", llvm_found, theirs))
        return Search(bool(found), found, _conclusion("The search", found, ours), ours, llvm, warnings)

    def _site(self, spelled: str, near: Statement | None) -> Site:
        check_time()
        reference, _, place = spelled.strip().partition("@")
        name, _, number = ("%" + reference.lstrip("%")).partition("#")
        source = self.document.source

        def is_meant(binding: Binding) -> bool:
            return binding.name == name and (
                not place or "{}:{}:".format(*source.locate(binding.position)).startswith(f"{place}:")
            )

        found = [binding for binding in self.document.bindings if is_meant(binding)]
        if len(found) > 1 and near and not place and (visible := near.scope.lookup(name)):
            found = [visible]
        if len(found) > 1:
            choices = ", ".join(f"{name}@{source.line(binding.position)}" for binding in found[:5])
            raise _UnknownValueError(f"{name} is defined {len(found)} times; write one of {choices}")
        if not found or not re.fullmatch("[0-9]{0,9}", number) or int(number or 0) >= found[0].count:
            raise _UnknownValueError(f"the input has no value {spelled[:80]}")
        return found[0].site(int(number or 0))

    def _hops(self, old: Statement, values: list[Site], like_llvm: bool) -> list[Hop]:
        hops: list[Hop] = []
        seen = set(values)
        while True:
            check_time()
            names, definers = [site.name for site in values], {self.definers.get(site) for site in values}
            op = definers.pop()
            if definers or not op:
                reason = (
                    "they are not all results of one op" if len(names) > 1 else "no op defines it: it is an argument"
                )
                return [*hops, Hop(names, None, "stop", reason)]
            action, reason = self._judge(op, old, like_llvm)
            values = [use.site for use in (op.op.operands if op.name in _CASTS else op.op.operands[:1])]
            if action == "skip" and any(site in seen for site in values):
                action, reason = "stop", "its operands lead back to it"
            seen.update(values)
            if action == "skip" and not values:
                action, reason = "stop", "it has no operand"
            hops.append(
                Hop(names, ListedOp(op.name, op.op.result_name, self.document.source.line(op.start)), action, reason)
            )
            if action != "skip":
                return hops

    def _judge(self, op: Statement, old: Statement, like_llvm: bool) -> tuple[Literal["skip", "accept", "stop"], str]:
        if op.name in _CASTS:
            return "skip", f"{op.name} is a cast"
        if op.name == old.name:
            return "accept", f"it is a {op.name}, like the replaced op"
        if op.name in _CONSTANTS:
            return "accept", "a constant may replace any op"
        if op.name in _RESHAPES:
            return "skip", f"{op.name} keeps every element, in order"
        if isinstance(op.value, Windowed) and op.name.startswith("tensor."):
            if obstacle := _not_cast_like(op.value, like_llvm):
                return "stop", obstacle
            return "skip", f"it is cast-like: its window is all of {show_shape(op.value.sizes)}"
        return "stop", f"{op.name} is not a {old.name}, and cannot be looked through"


def _not_cast_like(op: Windowed, like_llvm: bool) -> str | None:
    whole = op if isinstance(op, Insert) else op.source
    facts = facts_at(op)
    for dim, (part, extent) in enumerate(zip(op.window, whole.shape, strict=True)):
        if like_llvm:
            covers = bounds_show_equal(part.size, extent) if dim in op.kept else whole.type.dims[dim] == 1
        else:
            covers = decide(equal(part.size, extent), facts).status == "proved"
        if not covers:
            return f"it is not cast-like: dim {dim} covers {show(part.size)} of {show(extent)}"
        if not like_llvm and decide(stays_in_order(part), facts).status != "proved":
            effect = {"-1": "reverses its elements", "0": "repeats one element"}.get(show(inline(part.stride)))
            return f"dim {dim} has stride {show(part.stride)}, which {effect or 'may reorder its elements'}"
    return None


def _conclusion(subject: str, found: ListedOp | None, hops: list[Hop]) -> str:
    if found:
        return f"{subject} finds the replacement op: {found.result}, the {found.name} on line {found.line}."
    return f"{subject} finds no replacement op. It stops at {', '.join(hops[-1].values)}: {hops[-1].reason}."
