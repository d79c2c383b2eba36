"""Follows one element of two values back until the two meet, and lists what must hold for them to be equal.

The first value's element is taken not to be poison, since anything may replace poison. So each op that it passes
through gives facts, and each op that the second's passes through must be proved defined.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

from rewrite_core.algebra.conditions import Condition, all_of, conjuncts, equal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.geometry import Shape, linearize
from rewrite_core.ir.primitives import (
    Apply,
    Choice,
    Empty,
    Insert,
    Load,
    Poison,
    Read,
    Reduce,
    Select,
    Tabulate,
    Value,
    follow,
)
from rewrite_core.ir.types import MEMORY
from rewrite_core.limits import check_time
from rewrite_core.proof.cases import Case, Lemma, Obligation, Subject
from rewrite_core.proof.insert_runs import before_inserts, under_static_inserts
from rewrite_core.proof.numbers import Namer, condition_of, number_at
from rewrite_core.proof.origins import is_same_function, paired_arguments, same_origin
from rewrite_core.proof.positions import any_position, matching_position, same_position

Claims = Generator[Obligation | Lemma, bool | None, None]
Owed = tuple[tuple[Value, Condition], ...]
SHORT_CHAIN = 3  # a lemma about values no deeper than this saves nothing
MOST_OVERTAKEN = 32  # how far one side may run past the other under static inserts, so that they move in long strides


class Goal(NamedTuple):
    """`owed` holds what the second side's ops need, and that did not follow when they were passed."""

    left: Read
    right: Read
    case: Case
    owed: Owed = ()


def same_element(left: Read, right: Read, case: Case) -> Claims:
    """Each obligation may take those before it as proved. Send each lemma's answer back."""
    return _ElementProof(left, right, case).claims()


def _needs_of(element: Read, name: Namer, is_defined: bool = False) -> Condition:
    """When an element is not poison, given that the one it is a copy of is not."""
    value, at = element
    needs = [is_defined or value.defined, value.element_defined(at)]
    if isinstance(value, Select) and value.read(at):
        needs.append(number_at(condition_of(value, element), name).validity)
    elif isinstance(value, Load):
        needs += (touched := value.touches(at)) is None or touched, exists(Read(value.view, at))
    return all_of(needs)


def exists(element: Read) -> Condition:
    """That an element of a view lies in the bounds of each view on its way."""
    return all_of(c for here in follow(*element) for c in (here.value.defined, here.value.element_defined(here.at)))


