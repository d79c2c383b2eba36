"""Scans MLIR text for ops, names and regions. Only the modelled ops are parsed; any other syntax is passed over.

That works because a name can be followed without knowing the op around it: one that is visible is a use, and one that
is not can only be an argument of a region to come.
"""

import re
from contextlib import suppress

from rewrite_core.algebra.site import Site
from rewrite_core.limits import LimitError, Limits, OutOfTimeError, check_time
from rewrite_core.syntax.cursor import NAME, REFERENCE, Cursor, ParseError
from rewrite_core.syntax.document import Document, Problem, Severity, Statement, Use
from rewrite_core.syntax.fields import FORMATS, Fields
from rewrite_core.syntax.index_ops import READERS
from rewrite_core.syntax.loops import LOOPS, induction_variable, read_custom_loop, read_generic_loop
from rewrite_core.syntax.names import OLD_NAMES, near_miss
from rewrite_core.syntax.operands import Operands
from rewrite_core.syntax.scope import Binding, Bounds, Function, Scope
from rewrite_core.syntax.source import STRING, Source
from rewrite_core.syntax.statements import read_statement
from rewrite_core.syntax.type_reader import TypeReader

_RESULT = rf"{REFERENCE}(?:\s*:\s*[0-9]{{1,9}}(?![\w.]))?"
_OP = r'"[\w$.-]+"(?=\s*\()|[A-Za-z_][\w$.]*+'
_TOKEN = re.compile(
    rf"""(?P<names>{_RESULT}(?:\s*,\s*{_RESULT})*+)(?:\s*=\s*(?P<op>{_OP}))?
    |(?P<bracket>[{{}}()])
    |(?P<generic>"[\w$-]+\.[\w$.-]+")(?=\s*\()
    |(?P<string>{STRING[:-1]}"?)
    |(?P<block>\^[\w$.-]+\s*\()(?=[^()]*:)
    |(?P<alias>[!\#][A-Za-z_][\w$.-]*+)\s*=(?!=)
    |(?<![\w$.@!\#^-])(?:
        (?P<func>(?:\w++\.)?(?:func|named_sequence))\s+(?:(?:public|private|nested)\s+)?@(?P<symbol>{STRING}|[\w$.-]+)
        |(?P<bare>(?:tensor|memref|vector|scf|affine)\.[\w.]++|(?:builtin\.)?module\b)
    )""",
    re.VERBOSE,
)
_NAMES = re.compile(rf"({NAME})(?:#([0-9]{{1,9}}))?(?:\s*:\s*([0-9]{{1,9}})(?![\w.]))?")
_FOLLOWER = re.compile(r"\s*([:=]?)")
_SYMBOL_NAME = re.compile(rf"sym_name\s*=\s*({STRING})")
_BLOCK_END = re.compile(r"\s*:")
_ALIAS_HEAD = re.compile(rf"(?:type\s+)?({STRING}|[!#@]?[\w$.-]*)")
_ALIAS_TYPE = re.compile(r":\s*\w+")


def read(text: str, limits: Limits) -> Document:
    document = Document(Source(text), TypeReader(limits))
    scanner = _Scanner(document, limits)
    starts = document.source.chunk_starts
    try:
        for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
            scanner.scan_chunk(start, end)
    except LimitError as error:
        document.complete = False
        severity: Severity = "warning" if isinstance(error, OutOfTimeError) else "error"
        document.problems.append(Problem(severity, scanner.position, f"reading stopped here: {error}"))
    if document.types.saw_old_layout and document.old_spelling_at is None:
        document.old_spelling_at = max(document.source.code.find("strides"), 0)
    return document


