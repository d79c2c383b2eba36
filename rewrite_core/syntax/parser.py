"""The one parser. It gives every op, in whatever syntax, its operands, results, regions and effects."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from rewrite_core.ir.definition import OpDefinition
from rewrite_core.ir.operation import Block, Effects, Operation, Parameter, Region, Use
from rewrite_core.ir.scope import Binding, Scope
from rewrite_core.ir.types import INDEX
from rewrite_core.limits import LimitError, Limits, OutOfTimeError, check_time
from rewrite_core.syntax.attribute_reader import AttributeReader
from rewrite_core.syntax.copies import Copier, Original, passage_at
from rewrite_core.syntax.cursor import NAME, OP_NAME, STATEMENT, Cursor, ParseError
from rewrite_core.syntax.format import Format
from rewrite_core.syntax.generic import read_generic, sort_into_fields
from rewrite_core.syntax.habits import note_printing_version
from rewrite_core.syntax.name_table import NameTable
from rewrite_core.syntax.op_reader import OpReader, RegionArgument, Typed, UnknownFormError
from rewrite_core.syntax.opaque import Skimmer
from rewrite_core.syntax.parsed import Parsed, Problem, Severity
from rewrite_core.syntax.source import STRING, Source
from rewrite_core.syntax.type_reader import TypeReader

_OP = re.compile(OP_NAME)
_RESULT = re.compile(rf"({NAME})(?:#[0-9]+)?(?:\s*:\s*([0-9]+))?")
_LABEL = re.compile(r"\^[\w$.-]+")
_ALIAS = re.compile(r"([!#][A-Za-z_][\w$.-]*+)\s*=(?!=)")
_ALIAS_TERM = re.compile(rf"(?:type\s+)?({STRING}|[!#@]?[\w$.+-]*)")
_ALIAS_JOINT = re.compile(r":|->")
_RESOURCES = re.compile(r"\{-#.*?(?:#-\}|\Z)", re.DOTALL)
_WORD = re.compile(r"[^\s{}]{1,40}|\S")
_NOT_TEXT = re.compile(rf"{STRING}|(\AML.R|[\x00\x1b])", re.DOTALL)
_STRICT_OWNERS = ("builtin.module", "func.func")  # the ops in whose regions every op's name is known to have a dot


class Known(NamedTuple):
    """What a name in the text stands for. `newest` is the last version of LLVM that spells it so."""

    name: str
    definition: OpDefinition | None
    effects: Effects
    is_function: bool = False
    newest: int = 99
    meant: str | None = None  # the op that an unknown name is a slip for


class Vocabulary(Protocol):
    def lookup(self, spelled: str) -> Known: ...

    def is_op_name(self, word: str) -> bool:
        """Whether a line that starts with the word starts an op."""

    def starts_op_anywhere(self, word: str) -> bool:
        """Whether the word starts an op even in the middle of a line."""


class _TooDeepError(LimitError):
    """It ends the reading, where other limits end only one op's."""


def parse(text: str, vocabulary: Vocabulary, limits: Limits) -> Parsed:
    parser = Parser(Parsed(Source(text)), vocabulary, limits)
    parsed = parser.parsed
    if found := _first_non_text(parsed.source.code):
        parsed.report(found.start(), _why_not_text(found[0]))
        return parsed
    starts = parsed.source.chunk_starts
    try:
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            parsed.chunks.append(parser.chunk(start, end))
    except LimitError as error:
        parsed.complete = False
        severity: Severity = "warning" if isinstance(error, OutOfTimeError) else "error"
        parsed.problems.append(Problem(severity, parser.cursor.consumed, f"reading stopped here: {error}"))
    if parser.types.saw_old_layout:
        parsed.versions.saw(13, 15, max(parsed.source.code.find("strides"), 0))
    note_printing_version(parsed)
    if (stray := _stray_word(parsed)) and not parsed.problems:
        parsed.report(stray.start, f"this is not MLIR: '{stray.name[:40]}' is no known op, and nothing names a %value")
    return parsed


