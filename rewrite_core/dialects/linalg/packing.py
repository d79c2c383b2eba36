"""`linalg.pack` and `linalg.unpack`, which were `tensor.pack` and `tensor.unpack` up to LLVM 20."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rewrite_core.algebra.conditions import all_of, at_least, at_most, equal, less
from rewrite_core.algebra.geometry import Groups, Shape, consecutive_groups, whole
from rewrite_core.algebra.index import ceildiv, product
from rewrite_core.algebra.notation import show_list, show_shape
from rewrite_core.dialects.common import transposed
from rewrite_core.dialects.lifting import spread
from rewrite_core.dialects.linalg.iteration import contents, deliver, demand
from rewrite_core.dialects.linalg.structure import result_types_for, verify_results
from rewrite_core.dialects.linalg.syntax import results_like
from rewrite_core.dialects.operands import is_element_of, require_scalar_elements
from rewrite_core.ir.definition import Context, Inferred, OpDefinition
from rewrite_core.ir.errors import InvalidError, NotModelledError, require
from rewrite_core.ir.instance import Instance
from rewrite_core.ir.primitives import Collapse, Expand, Insert, Requirement, Slice, Value, position
from rewrite_core.ir.primitives.value import IndexMap
from rewrite_core.ir.types import Static, Type, show_dims, show_static, static
from rewrite_core.syntax.directives import attribute, attributes, mixed, operand, optional, type_of
from rewrite_core.syntax.format import Directive, Format


class Tiling(NamedTuple):
    """Dim `positions[n]` is cut into tiles of `tiles[n]`. Packed dim `d` counts the tiles of dim `outer_order[d]`."""

    positions: tuple[int, ...]
    tiles: Shape
    outer_order: tuple[int, ...]

    @classmethod
    def of(cls, op: Instance) -> Tiling:
        given = op.integers("outer_dims_perm") if op.has("outer_dims_perm") else ()
        order = given or tuple(range(_sides(op)[0].type.rank))
        return cls(op.integers("inner_dims_pos"), op.indices("inner_tiles"), order)

    def verify(self, unpacked: Type) -> None:
        positions, dims = self.positions, set(range(unpacked.rank))
        is_valid = len(set(positions) & dims) == len(positions)
        require(is_valid, f"its inner_dims_pos {list(positions)} must be distinct dims of {unpacked}")
        order = f"its outer_dims_perm {list(self.outer_order)} is not a permutation of the dims of {unpacked}"
        require(sorted(self.outer_order) == sorted(dims), order)
        require(len(self.tiles) == len(positions), f"it has {len(self.tiles)} inner_tiles for {len(positions)} dims")
        is_positive = all(at_least(tile, 1) is not False for tile in self.tiles)
        require(is_positive, f"its inner_tiles {show_list(self.tiles)} must be positive")

    def packed_shape(self, shape: Shape) -> Shape:
        tile_of = dict(zip(self.positions, self.tiles, strict=True))
        return *(ceildiv(shape[dim], tile_of.get(dim, 1)) for dim in self.outer_order), *self.tiles

    @property
    def groups(self) -> Groups:
        """For each unpacked dim, the packed dims that it is split into: the outer one, and the tile if it has one."""
        rank = len(self.outer_order)
        inner = {dim: (rank + number,) for number, dim in enumerate(self.positions)}
        return tuple((self.outer_order.index(dim), *inner.get(dim, ())) for dim in range(rank))

    @property
    def split_order(self) -> tuple[int, ...]:
        """The packed dims, in the order that makes the packed value a reshape of the unpacked one."""
        return tuple(dim for group in self.groups for dim in group)

    def covered_shape(self, packed: Shape) -> Shape:
        """The unpacked shape with its padding."""
        return tuple(product(packed[dim] for dim in group) for group in self.groups)


def _is_pack(op: Instance) -> bool:
    return op.name.endswith(".pack")


def _sides(op: Instance) -> tuple[Value, Value]:
    """The unpacked operand, and the packed one."""
    source, dest = op.value("source"), op.value("dest")
    return (source, dest) if _is_pack(op) else (dest, source)


def _verify(op: Instance) -> None:
    unpacked, packed = (value.type for value in _sides(op))
    require_scalar_elements(unpacked, packed)
    # Versions after LLVM 22 also pack memrefs.
    is_ranked = unpacked.kind == packed.kind in ("tensor", "memref") and unpacked.ranked and packed.ranked
    require(is_ranked, f"it takes two ranked tensors, not {unpacked} and {packed}")
    verify_results([op.value("dest")], op.result_types)
    tiling = Tiling.of(op)
    tiling.verify(unpacked)
    rank = unpacked.rank + len(tiling.tiles)
    require(packed.rank == rank, f"{unpacked} with {len(tiling.tiles)} tiles has rank {rank}, but {packed} does not")
    if padding := op.optional("padding_value"):
        require(is_element_of(padding.type, unpacked), f"it cannot pad {unpacked} with {padding.type}")
    for dim, group in enumerate(tiling.groups):
        tile = static(tiling.tiles[group[1] - unpacked.rank]) if len(group) > 1 else 1
        _verify_dim(op, dim, unpacked.dims[dim], tile, [packed.dims[part] for part in group])
    require(unpacked.element == packed.element, f"{unpacked} and {packed} have other elements", NotModelledError)


def _verify_dim(op: Instance, dim: int, size: Static, tile: Static, parts: Sequence[Static]) -> None:
    outer, *inner = parts
    if inner and inner != [tile]:
        message = f"the tiles of dim {dim} have size {show_static(tile)}, but {show_dims(inner)} in the packed type"
        require(None in (tile, *inner) and op.name.startswith("tensor."), message)  # old versions were less strict
    if size is None:
        return
    if _is_pack(op) and inner and not op.has("padding_value"):
        divisor = tile or outer or 1
        require(size % divisor == 0, f"it needs a padding_value: {divisor} does not divide {size}, in dim {dim}")
    if tile and outer is not None and outer != (count := -(-size // tile)):
        has_spare_tiles = outer > count and op.name.startswith("tensor.")
        require(not has_spare_tiles, "it has whole tiles of padding, as old versions of LLVM allow", NotModelledError)
        raise InvalidError(f"dim {dim}, of size {size}, takes {count} tiles of {tile}, but the packed type has {outer}")


def _shapes_fit(op: Instance, tiling: Tiling) -> Requirement:
    unpacked, packed = (value.shape for value in _sides(op))
    may_pad = op.has("padding_value") or not _is_pack(op)

    def explain(number: IndexMap) -> str:
        before, after = (show_shape(map(number, shape)) for shape in (unpacked, packed))
        how = f"with tiles of {show_list(map(number, tiling.tiles))}" + ("" if may_pad else " and no padding_value")
        return f"{before} {how} does not pack into {after}"

    conditions = [at_least(tile, 1) for tile in tiling.tiles]
    conditions += map(equal, packed[len(unpacked) :], tiling.tiles)
    for size, covered, group in zip(unpacked, tiling.covered_shape(packed), tiling.groups, strict=True):
        if may_pad and len(group) > 1:
            conditions += at_most(size, covered), less(covered - packed[group[1]], size)
        else:
            conditions.append(equal(size, covered))
    return Requirement(all_of(conditions), "size", explain)


def _pack(op: Instance, source: Value, tiling: Tiling) -> Value:
    shape, order = op.value("dest").shape, tiling.split_order
    covered, split = tiling.covered_shape(shape), tuple(shape[dim] for dim in order)
    if (padding := op.optional("padding_value")) and covered != source.shape:
        filled = spread(padding, covered)
        source = Insert(filled.type, source, whole(source.shape), tuple(range(len(covered))), filled)
    expanded = Expand(source.type.with_shape(split), source, consecutive_groups(map(len, tiling.groups)), split)
    return transposed(expanded, tuple(map(order.index, range(len(order)))))


def _unpack(op: Instance, source: Value, tiling: Tiling) -> Value:
    shape, order = op.value("dest").shape, tiling.split_order
    turned = transposed(source, order)
    covered = tiling.covered_shape(source.shape)
    merged = Collapse(source.type.with_shape(covered), turned, consecutive_groups(map(len, tiling.groups)))
    if covered == shape:
        return merged
    return Slice(source.type.with_shape(shape), merged, whole(shape), tuple(range(len(shape))))


def _definition(name: str, move: Callable[[Instance, Value, Tiling], Value], *padding: Directive) -> OpDefinition:
    def meaning(op: Instance, context: Context) -> Sequence[Value]:
        tiling, dest = Tiling.of(op), op.value("dest")
        demand(_shapes_fit(op, tiling), dest, context)
        source = contents(op.value("source"), context)
        tensors = deliver([move(op, source, tiling)], [dest], context)
        # Its order is not known, so each element may be read before or after any is written.
        loops, rank = position(len(dest.shape) + len(source.shape)), len(dest.shape)
        context.sweep("pack", (*dest.shape, *source.shape), [(source, loops[rank:])], [(None, loops[:rank])])
        return tensors

    format_ = Format(
        " ", operand("source"), *padding,
        optional("outer_dims_perm", " outer_dims_perm = ", attribute("outer_dims_perm", "array")),
        " inner_dims_pos = ", attribute("inner_dims_pos", "array"), " inner_tiles = ", mixed("inner_tiles"),
        " into ", operand("dest"), attributes(), " : ", type_of("source"), " -> ", type_of("dest"),
        results_like("dest"),
        order=("source", "dest", *(slot.name for part in padding for slot in part.slots), "inner_tiles"),
    )  # fmt: skip
    return OpDefinition(
        name=name,
        format=format_,
        effects="writes",
        infer=lambda op: [Inferred(result_types_for([op.value("dest")]))],
        verify=_verify,
        meaning=meaning,
        spelling=None,
    )


_PADDING = optional(
    "padding_value", " padding_value", "(", operand("padding_value"), " : ", type_of("padding_value"), ")"
)
PACK = _definition("linalg.pack", _pack, _PADDING)
UNPACK = _definition("linalg.unpack", _unpack)
OLD_PACK, OLD_UNPACK = replace(PACK, name="tensor.pack"), replace(UNPACK, name="tensor.unpack")
