"""Random NumPy and PyTorch expressions, and what the library itself makes of each step."""

import math
import random
import warnings
from typing import NamedTuple


class Fate(NamedTuple):
    """`layout` pairs each size with its stride. A stride that addresses nothing is 0, and such an offset too."""

    kind: str
    layout: list = ()
    offset: int = 0


def fate(kind, shape, strides, offset):
    is_empty = 0 in shape
    layout = [(size, 0 if size == 1 or is_empty else stride) for size, stride in zip(shape, strides, strict=True)]
    return Fate("view" if is_empty else kind, layout, 0 if is_empty else offset)


def reported(step):
    return Fate("error") if step.kind == "error" else fate(step.kind, step.shape, step.strides, step.offset)


def _factors(count, rng):
    if count <= 1 or rng.random() < 0.3:
        return [count, *[1] * (rng.random() < 0.15)]
    first = rng.choice([n for n in range(1, count + 1) if count % n == 0])
    return [first, *_factors(count // first, rng)]


def _shape_of(count, rng):
    shape = _factors(count, rng)
    shape = [*shape[:4], math.prod(shape[4:])] if len(shape) > 5 else shape
    for chance, size in ((0.5, -1), (0.03, -1), (0.02, -2), (0.03, 5)):
        if rng.random() < chance:
            shape[rng.randrange(len(shape))] = size
    return tuple(shape)


def _index(shape, rng):
    def bound(size):
        return "" if rng.random() < 0.7 else rng.randint(-size - 2, size + 2)

    def part(size):
        if rng.random() < 0.2:
            return str(rng.randint(-size, size - (rng.random() < 0.9)) if size else 0)
        step = 0 if rng.random() < 0.01 else rng.choice(["", "", "", "", 1, 2, 2, 3, -1, -2])
        return f"{bound(size)}:{bound(size)}:{step}"

    start = rng.randint(0, len(shape))
    end = rng.randint(start, len(shape))
    parts = [*map(part, shape[:start]), *(["...", *map(part, shape[end:])] if rng.random() < 0.4 else [])]
    for extra, chance in (("None", 0.25), ("0", 0.03), ("...", 0.02 * ("..." not in parts))):
        if rng.random() < chance:
            parts.insert(rng.randint(0, len(parts)), extra)
    return f"x[{', '.join(parts) or '()'}]"


def random_step(library, shape, rng):
    """An expression on `x`. About one in eight raises."""
    rank, count = len(shape), math.prod(shape)

    def dim(extra=0):
        return (
            rng.randint(-rank - extra - 1, rank + extra) if rng.random() < 0.15 else rng.randrange(max(rank + extra, 1))
        )

    order, target = tuple(n - rank * rng.randrange(2) for n in rng.sample(range(rank), rank)), _shape_of(count, rng)
    wider = (*[2] * rng.randrange(2), *(3 if n == 1 or rng.random() < 0.04 else n for n in shape))
    spread, turned = str(target)[1:-1], str(order)[1:-1] or "()"
    steps = [*[_index(shape, rng)] * 8, "x.T", "x.mT", f"x.reshape({spread})", "x.ravel()"]
    steps += [f"x.reshape({target})", "x.T"] * 5
    steps += ["x.flatten()", "x.squeeze()", f"x.squeeze({dim()})", f"x.squeeze(({dim()}, {dim()}))"]
    steps += [f"x.swapaxes({dim()}, {dim()})"]
    steps += [
        f"{library}.{call}" for call in (f"reshape(x, {target})", "ravel(x)", "squeeze(x)", f"broadcast_to(x, {wider})")
    ]
    if library == "np":
        steps += [f"x.transpose({turned})", "x.transpose()", f"np.transpose(x, axes={order})", "x.copy()", "np.copy(x)"]
        steps += [f"np.expand_dims(x, {dim(1)})", f"np.expand_dims(x, axis=({dim(2)}, {dim(2)}))", "x.view()"]
        steps += ["np.ascontiguousarray(x)", f"x.reshape({target}, order='F')", "x.ravel('F')", "x.copy(order='F')"]
        steps += [
            f"np.permute_dims(x, {order})",
            f"np.swapaxes(x, {dim()}, {dim()})",
            rng.choice(["x.permute(0)", "x.contiguous()", "x.view(2, 2)"]),
        ]
        return rng.choice(steps)
    split = dim()
    size = shape[split] if -rank <= split < rank else 1
    kept = tuple(-1 if rng.random() < 0.3 else n for n in wider)
    steps += [f"x.view({target})"] * 4
    steps += [f"x.view({spread})", f"x.permute({turned})", f"torch.permute(x, {order})", "x.t()"]
    steps += [f"x.transpose({dim()}, {dim()})", f"torch.transpose(x, dim0={dim()}, dim1={dim()})", "x.contiguous()"]
    steps += [f"x.unsqueeze({dim(1)})", f"x.flatten({dim()})", f"torch.flatten(x, {dim()}, end_dim={dim()})"]
    steps += [f"x.unflatten({split}, {_shape_of(size, rng)})", f"x.expand({kept})", f"x.broadcast_to({kept})"]
    steps += [f"x.narrow({split}, {rng.randint(-size, size)}, {rng.randint(0, size // 2 + 1)})"]
    steps += [rng.choice(["x.copy()", "x.transpose()", "x.expand_dims(0)", "torch.reshape(x, 1, -1)"])]
    return rng.choice(steps)


def random_source(library, rng):
    shape = tuple(rng.choices([1, 2, 3, 4, 6], k=rng.randint(1, 4)))
    choices = [f"{library}.{name}({shape})" for name in ("zeros", "ones", "empty")]
    choices += [
        f"{'np.random' if library == 'np' else library}.{name}({str(shape)[1:-1]})" for name in ("rand", "randn")
    ]
    choices += [f"{library}.arange({math.prod(shape)})", f"{library}.arange({shape[0]}, 30, {shape[-1]})"]
    return rng.choice([*choices, *[f"np.zeros({shape}, order='F')"] * (library == "np")])


def _numpy_fate(array, operand):
    def root(value):
        return value if value.base is None else root(value.base)

    def address(value):
        return value.__array_interface__["data"][0]

    if not hasattr(array, "__len__"):  # a scalar
        return Fate("copy", [])
    kind = "view" if root(array) is root(operand) else "copy"
    offset = (address(array) - address(root(array))) // array.itemsize
    return fate(kind, array.shape, [stride // array.itemsize for stride in array.strides], offset)


def _torch_fate(array, operand):
    kind = "view" if array.untyped_storage().data_ptr() == operand.untyped_storage().data_ptr() else "copy"
    return fate(kind, list(array.shape), array.stride(), array.storage_offset())


def programs(library, module, seed, count):
    """Each program's lines, and the `Fate` of each step after its source. The text that is run is the one made here."""
    rng, observe = random.Random(seed), _numpy_fate if library == "np" else _torch_fate
    for _ in range(count):
        lines, fates = [random_source(library, rng)], []
        array = eval(lines[0], {library: module})
        while len(fates) < 5 and hasattr(array, "__len__") and array.ndim < 7:
            lines.append(random_step(library, tuple(array.shape), rng))
            try:
                with warnings.catch_warnings(action="ignore"):
                    operand, array = array, eval(lines[-1], {library: module, "x": array})
            except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
                fates.append(Fate("error"))
                break
            fates.append(observe(array, operand))
        yield "\n".join(f"x = {line}" for line in lines), fates
