"""Python source as people paste it, and places in it."""

import ast
import re
import warnings

LONGEST_CODE = 100_000
ONLY_SIMPLE_STATEMENTS = "only imports, assignments and expressions are read"
_NEWLINE = re.compile(r"\r\n|\r|\n")
_PROMPT = re.compile(r"\s*(?:>>>|\.\.\.|In \[[0-9]*\]:|\.\.\.:)(?: |$)")
_FIRST_PROMPT = re.compile(r"\s*(?:>>>|In \[[0-9]*\]:)")
_COMMENT = re.compile(r"#[^\n]*")


class CodeError(Exception):
    def __init__(self, message: str, line: int, column: int) -> None:
        super().__init__(message)
        self.line, self.column = line, column


class Code:
    """The text without its indentation. Of a session with prompts, only what was typed counts."""

    def __init__(self, text: str) -> None:
        if len(text) > LONGEST_CODE:
            raise CodeError(f"the code is longer than the limit of {LONGEST_CODE} characters", 1, 1)
        given = _NEWLINE.split(text.removeprefix("\ufeff").replace("\u00a0", " "))
        lines = given
        if any(map(_FIRST_PROMPT.match, given)):
            lines = [line[prompt.end() :] if (prompt := _PROMPT.match(line)) else "" for line in given]
        self._lines = [line.lstrip() for line in lines]
        self._removed = [len(before) - len(after) for before, after in zip(given, self._lines, strict=True)]

    def parse(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse("\n".join(self._lines))
        except IndentationError as error:
            raise CodeError(ONLY_SIMPLE_STATEMENTS, max((error.lineno or 2) - 1, 1), 1) from None
        except SyntaxError as error:
            line = min(error.lineno or 1, len(self._lines))
            raise CodeError(
                f"this is not Python: {error.msg}", line, max(error.offset or 1, 1) + self._removed[line - 1]
            ) from None
        except (ValueError, MemoryError) as error:
            raise CodeError(f"this is not Python: {str(error) or 'it is nested too deeply'}", 1, 1) from None

    def _column(self, line: int, offset: int) -> int:
        """The syntax tree counts bytes."""
        return len(self._lines[line - 1].encode()[:offset].decode())

    def _start(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        return node.lineno, self._column(node.lineno, node.col_offset)

    def _end(self, node: ast.expr) -> tuple[int, int]:
        line = node.end_lineno or node.lineno
        return line, self._column(line, node.end_col_offset or 0)

    def place(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        """The line and column in the pasted text. For a link of a chain, those of the link and not of the chain."""
        link = node.func if isinstance(node, ast.Call) else node
        if isinstance(link, ast.Attribute):
            line, column = self._end(link)
            column -= len(link.attr)
        else:
            line, column = self._end(link.value) if isinstance(link, ast.Subscript) else self._start(node)
        return line, column + 1 + self._removed[line - 1]

    def _between(self, start: tuple[int, int], end: tuple[int, int]) -> str:
        lines = self._lines[start[0] - 1 : end[0]]
        lines[-1] = lines[-1][: end[1]]
        lines[0] = lines[0][start[1] :]
        return " ".join(_COMMENT.sub("", "\n".join(lines)).replace("\\\n", "\n").split())

    def text(self, node: ast.expr) -> str:
        return self._between(self._start(node), self._end(node))

    def suffix(self, operand: ast.expr, node: ast.expr) -> str:
        """`.view(2, 3)` of `x.view(2, 3)`."""
        return self._between(self._end(operand), self._end(node)).lstrip(") ")

    def without(self, operand: ast.expr, node: ast.expr) -> str:
        """`np.ravel(…)` of `np.ravel(x.T)`."""
        head, tail = (
            self._between(self._start(node), self._start(operand)),
            self._between(self._end(operand), self._end(node)),
        )
        return f"{head}…{tail}"
