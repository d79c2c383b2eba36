"""The index arithmetic and the loops of `poisoned_programs`, with what they give on each input."""

import contextlib
import itertools
import operator
from typing import NamedTuple

CONSTANTS = 9
LARGEST = 500


class Number(NamedTuple):
    value: int  # what the machine computes, even where that is poison
    defined: bool = True


class IndexWriter:
    """A point is one input in one iteration of the open loops: a dictionary from each name to its value there."""

    def __init__(self, rng):
        self.rng, self.names = rng, itertools.count()
        self.lines = [f"%c{n} = arith.constant {n} : index" for n in range(CONSTANTS)]
        self.inputs = rng.sample(list(itertools.product(range(-2, 8), repeat=2)), 40)
        constants = {f"%c{n}": Number(n) for n in range(CONSTANTS)}
        self.points = [{"input": (i, j), "%i": Number(i), "%j": Number(j), **constants} for i, j in self.inputs]
        self.indices, self.discarded, self.with_poison = ["%i", "%j"], set(), set()

    def fresh(self):
        return f"%v{next(self.names)}"

    def discard(self, point):
        self.discarded.add(point["input"])

    def defined_inputs(self):
        """Those that make some value poison come first."""
        inputs = [given for given in self.inputs if given not in self.discarded]
        return sorted(inputs, key=lambda given: given not in self.with_poison)

    def live_points(self):
        return [point for point in self.points if point["input"] not in self.discarded] or self.points

    def share(self, test):
        points = self.live_points()
        return sum(bool(test(point)) for point in points) / len(points)

    def assign(self, name, compute):
        for point in self.points:
            value = point[name] = compute(point)
            if not (value.defined if isinstance(value, Number) else value.all()):
                self.with_poison.add(point["input"])

    def number(self, point, entry):
        return Number(entry) if isinstance(entry, int) else point[entry]

    def define(self, name, operands, compute, holds=lambda *_: True):
        """The result is poison unless `holds`."""

        def result(point):
            values = [point[operand].value for operand in operands]
            if abs(value := compute(*values)) > LARGEST:
                self.discard(point)
                return Number(0, False)
            return Number(value, holds(*values) and all(point[operand].defined for operand in operands))

        self.assign(name, result)
        return name

    def emit(self, text, operands, compute, holds=lambda *_: True):
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return self.define(name, operands, compute, holds)

    def clamped(self, most):
        """A size from 1 to `most`."""
        a = self.rng.choice(self.indices)
        low = self.emit(f"arith.maxsi {a}, %c1 : index", [a], lambda a: max(a, 1))
        return self.emit(f"affine.min affine_map<(d0) -> (d0, {most})>({low})", [low], lambda a: min(a, most))

    def condition(self, preferred=()):
        a, bound = self.rng.choice(preferred or self.indices), self.rng.randint(1, 5)
        predicate, test = self.rng.choice(
            [("ult", lambda a: 0 <= a < bound), ("slt", lambda a: a < bound), ("sge", lambda a: a >= bound)]
        )
        return self.emit(f"arith.cmpi {predicate}, {a}, %c{bound} : index", [a], test)

    def index_op(self):
        a, b = self.rng.choices([*self.indices, self.indices[-1], self.indices[-1]], k=2)
        n, m = self.rng.choices([2, 3, 4, 6], k=2)
        write = self.rng.choice([self.flagged, self.plain, self.plain, self.linearize, self.delinearize, self.choose])
        self.indices += write(a, b, n, m)
        if self.rng.random() < 0.3:  # a false bound on the result, or on its operand, would make this a no-op
            self.indices += self.plain(self.rng.choice([a, self.indices[-1]]), b, n, m)

    def flagged(self, a, b, n, _):
        name, compute, right = self.rng.choice(
            [
                ("addi", operator.add, b),
                ("subi", operator.sub, b),
                ("subi", operator.sub, f"%c{n}"),
                ("muli", operator.mul, f"%c{n}"),
            ]
        )
        flags = self.rng.choice(["nuw", "nsw", "nsw, nuw"])

        def holds(a, b):
            return "nuw" not in flags or 0 <= compute(a % 2**64, b % 2**64) < 2**64

        return [self.emit(f"arith.{name} {a}, {right} overflow<{flags}> : index", [a, right], compute, holds)]

    def plain(self, a, b, n, _):
        if self.rng.random() < 0.15:
            return [self.emit(f"arith.divsi {a}, %c{n} exact : index", [a], lambda a: int(a / n), lambda a: a % n == 0)]
        text, compute = self.rng.choice(
            [
                (f"arith.addi {a}, {b} : index", operator.add),
                (f"arith.minsi {a}, %c{n - 1} : index", lambda a, _: min(a, n - 1)),
                (f"arith.maxsi {a}, %c0 : index", lambda a, _: max(a, 0)),
                (f"affine.max affine_map<(d0) -> (-d0, 0)>({a})", lambda a, _: max(-a, 0)),
                (f"arith.minui {a}, %c{n} : index", lambda a, _: min(a % 2**64, n)),
                (f"arith.remui {a}, %c{n} : index", lambda a, _: a % 2**64 % n),
                (f"arith.remsi {a}, %c{n} : index", lambda a, _: a - int(a / n) * n),
                (f"arith.divsi {a}, %c{n} : index", lambda a, _: int(a / n)),
                (f"affine.apply affine_map<(d0) -> (d0 mod {n})>({a})", lambda a, _: a % n),
                (f"affine.apply affine_map<(d0) -> (d0 floordiv {n})>({a})", lambda a, _: a // n),
            ]
        )
        return [self.emit(text, [a, b if compute is operator.add else a], compute)]

    def linearize(self, a, b, n, m):
        disjoint, bounded = self.rng.random() < 0.7, self.rng.random() < 0.5
        text = f"{'disjoint ' if disjoint else ''}[{a}, {b}] by ({f'{m}, {n}' if bounded else n}) : index"

        def holds(a, b):
            return not disjoint or (0 <= b < n and (a < m or not bounded))

        return [self.emit(f"affine.linearize_index {text}", [a, b], lambda a, b: a * n + b, holds)]

    def delinearize(self, a, _, n, m):
        name, bounded = self.fresh(), self.rng.random() < 0.7
        basis = f"{m}, {n}" if bounded else n
        self.lines.append(f"{name}:2 = affine.delinearize_index {a} into ({basis}) : index, index")

        def holds(a):
            return not bounded or 0 <= a < m * n

        parts = (lambda a: a // n, lambda a: a % n)
        return [self.define(f"{name}#{number}", [a], part, holds) for number, part in enumerate(parts)]

    def choose(self, a, b, *_):
        name, condition = self.fresh(), self.condition()
        self.lines.append(f"{name} = arith.select {condition}, {a}, {b} : index")

        def result(point):
            chosen = point[a if point[condition].value else b]
            return Number(chosen.value, chosen.defined and point[condition].defined)

        self.assign(name, result)
        return [name]

    @contextlib.contextmanager
    def loop(self):
        name, outer_points, outer_indices = self.fresh(), self.points, list(self.indices)
        lower, step = self.rng.choice([0, 0, 1]), self.rng.choice([1, 2, 3, 4])
        upper = min(lower + step * self.rng.randint(1, 3), CONSTANTS - 1)
        header = self.rng.choice(
            [
                f"scf.for {name} = %c{lower} to %c{upper} step %c{step}",
                f"affine.for {name} = {lower} to {upper} step {step}",
                f"scf.forall ({name}) = ({lower}) to ({upper}) step ({step})",
            ]
        )
        self.lines.append(f"{header} {{")
        self.points = [{**point, name: Number(n)} for point in outer_points for n in range(lower, upper, step)]
        self.indices += [name, name]
        yield
        self.lines.append("}")
        self.points, self.indices = outer_points, outer_indices
