"""The signs that a log goes on with another run, whose functions only share their names with the earlier ones.

No log marks where a run ends, so a difference next to such a sign must not be blamed on a pass.
"""

import itertools
import re
from collections import deque
from collections.abc import Iterable, Iterator

from rewrite_core.check.audit.state import SymbolPair
from rewrite_core.check.audit.symbol import DumpSymbol
from rewrite_core.syntax.pass_log import Banner, Dump

MOST_DUMPS_AHEAD = 32
_OP_NAME = re.compile(r'[ "]([a-z_]++\.[a-z_.]++)')
_PASSES_THAT_CHANGE_NOTHING = ("transform-preload-library", "print-ir", "print-op-stats", "view-op-graph")


class Restarts:
    """Iterate once, for the dumps. The methods are about the current one."""

    def __init__(self, dumps: Iterable[Dump]) -> None:
        self.has_shown_module = False
        self._dumps, self._ahead = iter(dumps), deque[Dump]()
        self._opening: list[str] = []  # the first two passes that the log names
        # The names of the ops in the last dump: of each top op, and of each top op after each pass.
        self._last: dict[str, frozenset[str]] = {}
        self._printed: dict[tuple[str, str], frozenset[str]] = {}
        self._prints_every_pass = False
        self._last_end = 0, ""  # the line before which a run seemed to end, and the sign of that

    def __iter__(self) -> Iterator[Dump]:
        previous = None
        while self._following(1):
            dump = self._ahead.popleft()
            if dump.follows_output:
                self.note_end(dump, "a program's output stands before this dump")
            if previous and previous.banner.failed:
                self.note_end(dump, "a pass failed before this dump")
            self._prints_every_pass |= _shows_idle_pass(previous, dump)
            yield dump
            if len(self._opening) < 2 and dump.banner.name not in self._opening:
                self._opening.append(dump.banner.name)
            previous = dump

    def note_shown(self, dump: Dump, top: DumpSymbol) -> None:
        """To be called once the dump is judged."""
        if not self._prints_every_pass:
            self._last[top.name] = self._printed[top.name, dump.banner.name] = _op_names(dump)

    def note_unchanged(self, dump: Dump, earlier: Banner | None) -> None:
        """`earlier` is of the last dump that showed the same IR. The same pass again may be a second run of it."""
        self._prints_every_pass |= bool(earlier and earlier.name != dump.banner.name)

    def note_end(self, dump: Dump, sign: str) -> None:
        self._last_end = dump.banner.line, sign

    def ended_since(self, line: int) -> str | None:
        """The sign that a run has ended since the dump at that line, if there is one."""
        end, sign = self._last_end
        return sign if line < end else None

    def in_the_passes(self, dump: Dump, top: DumpSymbol) -> str | None:
        """The sign in the order of the passes, if there is one."""
        if self._first_pass_comes_again(dump):
            return "the log's first pass starts over here"
        if self._prints_every_pass:  # so that a log from a pipe need not be waited for
            return None
        repeated = self._repeated_pass(dump, top)
        if repeated and self._may_print_only_changes(dump):
            return f"{repeated} comes again in a log that may show only the passes that change something"
        return None

    def _repeated_pass(self, dump: Dump, top: DumpSymbol) -> str | None:
        """One run repeats passes too, such as canonicalize. But then its IR has moved on, or its pipeline does."""
        name = dump.banner.name
        if (earlier := self._printed.get((top.name, name))) is not None:
            ops = _op_names(dump)
            has_moved_on = len(ops ^ self._last[top.name]) < len(ops ^ earlier)
            return None if has_moved_on else name
        later = [d.banner.name for d in self._following(MOST_DUMPS_AHEAD) if not top.is_named or top.name in d.text]
        old = {other for other in later if (top.name, other) in self._printed}
        return later[0] if later and later[0] in old and 2 * len(old) >= len({name, *later}) else None

    def _first_pass_comes_again(self, dump: Dump) -> bool:
        if self._opening[:1] != [dump.banner.name]:
            return False
        following = self._following(1)
        if not following:
            return len(self._opening) == 1
        # Until a module is printed, the next dump may be another thread's, from any pass.
        return following[0].banner.name in self._opening or not self.has_shown_module

    def _may_print_only_changes(self, dump: Dump) -> bool:
        """Under `--mlir-print-ir-after-change`, a run may start with any pass."""
        dumps = [dump, *self._following(MOST_DUMPS_AHEAD)]
        return not any(itertools.starmap(_shows_idle_pass, itertools.pairwise(dumps)))

    def _following(self, count: int) -> list[Dump]:
        self._ahead += itertools.islice(self._dumps, max(count - len(self._ahead), 0))
        return list(itertools.islice(self._ahead, count))


def _op_names(dump: Dump) -> frozenset[str]:
    return frozenset(_OP_NAME.findall(dump.text))


def _shows_idle_pass(previous: Dump | None, dump: Dump) -> bool:
    """Whether a dump shows that a pass is printed even if it changes nothing."""
    if dump.banner.when == "before" or dump.banner.argument in _PASSES_THAT_CHANGE_NOTHING:
        return True
    return bool(previous and previous.text == dump.text and previous.banner.name != dump.banner.name)


def in_the_program(pairs: list[SymbolPair]) -> str | None:
    """The sign in what a dump changes, if it is something that passes do not do."""
    for old, new in pairs:
        if not old or old.kind != "function":
            continue
        if not new:
            if not old.is_private:
                return f"the public function {old.name} is gone"
        elif old.location and new.location and old.location != new.location:
            return f"{new.name} has another source location"
        elif _is_lowered(old) and not _is_lowered(new):
            return f"{new.name} has tensors or linalg ops, and had none left"
    return None


def _is_lowered(function: DumpSymbol) -> bool:
    return "tensor<" not in function.text and "linalg." not in function.text
