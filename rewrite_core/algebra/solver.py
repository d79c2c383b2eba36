"""Hands conditions to z3."""

from typing import Any, Literal

from rewrite_core.algebra.conditions import AllOf, AnyOf, Condition, NonNegative, Zero, indices_in
from rewrite_core.algebra.index import Atom, Index, Symbol, atoms_in, terms_of
from rewrite_core.algebra.search import Model
from rewrite_core.limits import check_time, remembered, seconds_left

# Verdicts repeat because z3's own work counter stops it. The clock is only a backstop.
WORK_LIMIT = 3_000_000
MOST_SECONDS = 4.0
SCRIPTS_REMEMBERED = 128


def _number(number: int) -> str:
    return str(number) if number >= 0 else f"(- {-number})"


def _term(index: Index, names: dict[Atom, str]) -> str:
    terms = (" ".join([_number(c), *(names[atom] for atom in monomial)]) for monomial, c in terms_of(index).items())
    return f"(+ 0 {' '.join(f'(* 1 {term})' for term in terms)})"


def _formula(condition: Condition, names: dict[Atom, str]) -> str:
    match condition:
        case NonNegative(index) | Zero(index):
            return f"({'=' if isinstance(condition, Zero) else '>='} {_term(index, names)} 0)"
        case AllOf(parts) | AnyOf(parts):
            return f"({'and' if isinstance(condition, AllOf) else 'or'} {' '.join(_formula(p, names) for p in parts)})"
    return "true" if condition else "false"


def _script(conditions: list[Condition], names: dict[Atom, str]) -> str:
    lines = []
    for atom, name in names.items():
        lines.append(f"(declare-const {name} Int)")
        if isinstance(atom, Symbol):
            continue
        a, b = _term(atom.left, names), _term(atom.right, names)
        rest = f"(- {a} (* {b} {name}))"
        if atom.kind == "min":
            lines.append(f"(assert (= {name} (ite (<= {a} {b}) {a} {b})))")
        elif atom.kind == "when":
            lines.append(f"(assert (= {name} (ite (>= {a} 0) {b} 0)))")
        else:  # SMT-LIB's div rounds up for a negative divisor and leaves 0 open, so the floor is spelled out
            positive, negative = f"(and (<= 0 {rest}) (< {rest} {b}))", f"(and (< {b} {rest}) (<= {rest} 0))"
            lines.append(f"(assert (ite (> {b} 0) {positive} (ite (< {b} 0) {negative} (= {name} 0))))")
    return "\n".join([*lines, *(f"(assert {_formula(condition, names)})" for condition in conditions)])


def solve(conditions: list[Condition], smallest: bool) -> Model | Literal["unsatisfiable", "unknown"]:
    names = {atom: f"x{number}" for number, atom in enumerate(atoms_in(indices_in(conditions)))}
    symbols = sorted((atom for atom in names if isinstance(atom, Symbol)), key=lambda symbol: symbol.order)
    try:
        found = _solved(_script(conditions, names), tuple([names[symbol] for symbol in symbols]), smallest)
    except _UndecidedError:
        return "unknown"
    return "unsatisfiable" if found is None else dict(zip(symbols, found, strict=True))


class _UndecidedError(Exception):
    """It may be for want of time, so it is not remembered."""


@remembered(SCRIPTS_REMEMBERED)
def _solved(script: str, names: tuple[str, ...], smallest: bool) -> tuple[int, ...] | None:
    """A script holds no name of the input, so a model's layers and a log's dumps ask the same again and again."""
    import z3

    context = z3.Context()  # a context that threads share crashes
    solver = z3.SimpleSolver(ctx=context)
    solver.set(rlimit=WORK_LIMIT, ctrl_c=False)  # z3 would swallow Ctrl-C, and answer "unknown"
    solver.from_string(script)
    variables = [z3.Int(name, context) for name in names]

    def attempt(*extra: Any) -> tuple[int, ...] | None:
        check_time()
        solver.set(timeout=max(1, int(min(MOST_SECONDS, seconds_left()) * 1000)))
        answer = solver.check(*extra)
        if answer == z3.sat:
            found = solver.model()
            return tuple([found.eval(variable, True).as_long() for variable in variables])
        check_time()
        if answer != z3.unsat and not extra:
            raise _UndecidedError
        return None

    model = attempt()
    for number, variable in enumerate(variables):
        if not smallest or model is None:
            break
        low = 0
        while low < abs(model[number]):
            # Doubling from below reaches the usual small answer in a few calls, and a huge one in twice its bits.
            bound = min(2 * low + 1, (low + abs(model[number])) // 2)
            smaller = attempt(variable <= bound, variable >= -bound)
            model, low = (model, bound + 1) if smaller is None else (smaller, low)
        solver.add(variable == model[number])
    return model
