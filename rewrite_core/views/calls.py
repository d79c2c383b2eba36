"""Runs one op of either library on an array, and records it as a step."""

import inspect
from collections.abc import Callable, Mapping, Sequence

from rewrite_core.algebra.index import product
from rewrite_core.ir.primitives import Value
from rewrite_core.limits import LimitError, Limits, check_time
from rewrite_core.views import numpy_ops, reshaping, torch_ops
from rewrite_core.views.report import Library
from rewrite_core.views.step import ArrayStep, RaisesError, UnsupportedError, is_too_large

Op = Callable[..., Value]
LIBRARY_NAMES = {"numpy": "NumPy", "torch": "PyTorch"}
PROPERTIES: dict[str, Op] = {"T": reshaping.reverse_dims, "mT": reshaping.swap_last_dims}


class StoppedError(Exception):
    """The code ends at a step that always raises."""


def find_op(library: Library, name: str, is_method: bool) -> Op:
    """The name of another library's op gives an op that raises, as this library does."""
    ops = numpy_ops if library == "numpy" else torch_ops
    known: Mapping[str, Op] = ops.METHODS if is_method else ops.FUNCTIONS
    if name in known:
        return known[name]
    kind = "method" if is_method else "function"
    if name not in ops.INSTEAD:
        raise UnsupportedError(
            f"the {kind} {name} is not read; those of {LIBRARY_NAMES[library]} are {', '.join(sorted(known))}"
        )

    def missing(*_arguments: object, **_keywords: object) -> Value:
        raise RaisesError(f"{LIBRARY_NAMES[library]} has no {kind} {name}; write {ops.INSTEAD[name]}")

    return missing


def bound(op: Op, arguments: Sequence[object], keywords: Mapping[str, object]) -> Callable[[ArrayStep], Value]:
    try:
        inspect.signature(op).bind(None, *arguments, **keywords)
    except TypeError as error:
        raise UnsupportedError(f"its arguments are not understood: {error}") from None
    return lambda step: op(step, *arguments, **keywords)


def following(previous: ArrayStep, code: str, line: int) -> ArrayStep:
    if previous.is_scalar:
        raise UnsupportedError("the step before it gives a NumPy scalar, and not an array")
    return ArrayStep(previous.library, previous.array, previous.facts, previous, code, line)


def run(step: ArrayStep, op: Callable[[ArrayStep], Value], limits: Limits) -> ArrayStep:
    check_time()
    try:
        step.array = op(step)
    except RaisesError as error:
        step.kind, step.reason, step.condition = "error", str(error), False
        raise StoppedError from None
    if step.rank > limits.rank:
        raise LimitError(f"its result has more dims than the rank limit of {limits.rank}")
    numbers = (product(step.shape), *step.addressing.strides, step.addressing.offset)
    if any(map(is_too_large, numbers)):
        raise LimitError("its sizes or strides are too large to follow")
    return step
