"""Follows one element of two values back until the two meet, and lists what must hold for them to be equal.

The first value's element is taken not to be poison, since anything may replace poison. So each op that it passes
through gives facts, and each op that the second's passes through must be proved defined.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, at_least, conjuncts, equal, inside
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.geometry import Shape, delinearize, linearize
from rewrite_core.algebra.index import Symbol, product
from rewrite_core.ir.primitives import (
    Apply,
    Choice,
    Constant,
    Element,
    Empty,
    Poison,
    Read,
    Reduce,
    Select,
    Tabulate,
    Value,
    address_of,
    buffer_of,
    literal_at,
    origin,
)
from rewrite_core.ir.types import MEMORY
from rewrite_core.limits import LimitError, check_time
from rewrite_core.proof import literals
from rewrite_core.proof.cases import Case, Lemma, Obligation, Subject
from rewrite_core.proof.numbers import Namer, condition_of, number_at

Claims = Generator[Obligation | Lemma, bool | None, None]
MOST_GOALS = 5000
SHORT_CHAIN = 3  # a lemma about values no deeper than this saves nothing


class Goal(NamedTuple):
    """`owed` holds what the second side's ops need, and that did not follow when they were passed."""

    left: Read
    right: Read
    case: Case
    owed: tuple[tuple[Value, Condition], ...] = ()


def any_position(shape: Shape, case: Case, letter: str = "i") -> tuple[Shape, Case]:
    """New symbols for one position, and the case in which it lies in the shape."""
    at = tuple(0 if size == 1 else Symbol(f"{letter}{dim}").value for dim, size in enumerate(shape))
    return at, case.assuming(*map(inside, at, shape), *(at_least(size, 1) for size in shape))


def matching_position(at: Shape, shape: Shape, other: Shape, case: Case) -> tuple[Shape, Condition]:
    """The position in `other` that comes at the same time in row-major order, and what makes the two shapes fit."""
    ours, theirs = ([dim for dim, size in enumerate(sizes) if size != 1] for sizes in (shape, other))
    if len(shape) == len(other) and (ours == theirs or len(ours) != len(theirs)):
        ours = theirs = list(range(len(shape)))
    fits = len(ours) == len(theirs) and all_of(equal(shape[a], other[b]) for a, b in zip(ours, theirs, strict=True))
    if fits is not False:
        moved = dict(zip(theirs, ours, strict=True))
        return tuple(at[moved[dim]] if dim in moved else 0 for dim in range(len(other))), fits
    digits = delinearize(linearize(at, shape), other)
    return tuple(map(case.facts.normal, digits)), equal(product(shape), product(other))


