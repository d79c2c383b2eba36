"""Index expressions and the quick reasoning about them, against plain integers."""

import itertools
import operator
import random

import pytest

from rewrite_core.algebra import index
from rewrite_core.algebra.conditions import all_of, any_of, at_least, equal, holds, map_indices, negation, unequal
from rewrite_core.algebra.decide import decide
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import Symbol, evaluate, substitute
from rewrite_core.algebra.notation import show, show_condition
from rewrite_core.algebra.solver import solve
from rewrite_core.limits import Limits
from rewrite_core.syntax.assumptions import parse_assumption

SYMBOLS = [Symbol(name) for name in ("%a", "%b", "%c")]
POINTS = [dict(zip(SYMBOLS, values, strict=True)) for values in itertools.product(range(-3, 7), repeat=3)]
OPERATIONS = [
    *[(operator.add, operator.add), (operator.sub, operator.sub), (operator.mul, operator.mul)] * 2,
    (index.floordiv, lambda a, b: b and a // b),
    (index.ceildiv, lambda a, b: b and -(-a // b)),
    (index.mod, lambda a, b: a % b if b else a),
    (index.minimum, min),
    (index.maximum, max),
]


def random_expression(rng, depth):
    """An expression, and a plain function that computes it."""
    if not depth or rng.random() < 0.15:
        symbol, number = rng.choice(SYMBOLS), rng.randint(-3, 8)
        return (symbol.value, lambda point: point[symbol]) if rng.random() < 0.65 else (number, lambda _: number)
    symbolic, plain = rng.choice(OPERATIONS)
    (left, of_left), (right, of_right) = random_expression(rng, depth - 1), random_expression(rng, rng.randrange(depth))
    return symbolic(left, right), lambda point: plain(of_left(point), of_right(point))


def random_condition(rng, depth=2):
    if rng.random() < 0.2:
        return rng.choice([all_of, any_of])([random_condition(rng, 1), random_condition(rng, 1)])
    relation = rng.choice([at_least, at_least, at_least, equal, unequal])
    return relation(random_expression(rng, depth)[0], random_expression(rng, 1)[0])


def random_facts(rng):
    """Conditions that keep every symbol among `POINTS`, and the points that satisfy them."""
    known = [random_condition(rng) for _ in range(rng.randint(0, 3))]
    for symbol in SYMBOLS:
        known += [at_least(symbol.value, rng.choice([-3, 0, 0, 1])), at_least(6, symbol.value)]
    return known, [point for point in POINTS if all(holds(condition, point) for condition in reversed(known))]


def test_expressions_compute_what_integers_do():
    rng = random.Random(1)
    for _ in range(1000):
        expression, plain = random_expression(rng, 4)
        for point in rng.sample(POINTS, 6):
            assert evaluate(expression, point) == substitute(expression, point.get) == plain(point), show(expression)


def test_what_facts_show_is_true():
    rng, shown = random.Random(2), 0
    for _ in range(150):
        known, points = random_facts(rng)
        facts = Facts(known)
        assert not (facts.contradictory and points)
        points = rng.sample(points, min(len(points), 60))
        for _ in range(8):
            expression, claim = random_expression(rng, 3)[0], random_condition(rng)
            normal, (low, high) = facts.normal(expression), facts.interval(expression)
            assert all(low <= evaluate(normal, point) == evaluate(expression, point) <= high for point in points)
            if facts.proves(claim, splits=2):
                shown += bool(points) and claim is not True
                assert all(holds(claim, point) for point in points), show_condition(claim)
    assert shown > 100


def test_decisions_and_z3_agree_with_trying_every_point():
    rng = random.Random(3)
    for _ in range(60):
        (known, points), claim = random_facts(rng), random_condition(rng)
        true = all(holds(claim, point) for point in points)
        decision = decide(claim, Facts(known))
        assert decision.status == ("proved" if true else "refuted")
        assert true or (decision.model in points and not holds(claim, decision.model))
        assert (solve([*known, negation(claim)], smallest=False) == "unsatisfiable") == true


def test_z3_finds_the_smallest_solution_however_large():
    x = SYMBOLS[0]
    conditions = [at_least(x.value, 2**40), equal(index.mod(x.value, 1000), 7)]
    assert solve(conditions, smallest=True) == {x: 2**40 + (7 - 2**40) % 1000}


def test_a_shown_condition_reads_back_with_the_same_meaning():
    rng, by_name = random.Random(4), {symbol.name: symbol.value for symbol in SYMBOLS}
    for _ in range(400):
        if isinstance(condition := random_condition(rng, 3), bool):
            continue
        parsed = parse_assumption(show_condition(condition), Limits()).condition
        again = map_indices(parsed, lambda expression: substitute(expression, lambda symbol: by_name[symbol.name]))
        assert all(holds(again, point) == holds(condition, point) for point in rng.sample(POINTS, 30))


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (index.mod(SYMBOLS[0].value, 12), "%a mod 12"),
        (index.mod(SYMBOLS[0].value * 4, 12), "(%a mod 3)*4"),
        (index.floordiv(SYMBOLS[0].value * 8 + 3, 4), "%a*2"),
        (index.floordiv(index.floordiv(SYMBOLS[0].value, 4), 3), "%a floordiv 12"),
    ],
)
def test_expressions_are_shown_in_their_short_form(expression, text):
    assert show(expression) == text
