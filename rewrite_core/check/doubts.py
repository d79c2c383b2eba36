"""Says why a claim that was not proved is no counterexample either."""

from rewrite_core.algebra.index import symbols_in
from rewrite_core.algebra.site import Site
from rewrite_core.check.elements import integers, is_static
from rewrite_core.check.ledger import mentioned
from rewrite_core.check.obligations import Failure
from rewrite_core.check.pairing import Pairing
from rewrite_core.check.replay import Run, Witness
from rewrite_core.check.results import Match
from rewrite_core.check.side import Step
from rewrite_core.check.skeleton import Opaque
from rewrite_core.check.wording import observe
from rewrite_core.ir.graph import cone
from rewrite_core.ir.ops import Unknown

MOST_SYMBOLS = 8


def doubt(pairing: Pairing, failure: Failure, obstacle: Opaque | None) -> str:
    about, proof, describe = failure.about, failure.proof, pairing.skeleton.describe
    if isinstance(about, Step):
        claim = (
            f"{about.name} {about.site.name} (after, line {pairing.after.unit.line(about.site.position)}) is defined"
        )
    else:
        what = f"the operand {about.names[0]} of {describe(about.user)}" if about.user else f"result {about.result}"
        claim = f"{what} has the same {'shape' if failure.obligation.subject == 'shape' else 'elements'} on both sides"
    if proof.status == "unknown":
        return f"z3 did not decide within its limit whether {claim}"
    suspicion = f" ({text})" if (text := _suspicion(pairing, failure)) else ""
    return f"it is not proved that {claim}{suspicion}: {_cause(pairing, failure, obstacle)}"


def _suspicion(pairing: Pairing, failure: Failure) -> str:
    """Where the proof broke down. The programs may never get there."""
    about, obligation, model = failure.about, failure.obligation, failure.proof.model
    symbols = [
        symbol for symbol in mentioned([obligation.claim]) if symbol in model and symbol.value not in obligation.at
    ]
    where = ", ".join(f"{symbol.name} = {model[symbol]}" for symbol in symbols[:MOST_SYMBOLS])
    if isinstance(about, Match) and obligation.subject == "element":
        run = Run(pairing, dict.fromkeys(symbols_in(obligation.at), 0) | pairing.graph.free | model)
        at = integers(tuple(map(run.index, obligation.at)))
        if at is not None and is_static(run.values[about.before], run.values[about.after]):
            before, after = (observe(Witness("element", run, about, tuple(at)), about, side).text for side in (0, 1))
            element = f"element {at}" if at else "it"
            return f"at {where}, " * bool(where) + f"{element} {before} before, and {after} after"
    return where and f"it may fail at {where}"


def _cause(pairing: Pairing, failure: Failure, obstacle: Opaque | None) -> str:
    about, graph, skeleton = failure.about, pairing.graph, pairing.skeleton
    if isinstance(about, Match) and about.user:
        return f"{about.user.name} is not modelled, so the difference may not show"
    values = [about.before, about.after] if isinstance(about, Match) else [about.value] * bool(about.value)
    symbols = mentioned([failure.obligation.claim])
    leaves = [op.site for op in cone(filter(None, values)) if isinstance(op, Unknown) and op not in graph.inputs]
    for site in filter(None, [*(symbol.site for symbol in symbols if symbol not in graph.free), *leaves]):
        return _origin_of(pairing, site)
    if long := next((symbol for symbol in symbols if symbol in graph.definitions), None):
        return f"the definition of {long.name} is too long to reason with"
    if obstacle:
        return f"{skeleton.describe(obstacle)} is not modelled, and may rule out the inputs on which that fails"
    if region := next((block.opener for block in about.place.block.chain() if block.parent and not block.loops), None):
        return f"it is not known when the region of {region} runs"
    return "no inputs were found on which the first program is surely defined and that fails"


def _origin_of(pairing: Pairing, site: Site) -> str:
    items = pairing.skeleton.items
    for side in (pairing.before, pairing.after):
        for slot, item in enumerate(side.skeleton.items):
            if any(site in binding.sites.values() for binding in item.token.binds):
                op = items[min(slot + item.token.defines_results, len(items) - 1)].op
                if slot < len(side.unit.header):
                    return f"that depends on what {site.name} holds after ops that may write to it"
                return f"that depends on {site.name}, from {pairing.skeleton.describe(op)}, which is not modelled"
    return f"that depends on {site.name}, which is not defined or may have been written to"
