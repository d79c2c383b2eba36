"""The valid types, and the reassociation, for an op that the verifier rejects."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rewrite_core.advice.shapes import reassociation_between
from rewrite_core.algebra.geometry import Range, Window, show_groups
from rewrite_core.algebra.index import Index, Symbol
from rewrite_core.algebra.site import Site
from rewrite_core.ir import inference, verify
from rewrite_core.ir.inference import InvalidError
from rewrite_core.ir.ops import Unknown
from rewrite_core.ir.types import Layout, Type, show_dims, show_static, static
from rewrite_core.syntax.fields import Fields, Mixed

MOST_TYPES = 64


class Repair(NamedTuple):
    label: str
    span: tuple[int, int]
    text: str
    derivation: list[str]


def repairs(fields: Fields) -> list[Repair]:
    if not fields.operand_types or not fields.operand_types[0].ranked:
        return []
    found = []
    joint = f" {fields.missing_joint} " if fields.missing_joint else ""
    with suppress(InvalidError):
        for type_, remark, derivation in _valid_types(fields, fields.operand_types[0]):
            if [type_] != fields.result_types:
                found.append(Repair(f"Use {type_}{remark}", fields.result_span, f"{joint}{type_}", derivation))
    with suppress(InvalidError):
        found += _valid_reassociation(fields)
    return found


def _indices(entries: Mixed) -> list[Index]:
    return [entry if isinstance(entry, int) else Symbol(entry.name).value for entry in entries]


def _valid_types(fields: Fields, source: Type) -> Iterator[tuple[Type, str, list[str]]]:
    dialect, _, op = fields.name.partition(".")
    lists = {key: _indices(entries) for key, entries in fields.lists.items()}
    verify.require(source.kind == dialect, "the operand is of another kind")
    shape = Unknown.of(source, Site("", 0)).shape
    if op in ("extract_slice", "subview"):
        verify.require(len({len(entries) for entries in lists.values()}) == 1, "the lists differ in length")
        yield from _slice_types(source, tuple(map(Range, lists["offsets"], lists["sizes"], lists["strides"])))
    elif op == "collapse_shape":
        verify.verify_groups(fields.groups, source.rank)
        result = inference.collapse_type(source, fields.groups)
        verify.verify_collapse(source, fields.groups, result)
        sizes = [
            f"dim {n} = {show_dims(source.dims[d] for d in group)} = {show_static(result.dims[n])}"
            for n, group in enumerate(fields.groups)
        ]
        yield (
            result,
            "",
            sizes + ["each stride is that of its group's innermost dim longer than 1"] * bool(result.layout),
        )
    elif op == "expand_shape" and (lists or fields.result_types):
        dims = [static(size) for size in lists["output_shape"]] if lists else fields.result_types[0].dims
        verify.verify_groups(fields.groups, len(dims))
        verify.require(len(fields.groups) == source.rank, "one group a dim")
        result = inference.expand_type(source, fields.groups, dims)
        verify.verify_expand(source, fields.groups, tuple(lists["output_shape"]) if lists else None, result)
        yield result, "", [f"shape = {show_dims(dims)}", *_expanded_strides(result, fields)]
    elif op == "extract":
        verify.verify_position(source, lists["position"])
        rest = shape[len(lists["position"]) :]
        yield (
            inference.vector_type(source, rest) if rest else source.scalar,
            "",
            ["the position removes the leading dims"],
        )
    elif op == "extract_strided_slice" and 0 < len(sizes_given := lists.get("sizes", [])) <= source.rank:
        dims = [*map(static, sizes_given), *source.dims[len(sizes_given) :]]
        verify.require(
            all(0 < (size or 0) <= (extent or 0) for size, extent in zip(dims, source.dims, strict=True)),
            "out of bounds",
        )
        yield (
            source.reshaped(dims, scalable=source.scalable),
            "",
            ["shape = the sizes, then the dims that they leave out"],
        )
    elif op == "transpose":
        order = verify.verify_permutation(source, lists["permutation"])
        yield inference.vector_type(source, [shape[dim] for dim in order]), "", [f"the dims go in the order {order}"]


def _expanded_strides(result: Type, fields: Fields) -> Iterator[str]:
    if isinstance(result.layout, Layout):
        strides = [show_static(stride) for stride in result.layout.strides]
        for outer, inner in (pair for group in fields.groups for pair in itertools.pairwise(group)):
            yield f"stride {outer} = {strides[inner]}*{show_static(result.dims[inner])} = {strides[outer]}"


def _slice_types(source: Type, window: Window) -> Iterator[tuple[Type, str, list[str]]]:
    """One for each choice of unit dims to drop, where that gives another type."""
    verify.verify_window(source, window)
    units = [dim for dim, part in enumerate(window) if part.size == 1]
    seen: set[Type] = set()
    choices = itertools.chain.from_iterable(itertools.combinations(units, count) for count in range(len(units) + 1))
    for dropped in itertools.islice(choices, MOST_TYPES * MOST_TYPES):
        kept = [dim for dim in range(len(window)) if dim not in dropped]
        type_ = inference.slice_type(source, window, kept)
        if type_ not in seen and len(seen) < MOST_TYPES:
            seen.add(type_)
            with suppress(InvalidError):  # LLVM cannot tell some choices from their strides
                verify.verify_slice(source, window, type_)
                remark = f" (drops dim{'s' * (len(dropped) > 1)} {', '.join(map(str, dropped))})" if dropped else ""
                yield type_, remark, _slice_arithmetic(source, window, kept, type_)


def _slice_arithmetic(source: Type, window: Window, kept: Sequence[int], result: Type) -> list[str]:
    lines = [f"shape = the sizes of dims {list(kept)} = {show_dims(result.dims)}"]
    if isinstance(result.layout, Layout):
        strides, offset = inference.strided_layout(source)
        for dim, stride in zip(kept, result.layout.strides, strict=True):
            factors = f"{show_static(strides[dim])}*{show_static(static(window[dim].stride))}"
            lines.append(f"stride of dim {dim} = {factors} = {show_static(stride)}")
        terms = [
            f"{show_static(static(part.offset))}*{show_static(stride)}"
            for part, stride in zip(window, strides, strict=True)
        ]
        lines.append(f"offset = {' + '.join([show_static(offset), *terms])} = {show_static(result.layout.offset)}")
    return lines


def _valid_reassociation(fields: Fields) -> Iterator[Repair]:
    if not fields.groups_span or not fields.result_types or not fields.result_types[0].ranked:
        return
    source, result = fields.operand_types[0], fields.result_types[0]
    expands = fields.name.endswith("expand_shape")
    groups = reassociation_between(*((result.dims, source.dims) if expands else (source.dims, result.dims)))
    if groups is not None and groups != fields.groups:
        if expands:
            given = fields.lists.get("output_shape")
            verify.verify_expand(source, groups, None if given is None else tuple(_indices(given)), result)
        else:
            verify.verify_collapse(source, groups, result)
        yield Repair(f"Use the reassociation {show_groups(groups)}", fields.groups_span, show_groups(groups), [])