class _ElementProof:
    def __init__(self, left: Read, right: Read, case: Case) -> None:
        self._root, self._prover, self._name = (left, right), case.prover, case.prover.name
        self._goals = [Goal(left, right, case)]

    def claims(self) -> Claims:
        seen: set[tuple[Read, Read, frozenset[Condition]]] = set()
        while self._goals:
            goal, has_met = self._past_moves(self._goals.pop())
            if goal is None:
                continue
            left, right, case, _ = goal
            if has_met or (left, right, case.stated) in seen:
                yield from self._settled(goal)
                continue
            seen.add((left, right, case.stated))
            self._prover.spend(1)
            if self._prover.asks_lemmas and self._is_worth_a_lemma(goal) and (yield Lemma(left.value, right.value)):
                yield from self._settled(goal)
            elif earlier := before_inserts(left, right.value, case.facts):
                self._goals.append(goal._replace(left=earlier))
            elif not self._split(goal):
                yield from self._at_the_ends(goal)

    def _past_moves(self, goal: Goal) -> tuple[Goal | None, bool]:
        """Goes on, the deeper side first, until the two meet or neither should move. Also says if they met.

        There is no goal left if the first side is poison.
        """
        left, right, case, owed = goal
        is_deeper_stopped = False
        while True:
            check_time()
            case = case.entering(left.value)
            if isinstance(left.value, Poison) or left.value.defined is False:
                return None, False
            if left.value is right.value and _is_one_element(left, right, case):
                return Goal(left, right, case, owed), True
            is_left_deeper = left.value.depth >= right.value.depth
            deeper, other = (left, right) if is_left_deeper else (right, left)
            behind = None if is_deeper_stopped else _moved(deeper, case, other.value.depth - MOST_OVERTAKEN)
            if not behind and not self._may_choose(deeper, other.value):
                is_deeper_stopped, behind = True, _moved(other, case, 0)
            if not behind:
                return Goal(left, right, case, owed), False
            if is_left_deeper != is_deeper_stopped:
                left, case = behind, self._given(left, case)
            else:
                right, owed = behind, self._owing(right, case, owed)

    def _may_choose(self, element: Read, value: Value) -> bool:
        """Whether an arm of the element's choice may lead to the value, so that the other side should wait there."""
        if value.depth <= SHORT_CHAIN or value not in self._prover.near(element.value):
            return False
        return isinstance(element.value.read(element.at), Choice)

    def _given(self, left: Read, case: Case) -> Case:
        needs = _needs_of(left, self._name, left.value in case.entered)
        return case if needs is True else case.assuming(needs)

    def _owing(self, right: Read, case: Case, owed: Owed) -> Owed:
        value = right.value
        needs = _needs_of(right, self._name, value in case.entered or self._prover.is_defined(value))
        missing = needs is not True and case.unproved(needs)
        return (*owed, (value, all_of(missing))) if missing else owed

    def _left_to(self, goal: Goal, behind: Read) -> Goal:
        return Goal(behind, goal.right, self._given(goal.left, goal.case), goal.owed)

    def _right_to(self, goal: Goal, behind: Read) -> Goal:
        return Goal(goal.left, behind, goal.case, self._owing(goal.right, goal.case, goal.owed))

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
            yield self._claim("element", equal(ours.formula, theirs.formula), goal)
            return
        yield from self._settled(goal)
        match left.value, right.value:
            case Empty(), Apply(arguments=arguments):  # anything will do, unless it is poison
                self._goals += (Goal(left, Read(argument, right.at), goal.case) for argument in arguments)
            case Apply() as first, Apply() as second if is_same_function(first, second):
                self._goals += (Goal(*pair, goal.case) for pair in paired_arguments(first, second, left.at, right.at))
            case Select() as first, Select() as second:
                self._goals.append(Goal(condition_of(first, left), condition_of(second, right), goal.case))
                for a, b in ((first.then, second.then), (first.otherwise, second.otherwise)):
                    self._goals.append(Goal(Read(a, left.at), Read(b, right.at), goal.case))
            case Load() as first, Load() as second if _read_alike(first, second, right.at):
                self._goals.append(Goal(Read(first.view, left.at), Read(second.view, right.at), goal.case))
                if first.mask and second.mask and second.touches(right.at) is None:
                    self._goals.append(Goal(Read(first.mask, left.at), Read(second.mask, right.at), goal.case))
            case Reduce() as first, Reduce() as second if is_same_function(first, second):
                yield self._reductions(first, second, goal)
            case _:
                yield self._claim("element", same_origin(left, right), goal)

    def _reductions(self, first: Reduce, second: Reduce, goal: Goal) -> Obligation:
        left, right, case, _ = goal
        ours, inner = any_position(first.reduced_sizes, case, "k")
        theirs, fits = matching_position(ours, first.reduced_sizes, second.reduced_sizes, inner)
        sources = Read(first.source, (*left.at, *ours)), Read(second.source, (*right.at, *theirs))
        self._goals.append(Goal(*sources, inner.assuming(fits)))
        self._goals.append(Goal(Read(first.initial, left.at), Read(second.initial, right.at), case))
        return self._claim("element", fits, goal)


def _moved(element: Read, case: Case, least_depth: int) -> Read | None:
    """The element that this one is a copy of, in any case. It may lie under many inserts, down to the given depth."""
    found = element.value.read(element.at)
    if isinstance(element.value, Insert) and isinstance(found, Read):
        return under_static_inserts(found, least_depth)
    if isinstance(found, Choice):
        if not isinstance(found.condition, bool):
            return None
        return found.then if found.condition else found.otherwise
    if found and len(found.at) > len(element.at):  # only splitting an index brings in divisions
        return Read(found.value, tuple(map(case.facts.normal, found.at)))
    return found


def _is_one_element(left: Read, right: Read, case: Case) -> bool:
    """For two elements of one value."""
    value = left.value
    if left.at == right.at:
        return True
    # Both positions are in bounds, so equal flat positions mean one element.
    if value.type != MEMORY and case.facts.equal(linearize(left.at, value.shape), linearize(right.at, value.shape)):
        return True
    return bool(value.depth) and decide(same_position(left, right), case.facts).status == "proved"


def _are_numbers(left: Value, right: Value) -> bool:
    if isinstance(left, Empty) or isinstance(right, (Empty, Poison)):
        return False
    return any(isinstance(value, Tabulate) or value.formula is not None for value in (left, right))


def _read_alike(first: Load, second: Load, at: Shape) -> bool:
    """A mask that is data can only be compared with another mask."""
    return first.memory is second.memory and (second.touches(at) is not None or first.mask is not None)
