"""Gives each parsed op its meaning: binds its operands to values, verifies it, and asks its definition."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rewrite_core.algebra.conditions import at_least, bounded_symbol, less
from rewrite_core.algebra.index import Index, Symbol, as_symbol, inline, symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.ir.composite import Composite, wrap
from rewrite_core.ir.control import Body, Function, JumpsError, LoopRange, Opaque, Require, Statement
from rewrite_core.ir.definition import Context
from rewrite_core.ir.errors import InvalidError, NotModelledError, SuspectError, require
from rewrite_core.ir.instance import Bodies, Instance
from rewrite_core.ir.operation import Block, Effects, Operation, Use
from rewrite_core.ir.primitives import Clobber, Number, Unknown, Value
from rewrite_core.ir.types import INDEX, Type
from rewrite_core.limits import LimitError, OutOfTimeError, check_time
from rewrite_core.syntax.cursor import Cursor, ParseError
from rewrite_core.syntax.document import Document, FunctionEntry
from rewrite_core.syntax.parsed import Parsed, Problem, Repairable
from rewrite_core.syntax.repeats import Repeats


class _TypeClashError(Exception):
    def __init__(self, use: Use, known: Type) -> None:
        super().__init__(f"{use.site.name} has type {known}, but is used here as {use.type}")
        self.use, self.known = use, known


def translate(parsed: Parsed) -> Document:
    document = Document(parsed, problems=list(parsed.problems), complete=parsed.complete)
    translator = _Translator(document)
    try:
        for chunk in parsed.chunks:
            operations = tuple(chunk.operations)
            parameters = tuple(parameter for block in chunk.blocks for parameter in block.parameters)
            document.chunks.append(translator.body(Block("", parameters, operations), ()))
    except OutOfTimeError as error:
        if document.complete:
            document.problems.append(Problem("warning", translator.position, f"reading stopped here: {error}"))
        document.complete = False
    document.statements.sort(key=lambda statement: statement.op.start)
    document.functions.sort(key=lambda entry: entry.statement.op.start)
    return document


def _induction_variable(site: Site, type_: Type, bounds: LoopRange) -> Value:
    """It is `lower + step * n` for some n >= 0, which is how divisibility by the step becomes known."""
    lowers, uppers, step = bounds
    counted = len(lowers) == 1 and inline(step) != 1
    definition = lowers[0] + step * bounded_symbol(f"iteration({site.name})", 0) if counted else None
    symbol = Symbol(site.name, site, definition=definition)
    variable = Unknown.numbered(type_, symbol)
    limits = [*(at_least(symbol.value, lower) for lower in lowers), *(less(symbol.value, upper) for upper in uppers)]
    valid = [used.validity for used in symbols_in([*lowers, *uppers, step]) if used.validity is not True]
    symbol.facts, symbol.counts_loop, symbol.holder = (at_least(step, 1), *limits, *valid), True, variable
    return variable


class _Regions:
    """An op's regions, each given its meaning when it is first asked for."""

    def __init__(self, translator: "_Translator", op: Operation) -> None:
        self.translator, self.op = translator, op
        self.done: dict[int, tuple[Body, ...]] = {}

    def __len__(self) -> int:
        return len(self.op.regions)

    def blocks(self, number: int, ranges: Sequence[LoopRange]) -> tuple[Body, ...]:
        if number not in self.done:
            translator, blocks = self.translator, self.op.regions[number].blocks
            translator.enclosing.append(self.op)
            self.done[number] = tuple(translator.body(block, () if n else ranges) for n, block in enumerate(blocks))
            translator.enclosing.pop()
        return self.done[number]

    def all(self) -> tuple[tuple[Body, ...], ...]:
        return tuple(self.blocks(number, ()) for number in range(len(self)))