def _stray_word(parsed: Parsed) -> Operation | None:
    """Prose and Python may start with a dotted word, as an op does. MLIR has more: a value, a symbol or a known op."""
    if parsed.bindings or "@" in parsed.source.code:
        return None
    ops = [op for chunk in parsed.chunks for op in chunk.operations]
    return ops[0] if ops and not any(op.definition or op.generic or op.regions for op in ops) else None


def _first_non_text(code: str) -> re.Match[str] | None:
    """Strings and comments may hold anything."""
    is_suspect = code.startswith("ML") or "\x00" in code or "\x1b" in code
    return next((found for found in _NOT_TEXT.finditer(code) if found[1]), None) if is_suspect else None


def _why_not_text(found: str) -> str:
    if found == "\x1b":
        return "the text holds a terminal's colour codes; print it again without colour, or strip them"
    if found == "\x00":
        return "the text holds NUL characters, as UTF-16 read as UTF-8 does; save it as UTF-8"
    return "this is MLIR bytecode; print it as text with mlir-opt first"


class Parser:
    def __init__(self, parsed: Parsed, vocabulary: Vocabulary, limits: Limits) -> None:
        self.parsed, self.vocabulary, self.limits = parsed, vocabulary, limits
        self.versions, self.names = parsed.versions, NameTable(parsed)
        self.cursor = Cursor(parsed.source.code, limits)
        self.types = TypeReader(limits)
        self.attributes = AttributeReader(self.types)
        parsed.aliases.append((0, self.types))
        self._chunk_start = self._depth = self._aliases_read = 0
        self._owner = "builtin.module"  # the op whose region is being read
        self._current = ""
        self._originals: dict[Hashable, Original] = {}
        self._unreadable: dict[int, Problem | None] = {}  # by position, so that a second pass does not try again

    # Types and aliases

    def tolerant_type(self) -> Typed:
        """A type that cannot be understood is passed over. That is an error only where a modelled op needs it."""
        start = self.cursor.position
        try:
            return Typed(self.types.read(self.cursor), (start, self.cursor.consumed))
        except ParseError:
            self.cursor.move_to(start)
            self.types.term(self.cursor, "a type")
            return Typed(None, (start, self.cursor.consumed))

    def argument(self) -> RegionArgument:
        """`%x: type`"""
        reference = self.cursor.reference()
        self.cursor.expect(":")
        return RegionArgument(reference, self.tolerant_type())

    def _alias(self, name: str) -> None:
        cursor, start = self.cursor, None
        while start is None or cursor.match(_ALIAS_JOINT):
            term = cursor.take(_ALIAS_TERM, "an alias")
            start = term.start(1) if start is None else start
            if cursor.sees(("<", "(", "[", "{")) and not (term[1] and cursor.starts_line):
                cursor.bracketed()
        if self.types.defines(name) and self.parsed.aliases[-1][0] < self._chunk_start:
            self.types = self.types.copy()  # the earlier chunks keep their meaning
            self.parsed.aliases.append((self._chunk_start, self.types))
        self.types.define(name, cursor.text[start : cursor.consumed])
        self.attributes = AttributeReader(self.types)
        self._aliases_read += 1

    # Regions

    def chunk(self, start: int, end: int) -> Region:
        self.cursor.end, self.names.scope, self._chunk_start = end, Scope(None), start
        self.cursor.move_to(start)
        blocks = self._blocks(())
        while self.cursor.accept("}"):  # a fragment may be cut out of the middle of a function
            blocks[-1] = blocks[-1]._replace(operations=blocks[-1].operations + tuple(self._operations()))
        while not self.cursor.finished:
            blocks += self._blocks(())
            self.cursor.accept("}")
        return Region(tuple(blocks), (start, end), self.names.scope)

    def region(self, arguments: Sequence[RegionArgument], function: str | None) -> Region:
        cursor, outer, owner, current = self.cursor, self.names.scope, self._owner, self._current
        start = cursor.position
        cursor.expect("{")
        if self._depth >= self.limits.nesting:
            raise _TooDeepError(f"braces are nested deeper than the limit of {self.limits.nesting}")
        self.names.scope, self._depth, self._owner = Scope(outer, function), self._depth + 1, current
        try:
            is_empty = cursor.sees("}") and not arguments
            blocks = [] if is_empty else self._blocks(tuple(self._parameter(argument, False) for argument in arguments))
            if not cursor.accept("}"):
                self.parsed.warn(start, "this '{' is never closed, so the input may be cut short")
            return Region(tuple(blocks), (start, cursor.consumed), self.names.scope)
        finally:
            self.names.scope, self._depth, self._owner, self._current = outer, self._depth - 1, owner, current

    def _parameter(self, argument: RegionArgument, in_label: bool) -> Parameter:
        name, start = argument.reference
        return Parameter(self.names.parameter(name.partition("#")[0], start, in_label).site(), *argument.typed)

    def _block_argument(self) -> RegionArgument:
        argument = self.argument()
        self.cursor.skip_location()
        return argument

    def _blocks(self, parameters: tuple[Parameter, ...]) -> list[Block]:
        cursor = self.cursor
        blocks = [] if cursor.sees("^") else [Block("", parameters, tuple(self._operations()))]
        while label := cursor.match(_LABEL):
            arguments: Sequence[RegionArgument] = ()
            try:
                arguments = cursor.listed("()", self._block_argument) if cursor.sees("(") else ()
                cursor.expect(":")
            except ParseError as error:
                self.parsed.report(error.position or label.start(), f"{label[0]}: {error}")
            own = tuple(self._parameter(argument, True) for argument in arguments)
            blocks.append(Block(label[0], own if blocks or own else parameters, tuple(self._operations())))
        return blocks or [Block("", parameters, tuple(self._operations()))]

    def _operations(self) -> list[Operation]:
        cursor, operations = self.cursor, []
        while not cursor.finished:
            check_time()
            first = cursor.text[cursor.position]
            if first == "%":
                operations.append(self._read_or_copy())
            elif first == "}" or (first == "^" and cursor.looks_at(_LABEL)):
                break
            elif first in "#!" and (alias := cursor.match(_ALIAS)):
                try:
                    self._alias(alias[1])
                except ParseError as error:
                    self.parsed.report(error.position or alias.start(), f"{alias[1]}: {error}")
                    cursor.match(_WORD)
            elif first == "{" and (resources := cursor.match(_RESOURCES)):
                self.parsed.resources.append(resources.span())
            else:
                operations.append(self._operation())
        return operations

    # Ops

    def _read_or_copy(self) -> Operation:
        if not (passage := passage_at(self.cursor)):
            return self._operation()
        key = passage.wording, self._depth, self._aliases_read, self.versions.newest  # all that reading depends on
        original = self._originals.get(key)
        if original and original.places:
            self.cursor.move_to(passage.end)
            return Copier(original.places, passage, self.names).operation(original.op)
        problems = len(self.parsed.problems)
        op = self._operation()
        is_clean = len(self.parsed.problems) == problems and op not in self.parsed.unfinished
        if is_clean and self.cursor.consumed == passage.end:
            self._originals.setdefault(key, Original(op, passage))
        return op

    def _operation(self) -> Operation:
        cursor, start = self.cursor, self.cursor.position
        results: list[Binding] = []
        if header := cursor.match(STATEMENT):
            names = _RESULT.finditer(cursor.text, *header.span("results"))
            results = [self.names.bind(name[1], name.start(), int(name[2] or 1)) for name in names]
            spelled, name_start = header["op"], header.start("op")
        else:
            spelled, name_start = found[0] if (found := cursor.match(_OP)) else "", start
            if not self.vocabulary.is_op_name(spelled):
                self._report_junk(start)
        if sum(binding.count for binding in results) > self.limits.expression_size:
            raise _TooDeepError(f"an op has more results than the limit of {self.limits.expression_size}")
        generic, known = spelled.startswith('"'), self.vocabulary.lookup(spelled.strip('"'))
        if known.newest < self.versions.newest:
            self.versions.saw(13, known.newest, start)
        if known.meant:
            at, message = name_start + generic, f"there is no op {known.name}; did you mean {known.meant}?"
            self.parsed.problems.append(Problem("error", at, message, None, (at, at + len(known.name), known.meant)))
        self._current = known.name
        reader, operands, definition = self._parts(known, generic, name_start)
        if cursor.position == start:  # nothing here can start an op, so move on
            cursor.match(_WORD)
        end = cursor.consumed
        if cursor.sees("loc"):
            with suppress(ParseError):
                cursor.skip_location()
        for binding in results:
            self.names.define(binding)
        op = Operation(
            known.name,
            tuple(sorted([*operands, *reader.other_uses])),
            tuple([binding.site(number) for binding in results for number in range(binding.count)]),
            reader.result_types,
            reader.fields,
            tuple(reader.regions),
            known.effects if definition or not known.definition else "any",
            definition,
            (start, end),
            name_start,
            self.names.scope,
            generic,
            reader.discardable,
            self.parsed.source.text[end : cursor.consumed],
            reader.spans,
        )
        if reader.unfinished:
            self.parsed.unfinished[op] = (
                _problem("error", known, reader.unfinished[0], name_start),
                reader.unfinished[1],
            )
        return op

    def _report_junk(self, position: int) -> None:
        word = _WORD.match(self.cursor.text, position)
        if word and self._owner in _STRICT_OWNERS:
            self.parsed.report(
                position, f"this is not MLIR: expected an op such as '%x = tensor.empty()', found '{word[0]}'"
            )

    def _parts(self, known: Known, generic: bool, name_start: int) -> tuple[OpReader, list[Use], OpDefinition | None]:
        """By the op's format if it has one and the text fits that, and otherwise as an opaque op."""
        parsed, after_name = self.parsed, self.cursor.consumed
        format_ = known.definition.format if known.definition else None
        assert format_ is None or isinstance(format_, Format)
        if (format_ or generic) and name_start not in self._unreadable:
            reader, problems, bindings = OpReader(self, known.name), len(parsed.problems), len(parsed.bindings)
            try:
                return reader, _read_parts(reader, format_, generic, known.is_function), known.definition
            except (OutOfTimeError, _TooDeepError):
                raise
            except (ParseError, LimitError) as error:
                severity = format_.unreadable if format_ and not isinstance(error, UnknownFormError) else "nothing"
                problem = None if severity == "nothing" else _problem(severity, known, error, name_start)
                self._unreadable[name_start] = problem
                del parsed.problems[problems:]
                parsed.bindings[bindings:] = [binding for binding in parsed.bindings[bindings:] if binding.free]
                self.cursor.move_to(after_name)
        if problem := self._unreadable.get(name_start):
            parsed.problems.append(problem)
        reader = OpReader(self, known.name)
        Skimmer(reader, "" if known.is_function else None).run()
        return reader, [], None


