"""The names that ops have in other versions of LLVM."""

from rewrite_core.ir.errors import InvalidError

# Each old name with today's, and the last version of LLVM that prints it so.
OLD_NAMES: dict[str, tuple[str, int]] = {
    "func": ("func.func", 14),
    "builtin.func": ("func.func", 14),
    "select": ("arith.select", 14),
    "linalg.tensor_expand_shape": ("tensor.expand_shape", 13),
    "linalg.tensor_collapse_shape": ("tensor.collapse_shape", 13),
    **{name: (f"arith.{name}", 13) for name in ("addi", "subi", "muli", "cmpi", "index_cast")},
    **{name: (f"arith.{name}", 13) for name in ("addf", "subf", "mulf", "divf", "negf", "cmpf")},
    "divi_signed": ("arith.divsi", 13),
    "divi_unsigned": ("arith.divui", 13),
    "remi_signed": ("arith.remsi", 13),
    "remi_unsigned": ("arith.remui", 13),
    "floordivi_signed": ("arith.floordivsi", 13),
    "ceildivi_signed": ("arith.ceildivsi", 13),
}
_WRITTEN = {new: (old, last) for old, (new, last) in OLD_NAMES.items()} | {"arith.constant": ("constant", 13)}
# The first version that has each of the younger ops that a step may make.
_FIRST_VERSIONS = {
    "tensor.splat": 15,
    "tensor.empty": 16,
    "linalg.transpose": 16,
    "linalg.broadcast": 16,
    "ub.poison": 17,
    "tensor.concat": 18,
    "vector.from_elements": 19,
    "linalg.pack": 21,
    "linalg.unpack": 21,
}


def name_in(version: int, name: str) -> str:
    """Raises `InvalidError` if that version of LLVM lacks the op."""
    if version < _FIRST_VERSIONS.get(name, 0):
        raise InvalidError(f"there is no {name}")
    old, last = _WRITTEN.get(name, (name, 0))
    return old if version <= last else name
