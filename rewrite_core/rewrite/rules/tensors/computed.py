"""Slices of ops that compute each element by itself: linalg ops without a reduction, arithmetic, and fills."""

from dataclasses import replace

from rewrite_core.algebra.geometry import Range, Window, dot
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show, show_window
from rewrite_core.dialects.constructors import make_empty
from rewrite_core.dialects.lifting import ELEMENTWISE_DIALECTS
from rewrite_core.dialects.linalg import structure_of
from rewrite_core.dialects.linalg.structure import Structure
from rewrite_core.ir.attributes import AffineMap
from rewrite_core.ir.composite import Composite, compose
from rewrite_core.ir.inference import make_slice
from rewrite_core.ir.primitives import Constant, Empty, Slice, Value, placed
from rewrite_core.ir.primitives.maps import as_strides
from rewrite_core.rewrite.bodies import used_in, with_shifted_loops
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.rules.tensors import ops
from rewrite_core.rewrite.rules.tensors.above import slice_above


@rule(Slice)
def bubble_slice_above_fill(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a fill, a splat or a splat constant is a smaller one."""
    filled = op.source
    if op.type.kind != "tensor" or not (scalar := ops.repeated_scalar(filled)):
        return None
    derivation.matched(filled)
    derivation.passed(f"all elements of {filled.name} are the same")
    if isinstance(filled, Constant) and None not in op.type.dims:
        return replace(filled, type=op.type, site=None)
    if isinstance(filled, Composite):
        derivation.recomputed = [filled]
    return ops.filled_with(scalar, op, op.shape)


@rule(Slice)
def bubble_slice_above_elementwise(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of an arith or math op is the op on the same slice of each operand."""
    computed = op.source
    if not isinstance(computed, Composite) or not _is_elementwise(computed) or op.type.kind == "scalar":
        return None
    derivation.matched(computed)
    _require_one_result(computed, derivation)
    derivation.passed(f"each element of {computed.name} depends only on the elements in its own place")
    derivation.recomputed = [computed]
    shaped = [operand for operand in dict.fromkeys(computed.operands) if operand.type.kind != "scalar"]
    parts = {operand: make_slice(operand, op.window, op.kept) for operand in shaped}
    smaller = computed.op.mapped(lambda operand: parts.get(operand, operand), lambda index: index)
    return compose(smaller.definition, [op.type], **smaller.fields)


def _is_elementwise(computed: Composite) -> bool:
    name = computed.op.name
    return bool(computed.operands) and (name.startswith(ELEMENTWISE_DIALECTS) or name == "vector.fma")


def _require_one_result(computed: Composite, derivation: Derivation) -> None:
    if (count := len(computed.op.result_types)) > 1:
        derivation.refuse(f"{computed.op.name} has {count} results, and a step makes only ops with one", "unwritable")


@rule(Slice)
def bubble_slice_above_linalg(op: Slice, derivation: Derivation) -> Value | None:
    """A slice of a linalg op without a reduction, such as a transpose, is the op on the slices that its maps give."""
    computed = op.source
    if not isinstance(computed, Composite) or computed.type.kind != "tensor" or ops.repeated_scalar(computed):
        return None
    structure = structure_of(computed.op)
    if not structure or "reduction" in structure.iterators:
        return None
    return slice_above(op, computed, _part_of_structured, derivation)


def _part_of_structured(computed: Composite, window: Window, derivation: Derivation) -> Value:
    _require_one_result(computed, derivation)
    structure = structure_of(computed.op)
    assert structure
    taken = dict(zip(structure.maps[-1].selected_dims, window, strict=True))
    loops = tuple(taken.get(loop, Range(0, 1)) for loop in range(len(structure.iterators)))
    derivation.passed(
        f"no loop of {computed.name} is a reduction, and the slice needs the iterations {show_window(loops)}"
    )
    pairs = list(zip(structure.operands, structure.maps, strict=True))
    read = pairs if _needs_its_output(computed, structure) else pairs[:-1]
    parts = {pair: _part_read(*pair, loops, derivation) for pair in dict.fromkeys(read)}
    unread = [make_empty(computed, tuple(part.size for part in window)) for _ in pairs[len(read) :]]
    operands = iter([*(parts[pair] for pair in read), *unread])
    smaller = computed.op.mapped(lambda _: next(operands), lambda index: index)
    bodies = [with_shifted_loops(computed.op.body(), loops)] if computed.op.regions else []
    return compose(smaller.definition, None, bodies, **smaller.fields)


def _part_read(operand: Value, map_: AffineMap, loops: Window, derivation: Derivation) -> Value:
    if operand.type.kind != "tensor":
        return operand
    ranges = zip(map_.results, map_.selected_dims, strict=True)
    window = tuple(_reach(formula, loops, derivation) if loop is None else loops[loop] for formula, loop in ranges)
    derivation.show(f"{operand.name}, read through {map_}: {show_window(window)}")
    return ops.part_of(operand, window, derivation.facts)


def _reach(formula: Index, loops: Window, derivation: Derivation) -> Range:
    """The part of a dim that an index such as `d0*2 + d1` reads, placed so that the same index reads it again."""
    linear = as_strides(formula, len(loops))
    moving = (
        [(factor, part) for factor, part in zip(linear.strides, loops, strict=True) if factor != 0] if linear else []
    )
    if not linear or not all(isinstance(factor, int) and factor > 0 and part.stride == 1 for factor, part in moving):
        reason = f"the index {show(formula)} reads a slice only if it is a sum of loops that run forwards in steps of 1"
        derivation.refuse(reason, "unproved")
    last = placed(formula, [part.size - 1 for part in loops])
    offset = dot(linear.strides, (part.offset for part in loops))
    return Range(derivation.facts.simplify(offset), derivation.facts.simplify(last + 1))


def _needs_its_output(computed: Composite, structure: Structure) -> bool:
    """Whether a body reads the output, or a copy is there to put the elements in it."""
    if isinstance(structure.outputs[0], Empty):
        return False
    if not computed.op.regions:
        return computed.op.name == "linalg.copy"
    body = computed.op.body()
    return len(body.arguments) == len(structure.operands) and body.arguments[-1] in used_in(body)
