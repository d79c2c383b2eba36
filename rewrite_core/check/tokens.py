"""A document as tokens that do not depend on how it was saved: no spacing, comments, aliases, locations or names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from rewrite_core.algebra.site import Site
from rewrite_core.check.reads import Modelled, ReadOps
from rewrite_core.ir.types import Type
from rewrite_core.limits import check_time
from rewrite_core.syntax.cursor import REFERENCE, Cursor, ParseError
from rewrite_core.syntax.document import Document, Statement
from rewrite_core.syntax.scope import Binding
from rewrite_core.syntax.source import STRING

MENTION = "%"
RESULTS = " results"
_TOKEN = re.compile(
    rf"""(?P<mention>{REFERENCE})
    |(?P<alias>[!\#][A-Za-z_][\w$.-]*+)(?!<)(?P<defined>\s*=(?!=))?
    |(?P<location>loc\s*(?=\())
    |(?P<no_offset>\]\s*,\s*offset\s*:\s*0(?=\s*>))
    |(?P<map>affine_(?:map|set)\s*<\s*\([^()]*\)(?:\s*\[[^\[\]]*\])?[^<>%]*(?:(?:(?<=-)>|[<>]=)[^<>%]*)*>)
    |(?P<shape>(?:tensor|memref|vector)\s*<(?:\s*\[?\s*(?:[0-9]+|[?*])\s*\]?\s*x)*+)
    |(?P<float>[0-9]{{1,40}}\.[0-9]{{0,40}}(?:[eE][-+]?[0-9]{{1,4}})?(?![\w.]))
    |@?{STRING}|[!\#@^][\w$.-]+|[\w$.]+|->|\S""",
    re.VERBOSE,
)
_WORD = re.compile(r"[A-Za-z_][\w$.]*|[0-9]\w*|\S")
_AFFINE_WORDS = ("affine_map", "affine_set", "floordiv", "ceildiv", "mod")
_SPELLINGS = {"func.call": "call", "func.return": "return", "builtin.module": "module", "func": "func.func"}
_RETURN = re.compile(r'"?((?:\w+\.)?return)"?')
_ALIAS_HEAD = re.compile(rf"(?:type\s+)?({STRING}|[!#@]?[\w$.+-]*)")
_BEFORE_A_TYPE = (":", "->", "as", ",", "<", "(", "[", "{", "=")
_ALIAS_JOINT = re.compile(r":|->")


@dataclass(slots=True)
class Token:
    """A name that is mentioned may be a use, may be bound for a region, or may for all the reader knows be both."""

    text: str
    position: int
    use: Site | None = None
    binds: Sequence[Binding] = ()
    type: Type | None = None  # where a return spells it
    op: Modelled | None = None  # a whole op, in place of its tokens

    @property
    def defines_results(self) -> bool:
        return bool(self.binds) and self.text != MENTION


def _plain(found: re.Match[str]) -> str:
    match found.lastgroup:
        case "shape":
            return "".join(found[0].split())
        case "no_offset":
            return "]"
        case "float":
            return f"{Decimal(found[0]).as_integer_ratio()}"
        case "map":
            names: dict[str, str] = {}
            return " ".join(
                word
                if word in _AFFINE_WORDS or not re.match("[A-Za-z_]", word)
                else names.setdefault(word, f"d{len(names)}")
                for word in _WORD.findall(found[0])
            )
    return _SPELLINGS.get(found[0], found[0])


class Tokenizer:
    def __init__(self, document: Document) -> None:
        self.document, self.code = document, document.source.code
        self.reads = ReadOps(document)
        self.position = self._function_end = 0
        self._functions = {function.start: function for function in document.functions}
        self._statements = {statement.start: statement for statement in document.statements if statement.results}

    def tokens(self) -> list[Token]:
        tokens: list[Token] = []
        while found := _TOKEN.search(self.code, self.position):
            check_time()
            self.position = found.end()
            tokens += self._read(found, tokens[-1].text if tokens else "")
        return tokens

    def _cursor(self) -> Cursor:
        return Cursor(self.code, self.document.types.limits, self.position)

    def _read(self, found: re.Match[str], previous: str) -> Sequence[Token]:
        start = found.start()
        match found.lastgroup:
            case "mention":
                statement = self._statements.get(start)
                return [self._statement(statement) if statement else self._mention(start)]
            case "defined" if self._defines_alias(found, previous):
                with suppress(ParseError):
                    self._define_alias(found["alias"])
                    return []
            case "alias" | "defined":
                self.position = found.end("alias")
                return [Token(text, start) for text in _texts(self.reads.types.resolved(found["alias"]))]
            case "location":
                with suppress(ParseError):
                    cursor = self._cursor()
                    cursor.bracketed()
                    self.position = cursor.consumed
                    return []
            case None if returns := _RETURN.fullmatch(found[0]):
                with suppress(ParseError):
                    return self._return(_SPELLINGS.get(returns[1], returns[1]), start, found[0].startswith('"'))
            case None if start in self._functions:
                self.reads.enter(self._functions[start])
                self._function_end = max(self._function_end, self._functions[start].end or 0)
        return [Token(_plain(found), start)]

    def _mention(self, position: int, type_: Type | None = None) -> Token:
        binding = self.reads.binders.get(position)
        if binding:
            self.reads.note_type(binding)
        return Token(MENTION, position, self.reads.uses.get(position), [binding] if binding else (), type_)

    def _statement(self, statement: Statement) -> Token:
        self.position = self.code.index("=", statement.results[-1].position) + 1
        if op := self.reads.modelled(statement, self._cursor()):
            self.position = op.end
            return Token(statement.name, statement.start, op=op)
        count = sum(binding.count for binding in statement.results)
        return Token(f"{count}{RESULTS}", statement.start, binds=statement.results)

    def _return(self, name: str, start: int, generic: bool) -> list[Token]:
        cursor = self._cursor()
        operands = self.reads.returned(cursor, generic, from_function=name == "return")
        self.position = cursor.consumed
        return [Token(name, start), *(self._mention(position, type_) for position, type_ in operands)]

    def _defines_alias(self, found: re.Match[str], previous: str) -> bool:
        """Not in `memref.global @g : !type = dense<0>`, nor in a data layout's `<!llvm.ptr = 64>`."""
        return "." not in found["alias"] and previous not in _BEFORE_A_TYPE and found.start() >= self._function_end

    def _define_alias(self, name: str) -> None:
        cursor = self._cursor()
        start = _take_term(cursor)
        while cursor.match(_ALIAS_JOINT):
            _take_term(cursor)
        self.reads.types.define(name, self.code[start : cursor.consumed])
        self.position = cursor.consumed


def _take_term(cursor: Cursor) -> int:
    start = cursor.take(_ALIAS_HEAD, "an alias").start(1)
    if cursor.sees(("<", "(", "[", "{")) and not cursor.sees("{-#"):
        cursor.bracketed()
    return start


def _texts(text: str) -> Iterator[str]:
    return map(_plain, _TOKEN.finditer(text))
