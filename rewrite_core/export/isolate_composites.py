"""Writes ops that have regions or touch memory as a function of their own, under the same terms as `isolate`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rewrite_core.algebra.index import symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.chain.function import function_text
from rewrite_core.dialects import instance_of, print_op
from rewrite_core.export.isolate import NOT_A_FUNCTION, PlainNames, UnexportableError, stock_type
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Constant, Number, Value
from rewrite_core.ir.types import MEMORY, Type
from rewrite_core.llvm.v22.indices import constant
from rewrite_core.syntax.printer import Printer

# No other string, no comment, and no word in capitals that lit or FileCheck could take for a directive.
_PLAIN_TEXT = re.compile(r"""(?:"parallel"|"reduction"|[a-z0-9_%^#?.,:=<>(){}\[\]*+\- \n]|(?<=[0-9a-fxM])[A-FMN])*+""")


@dataclass(frozen=True)
class _StockPrinter(Printer):
    def type(self, type_: Type) -> str:
        stock, _ = stock_type(type_)
        if stock.element != type_.element:
            raise UnexportableError("it has an element type that stock LLVM may not read")
        return str(stock)


class CompositeIsolation:
    """What the ops and their regions use from outside becomes an argument, or a constant if it is one."""

    def __init__(self, ops: Sequence[Value]) -> None:
        self._plain_names = PlainNames()
        self._names: dict[Site, str] = {}
        self._arguments: list[str] = []
        self._constants: list[str] = []
        self._lines: list[str] = []
        self._printer = _StockPrinter(name_of=self._names.__getitem__)
        for op in ops:
            self._declare_operands(instance := instance_of(op))
            results = [] if op.type is MEMORY else [self._define(op)]
            self._lines += self._printer.op(instance, results).split("\n")
        if not _PLAIN_TEXT.fullmatch("\n".join([*self._constants, *self._lines])):
            raise UnexportableError("its ops have attributes that are not plain words and numbers")

    def function(self, name: str, results: Sequence[Value]) -> str:
        printer, values = self._printer, [result for result in results if result.type is not MEMORY]
        returned = [(printer.name(value), printer.type(value.type)) for value in values]
        return function_text(name, self._arguments, [*self._constants, *self._lines], returned)

    def _define(self, value: Value | None) -> str:
        if not value or not value.site:
            raise UnexportableError(NOT_A_FUNCTION)
        self._names[value.site] = self._plain_names.fresh(value.name)
        return self._names[value.site]

    def _declare(self, value: Value, number: int | None) -> None:
        if value.site in self._names:
            return
        name, type_ = self._define(value), self._printer.type(value.type)
        if number is not None:
            self._constants.append(f"{name} = arith.constant {number} : {type_}")
        elif isinstance(value, Constant) and value.type.kind == "scalar":
            self._constants.append(f"{name} = {print_op(value, self._printer).partition(' = ')[2]}")
        else:
            self._arguments.append(f"{name}: {type_}")

    def _declare_operands(self, op: Instance) -> None:
        for operand in op.operands:
            self._declare(operand, constant(operand.number) if isinstance(operand, Number) else None)
        for symbol in symbols_in(op.index_operands):
            if symbol.site and symbol.dim is None:
                self._declare(symbol.holder, constant(symbol.value))
        for body in map(op.body, range(len(op.regions))):
            for argument in body.arguments:
                self._define(argument)
            for statement in body.statements:
                if not statement.instance:
                    raise UnexportableError(f"a region holds {statement.name}, which is not modelled")
                self._declare_operands(statement.instance)
                for result in statement.results:
                    self._define(result)
