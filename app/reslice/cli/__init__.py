"""The `reslice` command. Each subcommand imports what it needs only when it runs, to start fast."""

import argparse
import sys

from reslice.cli import advice, check, export, rewrite, serve, track
from reslice.cli.common import BAD_INPUT, InputError


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="reslice", description="Explains, applies and proves MLIR reshape and slice rewrites."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (rewrite, check, track, advice, export, serve):
        command.add_to(commands)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except InputError as error:
        print(f"reslice: {error}", file=sys.stderr)
        return BAD_INPUT
