"""A write of what is there already."""

from rewrite_core.algebra.conditions import any_of, at_most
from rewrite_core.algebra.geometry import one_step
from rewrite_core.algebra.index import Index
from rewrite_core.algebra.notation import show, show_list
from rewrite_core.dialects.accesses import access_of
from rewrite_core.ir.composite import Composite
from rewrite_core.ir.primitives import Addressing, Load, Value, Write, address_of, buffer_of, origin
from rewrite_core.ir.types import MEMORY
from rewrite_core.rewrite.rules.rule import Derivation, rule
from rewrite_core.rewrite.windows import same_addresses


@rule(Composite)
def drop_self_copy(op: Composite, derivation: Derivation) -> Value | None:
    """A copy onto itself goes, and so does a store or transfer of what was just read from the same place."""
    if op.op.name == "vector.transfer_write" and op.type.kind == "tensor":
        return _tensor_write_back(op, derivation)
    write = op.expansion if op.type is MEMORY else None
    if not isinstance(write, Write) or write.mask or not (op.op.name == "memref.copy" or access_of(op.op)):
        return None
    shape = write.view.shape
    load, _ = origin(write.value, (0,) * len(shape))
    if not isinstance(load, Load) or load.mask or load.memory is not write.memory:
        return None
    written, read = write.view.addressing, _addresses_read(write.value, load)
    if buffer_of(load.view) is not buffer_of(write.view) or not written or not read:
        return None
    same = any_of((*(at_most(size, 0) for size in shape), same_addresses(shape, read, written)))
    if op.op.name != "memref.copy" and not derivation.facts.proves(same):
        return None  # moving elements within a buffer is what stores are for
    derivation.matched(*(operand for operand in op.op.operands if operand.operands))
    source, target = (_describe(side, derivation) for side in (read, written))
    derivation.require(same, f"it reads and writes {target}", f"it reads {source}, but writes {target}")
    return write.memory


def _addresses_read(value: Value, load: Load) -> Addressing | None:
    """Where the first element of `value` was loaded from, and how far from it each of its neighbours."""
    rank = len(value.shape)
    corners = [(0,) * rank, *(one_step(rank, dim) for dim in range(rank))]
    addresses: list[Index] = []
    for corner in corners:
        holder, at = origin(value, corner)
        if holder is not load or (address := address_of(load.view, at)) is None:
            return None
        addresses.append(address)
    return Addressing(tuple(address - addresses[0] for address in addresses[1:]), addresses[0])


def _describe(addressing: Addressing, derivation: Derivation) -> str:
    simplify = derivation.facts.simplify
    return (
        f"from offset {show(simplify(addressing.offset))} with strides {show_list(map(simplify, addressing.strides))}"
    )


def _tensor_write_back(op: Composite, derivation: Derivation) -> Value | None:
    write = access_of(op.op)
    assert write
    source = write.stored
    read = access_of(source.op) if isinstance(source, Composite) else None
    if not source or not read or read.base is not write.base or read.dims != write.dims:
        return None
    if read.mask not in (None, write.mask) or not all(map(derivation.facts.equal, read.start, write.start)):
        return None
    derivation.matched(source)
    derivation.passed(f"it writes back what {source.name} read at {write.base.name}{show_list(write.start)}")
    return write.base
