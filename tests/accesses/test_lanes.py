"""Random detours of a vector's lanes, which end where no op or one would put them."""

import itertools
import random
import re

import numpy as np
import pytest

from rewrite_core import explore
from tests.support import native
from tests.support.mlir_text import shaped


class Detour:
    """`lanes` holds, for each lane of the current value, the number of the argument's lane that it is."""

    def __init__(self, seed):
        self.rng, self.lines, self.value = random.Random(seed), [], "%v"
        shape = self.rng.choice([(6,), (2, 3), (2, 2), (3, 1, 2), (4, 2)])
        self.lanes = self.start = np.arange(np.prod(shape)).reshape(shape)
        for _ in range(self.rng.randint(0, 2)):
            self.rng.choice([self.transpose, self.flatten, self.shuffle, self.surround])()
        start = self.start
        goal = self.rng.choice([start, start.T, start.ravel(), start[1:], start[-1], np.stack([start] * 2)])
        self.most_ops = int(goal is not start)
        self.gather(np.atleast_1d(goal) if goal.ndim else start[-1:])
        body = "\n  ".join([*self.lines, f"return {self.value} : {self.type}"])
        self.text = f"func.func @f{seed}(%v: {shaped('vector', shape)}) -> {self.type} {{\n  {body}\n}}\n"

    @property
    def type(self):
        return shaped("vector", self.lanes.shape)

    def emit(self, op):
        self.lines.append(f"%t{len(self.lines)} = {op}")
        return f"%t{len(self.lines) - 1}"

    def step(self, lanes, op):
        before, self.lanes = self.type, lanes
        self.value = self.emit(op.replace("$x", self.value).replace("$X", before).replace("$R", self.type))

    def transpose(self):
        order = self.rng.sample(range(self.lanes.ndim), self.lanes.ndim)
        self.step(self.lanes.transpose(order), f"vector.transpose $x, {order} : $X to $R")

    def flatten(self):
        self.step(self.lanes.ravel(), "vector.shape_cast $x : $X to $R")

    def shuffle(self):
        rows = len(self.lanes)
        order = self.rng.sample(range(rows), rows)
        mask = [row + self.rng.choice([0, rows]) for row in order]
        self.step(self.lanes[order], f"vector.shuffle $x, $x {mask} : $X, $X")

    def surround(self):
        lanes, rank = np.pad(self.lanes, (1, 0), constant_values=-1), self.lanes.ndim
        zeros = self.emit(f"arith.constant dense<0.0> : {shaped('vector', lanes.shape)}")
        lists = f"{{offsets = {[1] * rank}, strides = {[1] * rank}}}"
        self.step(lanes, f"vector.insert_strided_slice $x, {zeros} {lists} : $X into $R")

    def gather(self, goal):
        places = {lane: np.argwhere(self.lanes == lane)[0].tolist() for lane in goal.flat}
        scalars = {n: self.emit(f"vector.extract {self.value}{at} : f32 from {self.type}") for n, at in places.items()}
        self.lanes = goal
        if self.rng.random() < 0.5:
            self.value = self.emit(f"vector.from_elements {', '.join(scalars[n] for n in goal.flat)} : {self.type}")
            return
        self.value = self.emit(f"arith.constant dense<1.0> : {self.type}")
        for at in self.rng.sample(list(itertools.product(*map(range, goal.shape))), goal.size):
            self.step(goal, f"vector.insert {scalars[goal[at]]}, $x{list(at)} : f32 into $X")


DETOURS = [Detour(seed) for seed in range(40)]


@pytest.fixture(scope="module")
def outputs():
    return [explore(detour.text).trace.mlir for detour in DETOURS]


def test_at_most_one_op_is_left(outputs):
    pairs = zip(DETOURS, outputs, strict=True)
    assert [output for detour, output in pairs if len(re.findall(r"vector\.", output)) > detour.most_ops] == []


@pytest.mark.usefixtures("mlir_runner")
def test_each_lane_ends_in_its_place(outputs):
    calls = [native.Call(f"f{seed}", [detour.start]) for seed, detour in enumerate(DETOURS)]
    for detour, outcome in zip(DETOURS, native.run("".join(outputs), calls), strict=True):
        np.testing.assert_array_equal(outcome.results[0], detour.lanes, detour.text)
