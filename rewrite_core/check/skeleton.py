"""What is left of a unit without its modelled ops. Two units can be compared only if that is the same."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rewrite_core.algebra.site import Site
from rewrite_core.check import effects
from rewrite_core.check.names import Names, UnsureError
from rewrite_core.check.reads import Modelled
from rewrite_core.check.tokens import MENTION, RESULTS, Token
from rewrite_core.check.units import Unit
from rewrite_core.syntax.loops import LOOPS


@dataclass(eq=False)
class Block:
    """Whatever `parent` holds before this block has run when this one does."""

    parent: Block | None = None
    opener: str = ""  # the op whose region this is
    loops: list[Site] = field(default_factory=list)  # if not empty, the block runs once for each of their values

    def chain(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent


class Place(NamedTuple):
    """Just before item `slot`. It means the same on both sides."""

    slot: int
    block: Block
    stretch: int  # the number of earlier ops that may not return
    epoch: int  # changes wherever memory may


class Opaque(NamedTuple):
    name: str
    position: int
    place: Place


class Item(NamedTuple):
    token: Token
    op: Opaque  # that the token is taken to belong to
    place: Place
    is_result: bool = False


class Skeleton:
    def __init__(self, unit: Unit) -> None:
        self.unit, self.root = unit, Block()
        self.items: list[Item] = []
        self.ops: list[tuple[Modelled | Site, int]] = []  # modelled ops and loop variables, with their slots
        self.opaque: list[Opaque] = []
        self.names = Names(unit)
        self.place = self.entry = Place(0, self.root, 0, 0)
        self._op = Opaque(unit.name or "", unit.start, self.place)
        self._regions: list[tuple[Block, Opaque, Block]] = []  # the block and op outside, and the entry block
        self._loops: list[Site] = []
        for token in unit.header:
            self._add(token)
        self._op = self._op._replace(name="")
        for previous, token, following in _windows(unit.body):
            if token.op:
                self.ops.append((token.op, self.place.slot))
                self._yield_implicitly(token.op, following)
            elif token.text not in ("scf.yield", "affine.yield") or following != "}":  # the printer leaves these out
                self._step(previous, token, following)

    def place_at(self, slot: int) -> Place:
        return self.items[slot].place if slot < len(self.items) else self.place

    def _add(self, token: Token) -> None:
        is_result = bool(token.use) and effects.is_return(self._op.name) and not self._regions
        self.items.append(Item(token, self._op, self.place, is_result))
        self.place = self.place._replace(slot=len(self.items))

    def _yield_implicitly(self, op: Modelled, following: str) -> None:
        """An op that ends the region of an unknown op may be what the region gives."""
        if following == "}" and self._regions and not self._regions[-1][1].name.startswith(("scf.", "affine.")):
            for site in op.statement.sites:
                self._add(Token(MENTION, site.position, site))

    def _step(self, previous: str, token: Token, following: str) -> None:
        text = token.text
        name = effects.op_named(text, following) or text * previous.endswith(RESULTS)
        if name:
            self._op, self._loops = Opaque(name, token.position, self.place), []
            self.opaque.append(self._op)
        for binding in token.binds:
            symbol = self.unit.document.symbols.get(binding.site())
            if symbol and symbol.counts_loop:
                self.ops.append((binding.site(), self.place.slot))
                self._loops.append(binding.site())
        self._add(token)
        slot, block, stretch, epoch = self.place
        if text == "{":
            inner = Block(block, self._op.name, self._loops if self._op.name in LOOPS else [])
            self._regions.append((block, self._op, inner))
            block, self._loops = inner, []
        elif text == "}" and self._regions:
            block, self._op, _ = self._regions.pop()
        elif text[0] == "^" and previous != "{":
            block = Block(self._regions[-1][2] if self._regions else self.root, self._op.name)
        stretch += bool(name and (effects.may_not_return(name) or effects.is_return(name)))
        self.place = Place(slot, block, stretch, epoch + effects.may_write(text))
        if text[0] in "{^":
            self._op = self._op._replace(place=self.place)

    def describe(self, op: Opaque) -> str:
        return f"{op.name or 'an op'} (line {self.unit.line(op.position)})"


def _windows(tokens: list[Token]) -> Iterator[tuple[str, Token, str]]:
    texts = ["", *(token.text for token in tokens), ""]
    return zip(texts, tokens, texts[2:], strict=False)


def align(before: Skeleton, after: Skeleton) -> None:
    """Gives the values that the two define at the same item the same key, or says where they part."""
    _same_signature(before.unit, after.unit)
    for slot, (ours, theirs) in enumerate(itertools.zip_longest(before.items, after.items)):
        if (
            not ours
            or not theirs
            or ours.token.text != theirs.token.text
            or bool(ours.token.use) != bool(theirs.token.use)
        ):
            raise UnsureError(_parting(before, after, slot))
        before.names.define(ours.token, slot)
        after.names.define(theirs.token, slot)


def _same_signature(before: Unit, after: Unit) -> None:
    ours, theirs = (
        [unit.declared.get(b.site()) for b in unit.function.arguments] if unit.function else []
        for unit in (before, after)
    )
    if len(ours) != len(theirs):
        raise UnsureError(f"the first function has {len(ours)} arguments and the second {len(theirs)}")
    for number, (left, right) in enumerate(zip(ours, theirs, strict=True)):
        if left and right and left != right and "!" not in left.element:
            raise UnsureError(f"argument {number} has type {left} before and {right} after")


def _parting(before: Skeleton, after: Skeleton, slot: int) -> str:
    if slot < max(len(before.unit.header), len(after.unit.header)):
        return "the two functions differ in their arguments or attributes"
    ops = []
    for skeleton, side in ((before, "before"), (after, "after")):
        items = skeleton.items[slot : slot + 2]
        if items and items[0].token.text != "}":
            item = items[-1] if items[0].token.defines_results else items[0]
            name = item.op.name or f"'{item.token.text[:40]}'"
            ops.append((name, f"{side}, line {skeleton.unit.line(item.token.position)}"))
    if not ops:
        return "the braces of the two texts do not match"
    if len(ops) == 1:
        return "{} ({}) is not modelled, and the other side does not have it there".format(*ops[0])
    (ours, here), (theirs, there) = ops
    if ours == theirs:
        return f"{ours} is not modelled, and differs between the two sides ({here}; {there})"
    return f"ops that are not modelled must match in order, but {ours} ({here}) meets {theirs} ({there})"
