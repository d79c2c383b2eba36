"""Follows Python code through its syntax tree. Nothing of it is ever run."""

import ast
from collections.abc import Callable
from typing import NamedTuple

from rewrite_core.algebra.conditions import bounded_symbol
from rewrite_core.algebra.facts import Facts
from rewrite_core.algebra.index import product
from rewrite_core.algebra.site import Site
from rewrite_core.ir.primitives import Value
from rewrite_core.limits import LimitError, Limits, OutOfTimeError, check_time
from rewrite_core.views import memrefs
from rewrite_core.views.arithmetic import combine, negate
from rewrite_core.views.calls import PROPERTIES, bound, find_op, following, run
from rewrite_core.views.code import ONLY_SIMPLE_STATEMENTS, Code, CodeError
from rewrite_core.views.indexing import index
from rewrite_core.views.report import Library
from rewrite_core.views.sources import SOURCES, new_array
from rewrite_core.views.step import ArrayStep, RaisesError, UnsupportedError

MOST_STEPS = 1000
_ONLY_PRINTED = "unknown"  # stands for a value that code may print, but that no op takes
HOW_TO_START = "start from an array such as np.zeros((8, 16)) or torch.empty(8, 16)"


class Member(NamedTuple):
    """A library, or a dotted name in it."""

    library: Library
    path: str = ""


def _member(name: str) -> Member:
    package, _, path = name.partition(".")
    if package not in ("numpy", "torch"):
        raise UnsupportedError(f"only numpy and torch are read, and not {package}")
    return Member("numpy" if package == "numpy" else "torch", path)


