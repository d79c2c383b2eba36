"""Which value each name means, at the place that the parser has reached."""

from rewrite_core.algebra.site import Site
from rewrite_core.ir.operation import Use
from rewrite_core.ir.scope import Binding, Scope
from rewrite_core.syntax.cursor import Reference
from rewrite_core.syntax.parsed import Parsed


class NameTable:
    def __init__(self, parsed: Parsed) -> None:
        self.parsed = parsed
        self.scope = Scope(None)
        self._doubtful: dict[tuple[Scope, str], Binding] = {}

    def bind(self, name: str, position: int, count: int = 1, free: bool = False) -> Binding:
        """The name is not visible until it is defined."""
        self.parsed.bindings.append(binding := Binding(name, position, count, free))
        return binding

    def define(self, binding: Binding) -> None:
        """A graph region, or a later block, may define what an earlier op uses."""
        parsed, scope, name = self.parsed, self.scope, binding.name
        visible = scope.lookup(name)
        if visible and name in scope.names:
            parsed.redefined.update([visible.site(), *visible.sites.values()])
            if not visible.free:
                line = parsed.source.line(visible.position)
                parsed.report(binding.position, f"{name} is already defined on line {line}")
        if (visible and visible.free) or (self._doubtful and (scope.outermost, name) in self._doubtful):
            parsed.pinned.update(binding.site(number) for number in range(binding.count))
        scope.names[name] = binding

    def parameter(self, name: str, position: int, in_label: bool) -> Binding:
        """An op's header may give one name to the arguments of several regions, and a block's label may not."""
        binding = self.bind(name, position)
        if in_label:
            self.define(binding)
        else:
            self.scope.names[name] = binding
        return binding

    def is_visible(self, reference: Reference) -> bool:
        return self.scope.lookup(reference.name.partition("#")[0]) is not None

    def site(self, spelled: str, position: int) -> Site:
        """What a use such as `%x` or `%x#1` means. A name that is not visible becomes a free one."""
        name, _, digits = spelled.partition("#")
        binding = self.scope.lookup(name)
        if binding is None:
            binding = self.scope.outermost.names[name] = self.bind(name, position, free=True)
        if not digits:
            return binding.site()
        if not binding.free and int(digits) >= binding.count:
            self.parsed.report(position, f"{name} has {binding.count} results, so there is no {spelled}")
        return binding.site(int(digits))

    def use(self, reference: Reference) -> Use:
        name, start = reference
        return Use(start, start + len(name), self.site(name, start))

    def doubtful_use(self, reference: Reference) -> Use:
        """A name that is not visible, and is either an argument of the region to come or defined nowhere before."""
        name, _, number = reference.name.partition("#")
        binding = self._doubtful.setdefault((self.scope.outermost, name), Binding(name, reference.start, free=True))
        return Use(reference.start, reference.start + len(reference.name), binding.site(int(number or 0)))
