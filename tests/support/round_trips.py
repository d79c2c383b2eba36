"""Random chains of tensor ops that are their source again."""

from tests.support.tensor_moves import in_tiles, start


class _Detours:
    """Does things to the dims of a tensor, and undoes them in another order. `axes` names the dims as they lie now."""

    def __init__(self, builder):
        self.builder, self.rng, self.axes, self.debts = builder, builder.rng, list(range(len(builder.shape))), []

    def arrange(self, order):
        if order != self.axes:
            self.builder.transpose([self.axes.index(axis) for axis in order])
            self.axes = list(order)

    def leave(self, axis):
        builder, rng, dim = self.builder, self.rng, self.axes.index(axis)
        size, kind, extra = builder.shape[dim], rng.choice(["pad", "concat", "broadcast", "split"]), (axis, "extra")
        low, high = rng.randint(0, 2), rng.randint(1, 2)
        if kind == "pad":
            builder.pad(*([amount if n == dim else 0 for n in range(len(self.axes))] for amount in (low, high)))
        elif kind == "concat":
            builder.concat(dim, low, high)
        elif kind == "broadcast":
            builder.broadcast(dim, 3)
            self.axes.insert(dim, extra)
        elif isinstance(size, int) and size % 2 == 0 and rng.random() < 0.5:
            builder.expand(dim, 2)
            self.axes.insert(dim + 1, extra)
        else:
            order = rng.sample(range(len(self.axes)), len(self.axes))
            builder.pack([dim], [rng.randint(2, 3)], order)
            self.axes = [*(self.axes[n] for n in order), extra]
        self.debts.append((axis, kind, 0 if kind == "split" else low, size))

    def come_back(self, axis, kind, low, size):
        builder, extra = self.builder, (axis, "extra")
        rest = [other for other in self.axes if other != extra]
        dim = rest.index(axis)
        if kind == "broadcast":
            builder.slice({self.axes.index(extra): (low, 1, 1)}, [self.axes.index(extra)])
        elif kind == "split" and self.rng.random() < 0.5:
            self.arrange([*rest, extra])
            builder.unpack([dim], list(range(len(rest))), [*builder.shape[:dim], size, *builder.shape[dim + 1 : -1]])
        elif kind == "split":
            self.arrange([*rest[: dim + 1], extra, *rest[dim + 1 :]])
            builder.collapse(dim)
        self.axes = rest
        if builder.shape[dim] != size:
            builder.slice({dim: (low, size, 1)})


def _wander(builder):
    detours, rng = _Detours(builder), builder.rng
    home = list(detours.axes)
    for axis in rng.sample(home, rng.randint(1, len(home))):
        detours.leave(axis)
        detours.arrange(rng.sample(detours.axes, len(detours.axes)))
    for debt in rng.sample(detours.debts, len(detours.debts)):
        detours.come_back(*debt)
    detours.arrange(home)
    return builder


def round_trip(rng, unit=1):
    return _wander(start(rng, unit))


def round_trip_of_tiles(rng, unit=1):
    """Each tile has a dynamic offset, and a dynamic size unless the step divides the dim."""
    return in_tiles(start(rng, unit), 0, rng.randint(2, 5), _wander)
