"""`reslice tiles` and `reslice reassociate`."""

import argparse

from reslice.cli.common import BAD_INPUT, Commands, InputError, write_json, write_lines


def add_to(commands: Commands) -> None:
    tiles = commands.add_parser("tiles", help="list the tile sizes that can be bubbled through a reshape")
    joiner = commands.add_parser("reassociate", help="find the reshapes that join two shapes")
    for parser, run in ((tiles, _tiles), (joiner, _reassociate)):
        parser.add_argument("source", help="a shape, such as 192")
        parser.add_argument("result", help="a shape, such as 4x6x8")
        parser.add_argument("--json", action="store_true")
        parser.set_defaults(run=run)
    tiles.add_argument("--reassociation", help="such as [[0, 1, 2]]; inferred by default")


def _tiles(options: argparse.Namespace) -> int:
    from reslice.reassociation import read_reassociation
    from rewrite_core.advice.tiles import tile_table
    from rewrite_core.ir.types import show_dims

    groups = None
    if options.reassociation is not None and (groups := read_reassociation(options.reassociation)) is None:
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
