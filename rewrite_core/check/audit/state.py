"""The last known state of each symbol in a log.

A nested pass prints only its own op, and not where that op stands. So a dump is placed by the names in it.
"""

from collections import Counter, defaultdict

from rewrite_core.check.audit.symbol import DumpSymbol, Kind

SymbolPair = tuple[DumpSymbol | None, DumpSymbol | None]


class KnownState:
    def __init__(self) -> None:
        # Holds the top-level module, and the ops whose surroundings no dump has shown yet.
        self._outside = DumpSymbol("", "module", 0, "")
        self._by_name: dict[str, list[DumpSymbol]] = defaultdict(list)
        self._by_dump: dict[str, DumpSymbol] = {}
        self._dump_of: dict[DumpSymbol, str] = {}

    def last_printed_as(self, text: str) -> DumpSymbol | None:
        """The symbol whose last dump this is, if nothing in it has changed since."""
        return self._by_dump.get(text)

    def candidates(self, top: DumpSymbol) -> list[DumpSymbol]:
        """The known symbols that `top` may be a later state of. Several means that the names do not tell."""
        namesakes = self._namesakes(top)
        if top.kind == "module" and (alike := self._most_alike(top)):
            return alike
        if top.is_named or top.kind != "module":
            return namesakes or list(self._by_name.get(top.name, ()))
        return [symbol for symbol in namesakes if symbol.parent is self._outside][-1:]

    def pair(self, old: DumpSymbol | None, top: DumpSymbol) -> list[SymbolPair]:
        """Each symbol in `old` with its later state in `top`. One that is new, or gone, stands with None."""
        top.parent = old.parent if old else self._outside
        unpaired = dict(old.walk()) if old else {}
        earlier = {symbol: unpaired.pop(path) for path, symbol in top.walk() if path in unpaired}
        self._pair_with_strays(old, top, earlier)
        gone: dict[tuple[str, Kind], list[DumpSymbol]] = defaultdict(list)
        for symbol in unpaired.values():
            gone[symbol.name, symbol.kind].append(symbol)
        new = [symbol for _, symbol in top.walk() if symbol not in earlier]
        new_names = Counter((symbol.name, symbol.kind) for symbol in new)
        for symbol in new:  # It has moved to another module, as when IREE links its executables.
            key = symbol.name, symbol.kind
            if symbol.is_named and new_names[key] == len(gone[key]) == 1:
                earlier[symbol] = gone[key].pop()
        pairs: list[SymbolPair] = [(earlier.get(symbol), symbol) for _, symbol in top.walk()]
        return pairs + [(symbol, None) for symbols in gone.values() for symbol in symbols]

    def replace(self, old: DumpSymbol | None, top: DumpSymbol, pairs: list[SymbolPair], text: str) -> None:
        """`pairs` is what `pair` gave, and `text` the dump that `top` was read from."""
        for earlier, later in pairs:
            if earlier:
                self._by_name[earlier.name].remove(earlier)
                if not self._by_name[earlier.name]:
                    del self._by_name[earlier.name]
                self._forget_dump(earlier)
                if earlier is not old and earlier.parent is self._outside:
                    del self._outside.members[earlier.key]
            if later:
                self._by_name[later.name].append(later)
        if old and old.parent:
            top.key = old.key
            old.parent.members[old.key] = top
        else:
            self._outside.add(top)
        if any(not (earlier and later and earlier.reads_as(later)) for earlier, later in pairs):
            for ancestor in top.ancestors():
                self._forget_dump(ancestor)
        self._by_dump[text], self._dump_of[top] = top, text

    def _forget_dump(self, symbol: DumpSymbol) -> None:
        self._by_dump.pop(self._dump_of.pop(symbol, ""), None)

    def _namesakes(self, symbol: DumpSymbol) -> list[DumpSymbol]:
        """IREE gives one name to an executable, to its entry point and to the function behind that."""
        return [known for known in self._by_name.get(symbol.name, ()) if known.kind == symbol.kind]

    def _most_alike(self, module: DumpSymbol) -> list[DumpSymbol]:
        """The modules of its name that have the largest share of their symbols' names in common with it."""
        names = _names_in(module)
        holders = {
            ancestor: None
            for name in names
            for known in self._by_name.get(name, ())
            for ancestor in known.ancestors()
            if ancestor.name == module.name and ancestor.kind == "module"
        }
        shares = {}
        for holder in holders:
            known_names = _names_in(holder)
            shares[holder] = len(names & known_names) / len(names | known_names)
        return [holder for holder, share in shares.items() if share == max(shares.values())]

    def _pair_with_strays(self, old: DumpSymbol | None, top: DumpSymbol, earlier: dict[DumpSymbol, DumpSymbol]) -> None:
        """Pairs what is new in `top` with the ops that earlier dumps showed without their surroundings."""
        around = set(old.ancestors()) if old else set()
        taken: set[DumpSymbol] = set()
        names = Counter((symbol.name, symbol.kind) for _, symbol in top.walk())
        for _, symbol in top.walk():
            is_ambiguous = symbol.kind != "module" and names[symbol.name, symbol.kind] > 1
            if symbol in earlier or is_ambiguous:
                continue
            known = self._most_alike(symbol) if symbol.kind == "module" else self._namesakes(symbol)
            strays = [stray for stray in known if stray.parent is self._outside and stray not in around | taken]
            if len(strays) == 1 and (inside := dict(strays[0].walk())).keys() <= dict(symbol.walk()).keys():
                taken.add(strays[0])
                earlier |= {later: inside[path] for path, later in symbol.walk() if path in inside}


def _names_in(module: DumpSymbol) -> set[str]:
    return {symbol.name for path, symbol in module.walk() if path and symbol.is_named}