class ElementProof:
    def __init__(self, left: Read, right: Read, case: Case, name: Namer) -> None:
        self._root, self._name = (left, right), name
        self._goals = [Goal(left, right, case)]

    def claims(self) -> Claims:
        """Each obligation may take those before it as proved. Send each lemma's answer back."""
        seen: set[tuple[Read, Read, frozenset[Condition]]] = set()
        while self._goals:
            goal = self._past_moves(self._goals.pop())
            if goal is None:
                continue
            left, right, case, _ = goal
            if (left, right, case.stated) in seen or _is_one_element(left, right, case):
                yield from self._settled(goal)
                continue
            seen.add((left, right, case.stated))
            if len(seen) > MOST_GOALS:
                raise LimitError(f"the proof has more than {MOST_GOALS} cases")
            if self._is_worth_a_lemma(goal) and (yield Lemma(left.value, right.value)):
                yield from self._settled(goal)
            elif not self._split(goal):
                yield from self._at_the_ends(goal)

    def _past_moves(self, goal: Goal) -> Goal | None:
        """Goes on, the deeper side first, to where each side chooses or computes. None if the first is poison."""
        while True:
            check_time()
            left, right = goal.left, goal.right
            goal = goal._replace(case=goal.case.entering(left.value))
            if isinstance(left.value, Poison) or left.value.defined is False:
                return None
            if left.value is right.value and _is_one_element(left, right, goal.case):
                return goal
            ours, theirs = _behind(left, goal.case), _behind(right, goal.case)
            if isinstance(ours, Read) and (left.value.depth >= right.value.depth or not isinstance(theirs, Read)):
                goal = self._left_to(goal, ours)
            elif isinstance(theirs, Read):
                goal = self._right_to(goal, theirs)
            else:
                return goal

    def _needs(self, element: Read) -> Condition:
        value, at = element
        needs = [value.defined, value.element_defined(at)]
        if isinstance(value, Select) and value.read(at):
            needs.append(number_at(condition_of(value, element), self._name).validity)
        return all_of(needs)

    def _left_to(self, goal: Goal, behind: Read) -> Goal:
        return goal._replace(left=behind, case=goal.case.assuming(self._needs(goal.left)))

    def _right_to(self, goal: Goal, behind: Read) -> Goal:
        if missing := goal.case.unproved(self._needs(goal.right)):
            return goal._replace(right=behind, owed=(*goal.owed, (goal.right.value, all_of(missing))))
        return goal._replace(right=behind)

    def _is_worth_a_lemma(self, goal: Goal) -> bool:
        left, right = goal.left, goal.right
        if left.value is right.value or (left.value, right.value) == (self._root[0].value, self._root[1].value):
            return False
        is_long = min(left.value.depth, right.value.depth) > SHORT_CHAIN
        if not (is_long or left.value.type == right.value.type == MEMORY) or left.value.shape != right.value.shape:
            return False
        return len(left.at) == len(right.at) and all(map(goal.case.facts.equal, left.at, right.at))

    def _split(self, goal: Goal) -> bool:
        """Takes each arm of the deeper side's choice, if there is one. The other side often chooses with it."""
        ours, theirs = goal.left.value.read(goal.left.at), goal.right.value.read(goal.right.at)
        if isinstance(ours, Choice) and (goal.left.value.depth >= goal.right.value.depth or theirs is None):
            for arm, case in goal.case.arms(ours):
                branch = self._left_to(goal._replace(case=case), arm)
                other = branch.case.decided(theirs)
                self._goals.append(self._right_to(branch, other) if other else branch)
        elif isinstance(theirs, Choice):
            for arm, case in goal.case.arms(theirs):
                branch = self._right_to(goal._replace(case=case), arm)
                other = branch.case.decided(ours)
                self._goals.append(self._left_to(branch, other) if other else branch)
        return isinstance(ours, Choice) or isinstance(theirs, Choice)

    def _claim(self, subject: Subject, claim: Condition, goal: Goal, op: Value | None = None) -> Obligation:
        left, right = self._root
        return Obligation(subject, claim, goal.case.facts, op or right.value, left.at, (goal.left, goal.right))

    def _settled(self, goal: Goal) -> Iterator[Obligation]:
        for op, needs in goal.owed:
            if missing := [part for part in conjuncts(needs) if part not in goal.case.stated]:
                yield self._claim("defined", all_of(missing), goal, op)

    def _at_the_ends(self, goal: Goal) -> Iterator[Obligation]:
        left, right = goal.left, goal.right
        goal = self._right_to(self._left_to(goal, left), right)
        if _are_numbers(left.value, right.value):
            ours, theirs = number_at(left, self._name), number_at(right, self._name)
            goal = goal._replace(case=goal.case.assuming(ours.validity))
            yield from self._settled(goal)
            yield self._claim("defined", theirs.validity, goal, right.value)
            yield self._claim("element", equal(ours.index, theirs.index), goal)
            return
        yield from self._settled(goal)
        match left.value, right.value:
            case Empty(), Apply(arguments=arguments):  # anything will do, unless it is poison
                self._goals += (Goal(left, Read(argument, right.at), goal.case) for argument in arguments)
            case Apply() as first, Apply() as second if _is_same_function(first, second):
                self._goals += (Goal(*pair, goal.case) for pair in _paired_arguments(first, second, goal))
            case Select() as first, Select() as second:
                self._goals.append(Goal(condition_of(first, left), condition_of(second, right), goal.case))
                for a, b in ((first.then, second.then), (first.otherwise, second.otherwise)):
                    self._goals.append(Goal(Read(a, left.at), Read(b, right.at), goal.case))
            case Reduce() as first, Reduce() as second if _is_same_function(first, second):
                yield self._reductions(first, second, goal)
            case _:
                yield self._claim("element", _same_origin(left, right), goal)

    def _reductions(self, first: Reduce, second: Reduce, goal: Goal) -> Obligation:
        left, right, case, _ = goal
        ours, inner = any_position(first.reduced_sizes, case, "k")
        theirs, fits = matching_position(ours, first.reduced_sizes, second.reduced_sizes, inner)
        sources = Read(first.source, (*left.at, *ours)), Read(second.source, (*right.at, *theirs))
        self._goals.append(Goal(*sources, inner.assuming(fits)))
        self._goals.append(Goal(Read(first.initial, left.at), Read(second.initial, right.at), case))
        return self._claim("element", fits, goal)


