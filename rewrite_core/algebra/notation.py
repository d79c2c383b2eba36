"""Index expressions and conditions as text, in the notation of affine maps."""

from collections.abc import Callable, Iterable, Sequence

from rewrite_core.algebra.conditions import AllOf, AnyOf, Condition, NonNegative, Zero, map_indices
from rewrite_core.algebra.geometry import Window, weights
from rewrite_core.algebra.index import Atom, Compound, Index, Poly, Symbol, as_symbol, substitute, terms_of

Names = Callable[[Symbol], str]
# A coefficient, the factor's text ("" for the constant), and whether the factor needs brackets when multiplied.
Term = tuple[int, str, bool]


def _own_name(symbol: Symbol) -> str:
    return symbol.name


def _remainder(index: Index) -> tuple[int, Compound, Index] | None:
    """Finds `k * (a mod b) + rest` in an expression, where that is shorter."""
    terms = terms_of(index)
    for monomial, coefficient in terms.items():
        for atom in monomial:
            if isinstance(atom, Compound) and atom.kind == "floordiv":
                multiple = Poly({(atom,): 1}) * atom.right
                unit = terms_of(multiple).get(monomial)
                if unit and coefficient % unit == 0:
                    factor = -coefficient // unit
                    rest = index - (atom.left - multiple) * factor
                    if sum(map(bool, terms_of(rest))) < sum(map(bool, terms)) - isinstance(atom.left, Poly):
                        return factor, atom, rest
    return None


def _terms(index: Index, names: Names) -> list[Term]:
    if found := _remainder(index):
        factor, atom, rest = found
        return [
            (factor, f"{show_factor(atom.left, names)} mod {show_factor(atom.right, names)}", True),
            *_terms(rest, names),
        ]
    terms = []
    for monomial, coefficient in sorted(terms_of(index).items(), key=lambda term: (not term[0], term[1] < 0)):
        if len(monomial) == 1 and isinstance(monomial[0], Symbol):
            terms.append((coefficient, names(monomial[0]), False))
            continue
        factors = [(_atom(atom, names), isinstance(atom, Compound) and atom.kind == "floordiv") for atom in monomial]
        if len(factors) == 1 and (larger := _as_maximum(monomial[0], names)):
            terms.append((-coefficient, larger, False))
        elif len(factors) == 1:
            terms.append((coefficient, *factors[0]))
        elif coefficient:
            terms.append((coefficient, "*".join(f"({text})" if loose else text for text, loose in factors), False))
    return terms


def _as_maximum(atom: Atom, names: Names) -> str | None:
    """`min(0, a)` is the negative of `max(0, -a)`, which is how people write it."""
    if isinstance(atom, Compound) and atom.kind == "min" and 0 in (atom.left, atom.right):
        return f"max(0, {show(-atom.left - atom.right, names)})"
    return None


def _atom(atom: Atom, names: Names) -> str:
    if isinstance(atom, Symbol):
        return names(atom)
    if atom.kind == "when":
        return f"({show(atom.right, names)} if {show(atom.left, names)} >= 0 else 0)"
    if atom.kind == "min":
        return f"min({show(atom.left, names)}, {show(atom.right, names)})"
    return f"{show_factor(atom.left, names)} floordiv {show_factor(atom.right, names)}"


def _sum(terms: Iterable[Term]) -> str:
    text = ""
    for coefficient, factor, loose in terms:
        bracketed = f"({factor})" if loose and (abs(coefficient) != 1 or (coefficient < 0 and not text)) else factor
        if not factor:
            term = str(abs(coefficient))
        else:
            term = bracketed if abs(coefficient) == 1 else f"{bracketed}*{abs(coefficient)}"
        if text:
            text += f" - {term}" if coefficient < 0 else f" + {term}"
        else:
            text = f"-{term}" if coefficient < 0 else term
    return text or "0"


def show(index: Index, names: Names = _own_name) -> str:
    if isinstance(index, int):
        return str(index)
    return names(symbol) if (symbol := as_symbol(index)) else _sum(_terms(index, names))


def show_factor(index: Index, names: Names = _own_name) -> str:
    """Like `show`, with brackets where the text could not stand in a product."""
    if isinstance(index, int):
        return str(index) if index >= 0 else f"({index})"
    terms = _terms(index, names)
    plain = len(terms) == 1 and terms[0][0] == 1 and not terms[0][2] and all(len(m) == 1 for m in index.terms)
    return _sum(terms) if plain else f"({_sum(terms)})"


def show_shape(shape: Iterable[Index]) -> str:
    sizes = list(shape)
    joint = " x " if Poly in map(type, sizes) else "x"
    return joint.join(map(show_factor, sizes)) or "rank 0"


def show_list(indices: Iterable[Index]) -> str:
    return f"[{', '.join(map(show, indices))}]"


def show_series(words: Sequence[str], joint: str = "and") -> str:
    """Such as `a, b and c`."""
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {joint} {words[-1]}"


def show_window(window: Window) -> str:
    text = f"{show_shape(part.size for part in window)} at {show_list(part.offset for part in window)}"
    if any(part.stride != 1 for part in window):
        text += f" with strides {show_list(part.stride for part in window)}"
    return text


def show_linearization(index: Sequence[Index], shape: Sequence[Index]) -> str:
    """The sum that gives a flat index, such as `1*8 + 2`."""
    pairs = zip(index, weights(shape), strict=True)
    return " + ".join(show_factor(i) if w == 1 else f"{show_factor(i)}*{show_factor(w)}" for i, w in pairs) or "0"


def show_working(working: str, result: Index) -> str:
    return working if working == show(result) else f"{working} = {show(result)}"


def _comparison(index: Poly, relation: str, mirrored: str) -> str:
    terms = _terms(index, _own_name)
    if all(coefficient < 0 for coefficient, factor, _ in terms if factor):
        terms, relation = [(-coefficient, factor, loose) for coefficient, factor, loose in terms], mirrored
    left = [term for term in terms if term[1] and term[0] > 0]
    right = [(-coefficient, factor, loose) for coefficient, factor, loose in terms if not factor or coefficient < 0]
    return f"{_sum(left)} {relation} {_sum(right)}"


def show_condition(condition: Condition) -> str:
    """Text that the reader of assumptions accepts again, so it names only values of the input."""
    return _condition(map_indices(condition, lambda index: substitute(index, lambda symbol: symbol.original)))


def _condition(condition: Condition) -> str:
    match condition:
        case NonNegative(index):
            return _comparison(index, ">=", "<=")
        case Zero(index):
            return _comparison(index, "==", "==")
        case AnyOf((NonNegative(below), NonNegative(above))) if below + above == -2 and isinstance(
            hole := above + 1, Poly
        ):
            return _comparison(hole, "!=", "!=")
        case AllOf(parts) | AnyOf(parts):
            nested = [(_condition(part), isinstance(part, (AllOf, AnyOf))) for part in parts]
            joint = " and " if isinstance(condition, AllOf) else " or "
            return joint.join(f"({text})" if compound else text for text, compound in nested)
    return "true" if condition else "false"