class _Translator:
    def __init__(self, document: Document) -> None:
        self.document, self.values = document, document.values
        self.enclosing: list[Operation] = []
        self.position = 0
        self._repeats = Repeats(self.values)

    def body(self, block: Block, ranges: Sequence[LoopRange]) -> Body:
        for number, (site, type_, _) in enumerate(block.parameters):
            if number < len(ranges):
                self.values[site] = _induction_variable(site, type_ or INDEX, ranges[number])
            elif type_:
                self.values[site] = Unknown.of(type_, site)
        statements: list[Statement] = []
        memory: Value = Clobber.new()
        before = memory
        for op in block.operations:
            check_time()
            self.position = op.start
            statements.append(self._statement(op, memory))
            memory = statements[-1].memory_after
        self.document.statements += statements
        last = statements[-1].instance if statements and statements[-1].op.effects == "ends" else None
        arguments = tuple(self.values.get(parameter.site) for parameter in block.parameters)
        return Body(arguments, before, tuple(statements), last.operands if last else (), memory)

    def _statement(self, op: Operation, memory: Value) -> Statement:
        key = self._repeats.key(op) if op.definition and op not in self.document.parsed.unfinished else None
        if key and (statement := self._repeats.repeat(key, op, memory)):
            self.values[op.results[0]] = statement.results[0]
            return statement
        regions = _Regions(self, op) if op.regions else None
        instance, effects, reason, jump = None, op.effects, "", None
        try:
            if op.definition:
                instance = Instance(op.definition, self._bound_fields(op), op.result_types or (), regions or Bodies())
                problems = len(self.document.problems)
                statement = self._with_meaning(op, instance, memory, regions)
                if key and problems == len(self.document.problems):
                    self._repeats.remember(key, statement)
                return statement
        except OutOfTimeError:
            raise
        except NotModelledError as error:
            reason, jump = str(error), error.jump if isinstance(error, JumpsError) else None
            if isinstance(error, SuspectError):
                self.document.problems.append(Problem("warning", op.name_start, f"{op.name}: {error}"))
        except (InvalidError, ParseError, LimitError, _TypeClashError) as error:
            self._report(op, instance, error)
            effects = "any"
        return self._opaque(op, memory, Opaque(_actual(effects, op), regions.all() if regions else (), reason, jump))

    def _report(self, op: Operation, instance: Instance | None, error: Exception) -> None:
        problem = Problem("error", op.name_start, f"{op.name}: {error}")
        if op in self.document.parsed.unfinished:
            problem, joint = self.document.parsed.unfinished[op]
            problem = replace(problem, repairable=Repairable(op, instance, joint) if instance else None)
        elif isinstance(error, _TypeClashError):
            span = error.use.type_span
            problem = replace(problem, position=error.use.start, replacement=span and (*span, str(error.known)))
        elif instance and isinstance(error, InvalidError):
            problem = replace(problem, repairable=Repairable(op, instance))
        self.document.problems.append(problem)

    def _opaque(self, op: Operation, memory: Value, action: Opaque) -> Statement:
        for use in op.operands:
            if use.type and use.site not in self.values:
                self.values[use.site] = Unknown.of(use.type, use.site)
            elif use.type and not op.definition and self.values[use.site].type.surely_differs(use.type):
                self._report(op, None, _TypeClashError(use, self.values[use.site].type))
        if not op.definition or action.reason:  # the type of an op with an error is in doubt
            for site, type_ in zip(op.results, op.result_types or (), strict=False):
                self.values[site] = Unknown.of(type_, site)
        leaves_memory = action.effects in ("pure", "traps", "reads", "ends")
        return Statement(op, None, (), (action,), memory if leaves_memory else Clobber.new(), None)

    def _value(self, use: Use) -> Value:
        value = self.values.get(use.site)
        if not use.type and use.type_span:  # reading it again gives the error
            parsed = self.document.parsed
            types = parsed.types_at(use.start)
            types.read(Cursor(parsed.source.code, types.limits, *use.type_span))
        if value is None:
            if not use.type:
                raise NotModelledError(f"the type of {use.site.name} is not known")
            value = self.values[use.site] = Unknown.of(use.type, use.site)
        elif use.type and value.type is not use.type and value.type != use.type:
            if not value.type.surely_differs(use.type):
                raise NotModelledError(f"it is not known whether {value.type} is {use.type}")
            raise _TypeClashError(use, value.type)
        return value

    def _bound(self, entry: Use, as_index: bool) -> Value | Index:
        value = self._value(entry)
        if not as_index:
            return value
        if value.type != INDEX:
            raise InvalidError(f"{value.name} has type {value.type}, but must be an index here")
        return value.number

    def _bound_fields(self, op: Operation) -> dict[str, Any]:
        assert op.definition
        fields = dict(op.fields)
        for name, kind, count in op.definition.format.slots:
            found, as_index = fields[name], kind == "index"
            if count == "many" and found and Use in map(type, found):
                fields[name] = tuple([self._bound(e, as_index) if type(e) is Use else e for e in found])
            elif type(found) is Use:
                fields[name] = self._bound(found, as_index)
        return fields

    def _with_meaning(self, op: Operation, instance: Instance, memory: Value, regions: _Regions | None) -> Statement:
        definition = instance.definition
        require(op not in self.document.parsed.unfinished, "its result type is missing")
        if op.result_types is None:
            if op.generic:
                raise NotModelledError("its result type is not understood")
            inferred = next(iter(definition.infer(instance)), None)
            instance = Instance(definition, instance.fields, inferred.types if inferred else (), instance.regions)
        definition.verify(instance)
        count = len(instance.result_types)
        if len(op.results) != count and (op.results or op.name_start != op.start):
            raise InvalidError(f"it has {count} results, but {len(op.results)} are named")
        context = Context(memory, op.results)
        given = definition.meaning(instance, context)
        if len(given) != count:
            raise InvalidError(f"it has {len(given)} results, not {count}")
        for ending, message in context.mismatches:
            self.document.problems.append(Problem("error", ending.name_start, f"{ending.name}: {message}"))
        if regions:
            instance = Instance(definition, instance.fields, instance.result_types, Bodies(regions.all()))
        results, memory_after = self._named_results(op, instance, given, memory, context)
        subject = results[0] if len(results) == len(op.results) == 1 else None
        if not results and memory_after is not memory and isinstance(memory_after, Composite):
            subject = memory_after
        statement = Statement(op, instance, results, tuple(context.actions), memory_after, subject)
        for action in context.actions:
            if isinstance(action, Function):
                self.document.functions.append(FunctionEntry(statement, action, tuple(self.enclosing)))
        return statement

    def _named_results(
        self, op: Operation, instance: Instance, given: Sequence[Value], memory: Value, context: Context
    ) -> tuple[tuple[Value, ...], Value]:
        """The results, and the memory after the op."""
        results, memory_after = list(given), context.memory
        writes = memory_after is not memory and not isinstance(memory_after, Clobber)
        bare = [_stays_bare(value, op, instance, context) for value in given]
        if writes or not all(bare):
            wrapped = wrap(instance, given, memory, context)
            results = [value if is_bare else whole for value, is_bare, whole in zip(given, bare, wrapped, strict=False)]
            if writes:
                line, column = self.document.source.locate(op.start)
                memory_after = wrapped[-1].named(Site(f"{op.name}@{line}:{column}", op.start))
        for number, site in enumerate(op.results):
            if results[number].site is not site:
                results[number] = results[number].named(site)
            self.values[site] = results[number]
            if context.actions and isinstance(results[number], Number):
                _note_facts(results[number], context)
        return tuple(results), memory_after


def _stays_bare(value: Value, op: Operation, instance: Instance, context: Context) -> bool:
    if value.site:
        return value.site in op.results
    if isinstance(value, Number):
        return not context.requirements
    spelling = instance.definition.spelling
    return bool(spelling and type(value) is spelling.primitive and not context.actions and not context.requirements)


def _note_facts(result: Value, context: Context) -> None:
    """What would have been undefined at once holds wherever the result exists."""
    if symbol := as_symbol(result.number):
        symbol.facts = tuple(action.requirement.condition for action in context.actions if isinstance(action, Require))


def _actual(effects: Effects, op: Operation) -> Effects:
    """An op that reads or writes memory does neither where all its operands are known to be something else."""
    types = [use.type for use in op.operands]
    if effects in ("reads", "writes") and any(inner.effects not in ("pure", "ends") for inner in op.inner):
        return "any"
    if effects in ("reads", "writes") and op.definition and types and all(t and t.kind != "memref" for t in types):
        return "pure" if op.results and all(t.kind != "memref" for t in op.result_types or ()) else effects
    return effects