def _behind(element: Read, case: Case) -> Element | None:
    found = element.value.read(element.at)
    if isinstance(found, Choice) and isinstance(found.condition, bool):
        return found.then if found.condition else found.otherwise
    if isinstance(found, Read) and len(found.at) > len(element.at):  # only splitting an index brings in divisions
        return Read(found.value, tuple(map(case.facts.normal, found.at)))
    return found


def _same_position(left: Read, right: Read) -> Condition:
    return len(left.at) == len(right.at) and all_of(map(equal, left.at, right.at))


def _is_one_element(left: Read, right: Read, case: Case) -> bool:
    value = left.value
    if value is not right.value:
        return False
    if left.at == right.at:
        return True
    # Both positions are in bounds, so equal flat positions mean one element.
    if value.type != MEMORY and case.facts.equal(linearize(left.at, value.shape), linearize(right.at, value.shape)):
        return True
    return bool(value.depth) and decide(_same_position(left, right), case.facts).status == "proved"


def _are_numbers(left: Value, right: Value) -> bool:
    if isinstance(left, Empty) or isinstance(right, Empty | Poison):
        return False
    return any(isinstance(value, Tabulate) or value.formula is not None for value in (left, right))


def _is_same_function(first: Apply | Reduce, second: Apply | Reduce) -> bool:
    ours, theirs = ([value.type.element for value in (op, *op.operands)] for op in (first, second))
    return first.function == second.function and ours == theirs


def _paired_arguments(first: Apply, second: Apply, goal: Goal) -> Iterator[tuple[Read, Read]]:
    """Those of a commutative function are crossed if they look more alike that way."""
    ours = [Read(argument, goal.left.at) for argument in first.arguments]
    theirs = [Read(argument, goal.right.at) for argument in second.arguments]
    if first.function.commutative and len(ours) == 2 and first.arguments != second.arguments:
        (a, b), (c, d) = map(_look, ours), map(_look, theirs)
        if _likeness(a, d) + _likeness(b, c) > _likeness(a, c) + _likeness(b, d):
            theirs.reverse()
    return zip(ours, theirs, strict=True)


def _look(element: Read) -> tuple[object, ...]:
    holder, at = origin(*element)
    return type(holder), holder.function if isinstance(holder, Apply | Reduce) else None, holder, at


def _likeness(ours: tuple[object, ...], theirs: tuple[object, ...]) -> int:
    return next((count for count, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b), len(ours))


def _same_origin(left: Read, right: Read) -> Condition:
    ours, theirs = left.value, right.value
    if isinstance(ours, Empty):
        return not isinstance(theirs, Poison)
    if (a := literal_at(left)) is not None and (b := literal_at(right)) is not None:
        return literals.canonical(a, ours.type.element) == literals.canonical(b, theirs.type.element)
    if isinstance(ours, Constant) and isinstance(theirs, Constant) and ours.elements == theirs.elements:
        return equal(linearize(left.at, ours.shape), linearize(right.at, theirs.shape))
    is_strided = ours.type.kind == theirs.type.kind == "memref" and (ours is not theirs or ours.type.layout)
    if is_strided and buffer_of(ours) is buffer_of(theirs):
        first, second = address_of(*left), address_of(*right)
        if first is not None and second is not None:
            return equal(first, second)
    return ours is theirs and _same_position(left, right)