class Reader:
    """A value is an `Index`, a tuple, a slice, a string, None, `...`, a `Member` or an `ArrayStep`."""

    def __init__(self, code: Code, limits: Limits) -> None:
        self._code, self._limits = code, limits
        self._names: dict[str, object] = {"np": Member("numpy"), "numpy": Member("numpy"), "torch": Member("torch")}
        self.steps: list[ArrayStep] = []

    def read(self) -> None:
        for statement in self._code.parse().body:
            self._located(statement, self._statement)

    def _located(self, node: ast.stmt | ast.expr, action: Callable[..., object]) -> object:
        check_time()
        try:
            return action(node)
        except OutOfTimeError:
            raise
        except (UnsupportedError, RaisesError, LimitError) as error:
            raise CodeError(str(error), *self._code.place(node)) from None

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import(names=names):
                for alias in names:
                    imported = alias.name if alias.asname else alias.name.partition(".")[0]
                    self._names[alias.asname or imported] = _member(imported)
            case ast.ImportFrom(module=str(module), names=names):
                self._names |= {alias.asname or alias.name: _member(f"{module}.{alias.name}") for alias in names}
            case ast.Assign(targets=targets, value=value):
                found = self._value(value)
                for target in targets:
                    self._assign(target, found)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self._value(value))
            case ast.Expr(value=ast.Call(func=ast.Name(id="print"), args=arguments)):
                self._values(arguments)
            case ast.Expr(value=value) | ast.Return(value=ast.expr() as value):
                self._value(value)
            case _:
                raise UnsupportedError(ONLY_SIMPLE_STATEMENTS)

    def _assign(self, target: ast.expr, value: object) -> None:
        if isinstance(target, ast.Name):
            self._names[target.id] = value
        elif not isinstance(target, (ast.Tuple, ast.List)):
            raise UnsupportedError("only names can be assigned to")
        elif not isinstance(value, tuple) or len(value) != len(target.elts):
            raise UnsupportedError(f"the right side does not have {len(target.elts)} parts")
        else:
            for name, part in zip(target.elts, value, strict=True):
                self._assign(name, part)

    def _value(self, node: ast.expr) -> object:
        return self._located(node, self._expression)

    def _values(self, nodes: list[ast.expr]) -> tuple[object, ...]:
        values: list[object] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                values.append(self._value(node))
            elif isinstance(found := self._value(node.value), tuple):
                values += found
            else:
                raise UnsupportedError("only a tuple can follow *")
            if len(values) > 2 * self._limits.rank:
                raise LimitError(f"it has more entries than the rank limit of {self._limits.rank}")
        return tuple(values)

    def _tuple(self, parts: list[ast.expr]) -> tuple[object, ...]:
        values = self._values(parts)
        if any(isinstance(value, tuple) for value in values):
            raise UnsupportedError("a tuple inside a tuple is not read")
        return values

    def _expression(self, node: ast.expr) -> object:
        match node:
            case ast.Constant(value=int(number)) if abs(number) >= 2**63:
                raise LimitError("the number does not fit in 64 bits")
            case ast.Constant(value=value) if isinstance(value, (int, str)) or value in (None, Ellipsis):
                return value
            case ast.Name(id=name):
                return self._name(name, 1)
            case ast.Tuple(elts=parts) | ast.List(elts=parts):
                return self._tuple(parts)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return negate(self._value(operand))
            case ast.BinOp(left=left, op=op, right=right):
                return combine(op, self._value(left), self._value(right), self._limits)
            case ast.Slice(lower=lower, upper=upper, step=pace):
                return slice(*(part and self._value(part) for part in (lower, upper, pace)))
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript():
                return self._subscript(node)
            case ast.Call():
                return self._call(node)
        raise UnsupportedError("only whole numbers, names, tuples, indexing and the listed ops are read")

    def _name(self, name: str, lowest: int) -> object:
        """A name that nothing defines is a number that is not known, but is at least `lowest`."""
        if name not in self._names:
            in_mlir = name if name.isascii() else f"n{len(self._names)}"
            self._names[name] = bounded_symbol(name, lowest, Site(f"%{in_mlir}", 0))
        return self._names[name]

    def _owner(self, node: ast.expr) -> object:
        """What stands before a dot or a bracket, which cannot be an unknown number."""
        if isinstance(node, ast.Name) and node.id not in self._names:
            raise CodeError(f"{node.id} is not defined; {HOW_TO_START}", *self._code.place(node))
        return self._value(node)

    def _run(self, step: ArrayStep, op: Callable[[ArrayStep], Value]) -> ArrayStep:
        self.steps.append(step)
        if len(self.steps) > MOST_STEPS:
            raise LimitError(f"the code has more than {MOST_STEPS} steps")
        return run(step, op, self._limits)

    def _after(self, array: ArrayStep, operand: ast.expr, node: ast.expr) -> ArrayStep:
        """A step that does not continue the one before it is quoted with its operand."""
        code = self._code.suffix(operand, node) if array is self.steps[-1] else self._code.text(node)
        return following(array, code, self._code.place(node)[0])

    def _attribute(self, node: ast.Attribute) -> object:
        owner, name = self._owner(node.value), node.attr
        if isinstance(owner, Member):
            return owner._replace(path=f"{owner.path}.{name}".lstrip("."))
        if not isinstance(owner, ArrayStep):
            raise UnsupportedError(f"what stands before .{name} is not an array")
        if name in PROPERTIES:
            return self._run(self._after(owner, node.value, node), PROPERTIES[name])
        measures = {"shape": owner.shape, "ndim": owner.rank, "size": product(owner.shape), "strides": _ONLY_PRINTED}
        if name not in measures:
            raise UnsupportedError(
                f"the attribute {name} is not read; those of an array are T, mT, shape, ndim and size"
            )
        return measures[name]

    def _subscript(self, node: ast.Subscript) -> object:
        owner = self._owner(node.value)
        parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        for part in parts:  # a name that first appears as a position may be 0
            if isinstance(start := part.lower if isinstance(part, ast.Slice) else part, ast.Name):
                self._name(start.id, 0)
        values = self._values(parts)
        if isinstance(owner, ArrayStep):
            return self._run(self._after(owner, node.value, node), bound(index, values, {}))
        try:
            return owner[values[0] if len(values) == 1 else values]  # type: ignore[index]
        except (TypeError, IndexError, ValueError):
            raise UnsupportedError("only an array, or a tuple by a number in range, can be indexed") from None

    def _call(self, node: ast.Call) -> object:
        if isinstance(node.func, ast.Attribute):
            owner, name = self._owner(node.func.value), node.func.attr
        else:
            owner, name = self._owner(node.func), ""
        arguments = self._values(node.args)
        keywords = {keyword.arg or "**": self._keyword(keyword) for keyword in node.keywords}
        if isinstance(owner, Member):
            return self._function(node, owner.library, f"{owner.path}.{name}".strip("."), arguments, keywords)
        if not isinstance(owner, ArrayStep) or not isinstance(node.func, ast.Attribute):
            raise UnsupportedError("only the functions of NumPy and PyTorch, and the methods of arrays, can be called")
        if owner.library == "torch" and name in _MEASURES:
            return _MEASURES[name](owner, *arguments[:1])
        op = bound(find_op(owner.library, name, is_method=True), arguments, keywords)
        return self._run(self._after(owner, node.func.value, node), op)

    def _keyword(self, keyword: ast.keyword) -> object:
        """What does not bear on the layout may be anything."""
        if keyword.arg in ("dtype", "device"):
            return self._code.text(keyword.value).strip("'\"")
        return self._value(keyword.value)

    def _function(
        self, node: ast.Call, library: Library, path: str, arguments: tuple[object, ...], keywords: dict[str, object]
    ) -> ArrayStep:
        code, line, name = self._code.text(node), self._code.place(node)[0], path.removeprefix("random.")
        if name in SOURCES:
            plain = [argument.path if isinstance(argument, Member) else argument for argument in arguments]
            step = ArrayStep(library, memrefs.allocated((), "f32"), Facts(), None, code, line, "source")
            return self._run(step, lambda step: new_array(step, name, plain, keywords))
        op = find_op(library, path, is_method=False)
        if not arguments or not isinstance(array := arguments[0], ArrayStep) or array.library != library:
            raise UnsupportedError("its first argument must be an array of the same library")
        if not isinstance(node.args[0], ast.Name):
            code = self._code.without(node.args[0], node)
        return self._run(following(array, code, line), bound(op, arguments[1:], keywords))


def _size(array: ArrayStep, dim: object = None) -> object:
    return array.shape if dim is None or not array.rank else array.shape[array.axis(dim)]


_MEASURES: dict[str, Callable[..., object]] = {
    "size": _size,
    "numel": lambda array, *_: product(array.shape),
    "dim": lambda array, *_: array.rank,
    "stride": lambda *_: _ONLY_PRINTED,
    "is_contiguous": lambda *_: _ONLY_PRINTED,
}
