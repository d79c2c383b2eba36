"""What both libraries do alike: reshape, make contiguous, copy, transpose, squeeze and broadcast."""

from collections.abc import Iterable

from rewrite_core.algebra.conditions import any_of, at_least, equal, unequal
from rewrite_core.algebra.geometry import Shape, whole
from rewrite_core.algebra.index import Index, floordiv, product
from rewrite_core.ir.primitives import Value
from rewrite_core.views import memrefs
from rewrite_core.views.merging import (
    Fault,
    GroupRuns,
    describe_fault,
    describe_runs,
    excused,
    nearest_view,
    one_way_of,
    reshape_faults,
    row_major_faults,
    runs_at,
    same,
)
from rewrite_core.views.report import Alternative, StepKind
from rewrite_core.views.step import ArrayStep, RaisesError, spell, spell_arguments, spell_condition, spell_tuple

MOST_FAULTS_NAMED = 3


def resolved(step: ArrayStep, wanted: Shape, count: Index) -> Shape:
    """The shape that holds `count` elements, with its -1 worked out. NumPy takes any negative size for -1."""
    unknown = [dim for dim, size in enumerate(wanted) if isinstance(size, int) and size < 0]
    shown = spell_tuple(wanted)
    if len(unknown) > 1:
        raise RaisesError(f"only one size in {shown} can be left to infer")
    if unknown and step.library == "torch" and wanted[unknown[0]] != -1:
        raise RaisesError(f"the shape {shown} has a negative size")
    given = [size for dim, size in enumerate(wanted) if dim not in unknown]
    for size in given:
        step.raises_unless(at_least(size, 0), f"the shape {shown} has a negative size")
    known = product(given)
    if not unknown:
        step.raises_unless(
            same(step, count, known), f"{shown} holds {spell(known)} elements, but there are {spell(count)}"
        )
        return wanted
    step.raises_unless(at_least(known, 1), f"beside a size of 0, the -1 in {shown} could be anything")
    missing = step.facts.normal(floordiv(count, known))
    step.raises_unless(
        same(step, count, missing * known), f"{spell(count)} elements are not a multiple of {spell(known)}"
    )
    return tuple(missing if dim in unknown else size for dim, size in enumerate(wanted))


def _record(step: ArrayStep, kind: StepKind, faults: list[Fault], runs: GroupRuns | None) -> None:
    step.kind, step.condition = kind, excused(faults)
    step.blame = tuple(sorted({dim for fault in faults for dim in (fault.dim, fault.inner) if dim is not None}))
    step.reason = "; ".join(describe_fault(step, fault) for fault in faults[:MOST_FAULTS_NAMED])
    step.runs = runs
    if runs:
        step.reason += f". These dims make {describe_runs(runs)}"
    if step.condition is not False:
        case = "it copies" if kind == "copy" else spell_condition(one_way_of(faults))
        step.reason += f". Its strides, and the later steps, are for where {case}"


def _suggest_nearest_view(step: ArrayStep, method: str, target: Shape, faults: list[Fault]) -> None:
    nearest = nearest_view(step, target, faults)
    if not reshape_faults(step, nearest):
        description = "keeps apart the dims that cannot merge, so it is a view"
        step.suggestions.append(Alternative(f".{method}({spell_arguments(nearest)})", description, True))
    strides = step.addressing.strides
    if all(isinstance(stride, int) for stride in strides):
        order = sorted(range(step.rank), key=lambda dim: strides[dim], reverse=True)  # type: ignore[arg-type,return-value]
        turned = ArrayStep(step.library, memrefs.transposed(step.array, order), step.facts, None, "", 0)
        if not reshape_faults(turned, target):
            turn = "permute" if step.library == "torch" else "transpose"
            code = f".{turn}({spell_arguments(order)}).{method}({spell_arguments(target)})"
            step.suggestions.append(Alternative(code, "is a view, with the elements in the order of memory", True))


def reshape(step: ArrayStep, target: Shape) -> Value:
    """A view if one exists, and otherwise a copy."""
    if faults := reshape_faults(step, target):
        _record(step, "copy", faults, runs_at(step, target, faults[-1]))
        _suggest_nearest_view(step, "reshape", target, faults)
        return memrefs.reshaped(memrefs.copied(step.array), target, step.facts)
    return memrefs.reshaped(step.array, target, step.facts)