class _Scanner:
    def __init__(self, document: Document, limits: Limits) -> None:
        self.document, self.limits, self.code = document, limits, document.source.code
        self.position = self.end = self.depth = 0
        self.scope = Scope(None, 0)
        self.unresolved: set[str] = set()  # used before any definition, as graph regions and later blocks may do
        self.shadowed: list[Site] = []
        self.misses: dict[str, str | None] = {}

    def report(self, severity: Severity, position: int, message: str) -> None:
        self.document.problems.append(Problem(severity, position, message))

    def scan_chunk(self, start: int, end: int) -> None:
        self.position, self.end, self.depth, self.scope = start, end, 0, Scope(None, start)
        self.unresolved.clear()
        while found := _TOKEN.search(self.code, self.position, end):
            check_time()
            self.position = found.end()
            match found.lastgroup:
                case "bracket":
                    self._bracket(found[0], found.start())
                case "names":
                    self._mentions(found.start(), found.end())
                case "op":
                    self._assignment(found)
                case "generic" | "bare":
                    self._op(found[0], found.start(), found.start(), [])
                case "symbol":
                    self._function(found["symbol"].strip('"'), found.start(), generic=False)
                    if found["func"] in ("func", "builtin.func"):
                        self._old_spelling(found.start())
                case "block":
                    self._block(found)
                case "alias" if not self._before(found.start()).rstrip().endswith((":", "->", ",", " as")):
                    self._alias(found["alias"])
                case "string" if not re.fullmatch(STRING, found[0]):
                    self.report("error", found.start(), "this string is never closed")
        if self.depth:
            self.report("warning", self.scope.start, "this '{' is never closed, so the input may be cut short")

    def _old_spelling(self, position: int) -> None:
        if self.document.old_spelling_at is None:
            self.document.old_spelling_at = position

    def _bracket(self, bracket: str, position: int) -> None:
        scope = self.scope
        if bracket == "(":
            scope.parens.append(self.code.endswith(("ins", "outs", "ins ", "outs "), 0, position))
        elif bracket == ")":
            del scope.parens[-1:]
        elif bracket == "{":
            self._open(position)
        elif scope.parent:
            if scope.function and scope.function is not scope.parent.function:
                scope.function.end = position + 1
                scope.parent.start_op()
            self.scope, self.depth = scope.parent, self.depth - 1

    def _open(self, position: int) -> None:
        outer = self.scope
        self.scope, self.depth = Scope(outer, position), self.depth + 1
        if self.depth > self.limits.nesting:
            raise LimitError(f"braces are nested deeper than the limit of {self.limits.nesting}")
        self.document.pinned.update(self.shadowed)
        self.shadowed.clear()
        if function := outer.coming_function:
            before = self._before(position).rstrip()
            if before.endswith("(") if function.generic else not outer.parens and not before.endswith("attributes"):
                self.scope.function = function

    def _starts_line(self, position: int) -> bool:
        return self._before(position).rstrip(" \t")[-1:] in ("", "\n", "{")

    def _before(self, position: int) -> str:
        return self.code[max(position - 200, 0) : position]

    def _bind(self, name: str, position: int, count: int = 1) -> Binding:
        binding = Binding(name, position, count)
        self.document.bindings.append(binding)
        return binding

    def _mentions(self, start: int, end: int) -> None:
        scope = self.scope
        for found in _NAMES.finditer(self.code, start, end):
            check_time()
            name, number = found[1], int(found[2] or 0)
            after = found.end(2 if found[2] else 1)
            follower: re.Match[str] = _FOLLOWER.match(self.code, after, self.end)  # type: ignore[assignment]
            typed = follower[1] == ":" and bool(scope.parens) and not scope.parens[-1]
            function = scope.coming_function if typed else None
            binds = follower[1] == "=" or function is not None
            visible = None if function else scope.lookup(name)
            if visible:
                self.document.uses.append(Use(found.start(), after, visible.site(number)))
                if not (typed or binds):
                    continue
                # `(%x: type)` and `%x =` are uses in some ops and arguments in others. Both readings must stay right.
                self.shadowed.append(visible.site(number))
            binding = scope.header[name] = self._bind(name, found.start())
            if function:
                binding.type_position = follower.end()
                function.arguments.append(binding)
            elif not binds and not visible:
                binding.count = 10**9 if found[2] else 1
                self.unresolved.add(name)

    def _assignment(self, found: re.Match[str]) -> None:
        op = found["op"]
        if "." not in op and op not in OLD_NAMES and not self._starts_line(found.start()):  # as in `loop %i = max(...)`
            self.position = found.end("names")
            self._mentions(*found.span("names"))
            return
        names = _NAMES.finditer(self.code, *found.span("names"))
        results = [self._bind(name[1], name.start(), int(name[3] or 1)) for name in names]
        self._op(op, found.start(), found.start("op"), results)

    def _op(self, spelled: str, start: int, name_start: int, results: list[Binding]) -> None:
        generic, name, scope = spelled.startswith('"'), spelled.strip('"'), self.scope
        if old := OLD_NAMES.get(name.removeprefix("std.")):
            name = old
            self._old_spelling(start)
        scope.start_op()
        self.shadowed.clear()
        statement = Statement(name, start, results, scope)
        self.document.statements.append(statement)
        cursor = Cursor(self.code, self.limits, self.position, self.end)
        if name in FORMATS or name in READERS:
            if read_statement(self.document, statement, cursor, generic) and statement.end is not None:
                self.position = statement.end + len(statement.location)
        elif name in LOOPS:
            self._loop(name, cursor, generic)
        elif generic and name.endswith(".func"):
            named = _SYMBOL_NAME.search(self.code[start : start + 4000].partition("({")[0])
            self._function(named[1].strip('"') if named else "", start, generic=True)
        else:
            self._report_near_miss(name, name_start + generic)
        for binding in results:
            self._define(binding)

    def _report_near_miss(self, name: str, position: int) -> None:
        if name not in self.misses:
            self.misses[name] = near_miss(name)
        if meant := self.misses[name]:
            message = f"there is no op {name}; did you mean {meant}?"
            self.document.problems.append(
                Problem("error", position, message, replacement=(position, position + len(name), meant))
            )

    def _define(self, binding: Binding) -> None:
        earlier = self.scope.names.get(binding.name)
        if earlier and not earlier.free:
            line = self.document.source.line(earlier.position)
            self.report("error", binding.position, f"{binding.name} is already defined on line {line}")
        if earlier:
            self.document.redefined.update([earlier.site(), *earlier.sites.values()])
        visible = self.scope.lookup(binding.name)
        if binding.name in self.unresolved or (visible and visible.free):
            self.document.pinned.update([binding.site(), *binding.sites.values()])
        self.scope.names[binding.name] = binding

    def _function(self, name: str, start: int, generic: bool) -> None:
        self.scope.start_op()
        self.unresolved.clear()
        self.scope.coming_function = Function(name, start, generic)
        self.document.functions.append(self.scope.coming_function)

    def _loop(self, name: str, cursor: Cursor, generic: bool) -> None:
        operands = Operands(self.document, self.scope)
        try:
            if generic:  # the scanner goes over the operands again, as it does for any opaque op
                self.scope.coming_loop = read_generic_loop(cursor, Fields(name), operands)
                return
            variables, bounds = read_custom_loop(cursor, Fields(name), operands)
        except OutOfTimeError:
            raise
        except (ParseError, LimitError) as error:
            self.report("warning", self.position - len(name), f"{name}: {error}; its bounds are not used")
            return
        self.document.uses += operands.uses
        self.position = cursor.consumed
        self.scope.header.update({v.name: self._bind(v.name, v.start) for v in variables})
        self._count([self.scope.header[variable.name] for variable in variables], bounds)

    def _count(self, variables: list[Binding], bounds: list[Bounds]) -> None:
        for binding, limits in zip(variables, bounds, strict=False):
            self.document.symbols[binding.site()] = induction_variable(binding.site(), limits)

    def _block(self, found: re.Match[str]) -> None:
        """`^bb(%a: type):` defines its arguments. Without the colon it is a branch, and they are uses."""
        depth, end = 0, found.end()
        for bracket in re.compile(rf"{STRING}|[()^]").finditer(self.code, found.end() - 1, self.end):
            depth, end = depth + (bracket[0] == "(") - (bracket[0] == ")"), bracket.end()
            if not depth or bracket[0] == "^":
                break
        if not (
            _BLOCK_END.match(self.code, end, self.end) and (self._starts_line(found.start()) or not self.scope.parens)
        ):
            self.scope.parens.append(True)
            return
        self.scope.start_op()
        is_entry, arguments = not self.scope.names, []
        for name in re.compile(rf"({NAME})\s*:").finditer(self.code, found.end(), end):
            arguments.append(self._bind(name[1], name.start()))
            arguments[-1].type_position = name.end()
            self._define(arguments[-1])
        outer, self.position = self.scope.parent, end
        if outer and is_entry:
            self._count(arguments, outer.coming_loop)
            outer.coming_loop = []
            if outer.coming_function and outer.coming_function.generic:
                outer.coming_function.arguments = arguments

    def _alias(self, name: str) -> None:
        cursor = Cursor(self.code, self.limits, self.position, self.end)
        start = cursor.take(_ALIAS_HEAD, "an alias").start(1)
        with suppress(ParseError):  # the scanner then goes over it like any other text
            if cursor.sees(("<", "(", "[", "{")):
                cursor.bracketed()
            cursor.match(_ALIAS_TYPE)
            self.document.types.define(name, self.code[start : cursor.consumed])
            self.position = cursor.consumed
