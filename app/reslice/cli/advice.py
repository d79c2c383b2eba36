"""`reslice tiles` and `reslice reassociate`."""

import argparse
import json

from reslice.cli.common import BAD_INPUT, Commands, InputError, write_json, write_lines


def add_to(commands: Commands) -> None:
    tiles = commands.add_parser("tiles", help="list the tile sizes that can be bubbled through a reshape")
    joiner = commands.add_parser("reassociate", help="find the reshapes that join two shapes")
    for parser, run in ((tiles, _tiles), (joiner, _reassociate)):
        parser.add_argument("source", help="a shape, such as 192")
        parser.add_argument("result", help="a shape, such as 4x6x8")
        parser.add_argument("--json", action="store_true")
        parser.set_defaults(run=run)
    tiles.add_argument("--reassociation", type=json.loads, help="such as [[0, 1, 2]]; inferred by default")


def _tiles(options: argparse.Namespace) -> int:
    from rewrite_core.advice.tiles import tile_table
    from rewrite_core.ir.types import show_dims

    groups = options.reassociation
    if groups is not None and not (
        isinstance(groups, list) and all(isinstance(g, list) and all(type(d) is int for d in g) for g in groups)
    ):
        raise InputError("a reassociation is written like [[0, 1], [2]]")
    table = tile_table(options.source, options.result, groups)
    lines = [table.summary]
    for group in table.groups:
        lines.append(f"\ngroup {group.index} ({show_dims(group.extents)})")
        for family in group.families:
            sizes = ", ".join(choice.description for choice in family.sizes)
            verdict = "takes it" if family.llvm else f"declines: {family.llvm_reason}"
            lines.append(f"  [{sizes}]: {family.selection}; LLVM 22 {verdict}")
    if options.json:
        write_json(table)
    else:
        write_lines(lines)
    return 0 if table.valid else BAD_INPUT


def _reassociate(options: argparse.Namespace) -> int:
    from rewrite_core.advice.shapes import route

    found = route(options.source, options.result)
    if options.json:
        write_json(found)
    else:
        write_lines([found.summary])
    return 1 if found.steps is None else 0