def view(step: ArrayStep, target: Shape) -> Value:
    """It raises where `reshape` copies. If that depends on the names, the later steps are for where it works."""
    if faults := reshape_faults(step, target):
        _record(step, "error", faults, runs_at(step, target, faults[-1]))
        description = f"works for any strides, by copying {spell(product(target))} elements"
        step.suggestions.append(Alternative(f".reshape({spell_arguments(target)})", description, False))
        _suggest_nearest_view(step, "view", target, faults)
        if step.always_raises:
            raise RaisesError(step.reason)
        step.facts = step.facts.assuming(one_way_of(faults))
    return memrefs.reshaped(step.array, target, step.facts)


def contiguous(step: ArrayStep) -> Value:
    flat = (product(step.shape),)
    gaps = reshape_faults(step, flat)
    if faults := row_major_faults(step):
        _record(step, "copy", faults, runs_at(step, flat, gaps[-1]) if gaps else None)
        return memrefs.copied(step.array)
    return step.array


def ravel(step: ArrayStep) -> Value:
    """Unlike `reshape(-1)`, it copies unless the stride is 1."""
    flat = (product(step.shape),)
    result = memrefs.reshaped(contiguous(step), flat, step.facts)
    if step.kind == "copy":
        suggest_flat_view(step)
    return result


def suggest_flat_view(step: ArrayStep) -> None:
    flat = (product(step.shape),)
    if faults := reshape_faults(step, flat):
        _suggest_nearest_view(step, "reshape", flat, faults)
    else:
        step.suggestions.append(Alternative(".reshape(-1)", "gives the same elements as a view", False))


def always_copy(step: ArrayStep, name: str) -> Value:
    step.kind, step.reason = "copy", f"{name} always copies, whatever the strides"
    return memrefs.copied(step.array)


def permute(step: ArrayStep, dims: tuple[object, ...]) -> Value:
    if len(dims) != step.rank:
        raise RaisesError(f"it needs all {step.rank} dims in their new order, but has {len(dims)}")
    return memrefs.transposed(step.array, step.axes(dims))


def reverse_dims(step: ArrayStep) -> Value:
    return memrefs.transposed(step.array, range(step.rank)[::-1])


def swap(step: ArrayStep, first: object, second: object) -> Value:
    one, other = step.axis(first), step.axis(second)
    return memrefs.transposed(step.array, [{one: other, other: one}.get(dim, dim) for dim in range(step.rank)])


def swap_last_dims(step: ArrayStep) -> Value:
    if step.rank == 1 or (step.rank == 0 and step.library == "numpy"):
        raise RaisesError(f"it needs at least 2 dims, but there are {step.rank}")
    return swap(step, -2, -1) if step.rank else step.array


def without_unit_dims(step: ArrayStep, candidates: Iterable[int]) -> Value:
    """A size that is a name is taken not to be 1."""
    dropped = [dim for dim in candidates if dim < step.rank and is_unit(step, step.shape[dim])]
    return memrefs.sliced(step.array, whole(step.shape), dropped)


def is_unit(step: ArrayStep, size: Index) -> bool:
    if step.facts.equal(size, 1):
        return True
    step.assume(unequal(size, 1))
    return False


def with_unit_dims(step: ArrayStep, array: Value, places: list[int]) -> Value:
    """`places` are dims of the result."""
    sizes = iter(array.shape)
    shape = tuple(1 if dim in places else next(sizes) for dim in range(len(array.shape) + len(places)))
    return memrefs.reshaped(array, shape, step.facts)


def broadcast(step: ArrayStep, target: Shape) -> Value:
    added = len(target) - step.rank
    if added < 0:
        raise RaisesError(
            f"{spell_tuple(step.shape)} cannot be broadcast to {spell_tuple(target)}, which has fewer dims"
        )
    strides: list[Index] = [0] * added
    for size in target:
        step.raises_unless(at_least(size, 0), f"the shape {spell_tuple(target)} has a negative size")
    for dim, (size, wanted, stride) in enumerate(zip(step.shape, target[added:], step.addressing.strides, strict=True)):
        message = f"dim {dim} has size {spell(size)}, so it cannot become {spell(wanted)}: only a size of 1 is repeated"
        step.raises_unless(any_of((equal(size, wanted), equal(size, 1))), message)
        is_repeated = step.facts.equal(size, 1) or step.is_impossible(equal(size, wanted))
        step.assume(equal(size, 1 if is_repeated else wanted))
        strides.append(0 if is_repeated and size != wanted else stride)
    return memrefs.strided(step.array, target, tuple(strides), step.addressing.offset)