def _problem(severity: Severity, known: Known, error: Exception, name_start: int) -> Problem:
    """An error inside an alias has no position of its own, and is reported at the op's name."""
    position = max(error.position or 0, name_start) if isinstance(error, ParseError) else name_start
    return Problem(severity, position, f"{known.name}: {error}")


def _read_parts(reader: OpReader, format_: Format | None, generic: bool, is_function: bool) -> list[Use]:
    """Answers with the operands, each with the type that the op gives it."""
    reader.inherent = format_.inherent if format_ else None
    if generic:
        uses = read_generic(reader, is_function)
        if not format_:
            return uses
        sort_into_fields(reader, format_, uses)
    elif format_:
        format_.read(reader)
    operands: list[Use] = []
    for slot in format_.slots if format_ else ():
        found: Any = reader.fields.get(slot.name)
        if found is None:
            reader.fields[slot.name] = None
            continue
        types, entries = iter(reader.types.get(slot.name, ())), [found] if isinstance(found, Use) else list(found)
        for number, entry in enumerate(entries):
            if isinstance(entry, Use):
                default = Typed(entry.type or (INDEX if slot.kind == "index" else None), entry.type_span)
                entries[number] = Use(entry.start, entry.end, entry.site, *next(types, default))
                operands.append(entries[number])
        reader.fields[slot.name] = entries[0] if isinstance(found, Use) else tuple(entries)
    return operands
