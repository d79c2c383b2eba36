"""The `reslice` command. Each subcommand imports what it needs only when it runs, to start fast."""

import argparse
import atexit
import gc
import signal
import sys

from reslice.cli import advice, audit, check, export, rewrite, serve, track, views
from reslice.cli.common import BAD_INPUT, InputError
from reslice.garbage import collect_garbage_rarely


class _PrintVersion(argparse.Action):
    """argparse's own action needs the version on every run, and looking it up is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"reslice {version('reslice')}")
        parser.exit()


def main(arguments: list[str] | None = None) -> int:
    """Without `arguments`, this is the process's own command."""
    if arguments is None:
        _end_on_signals()
        collect_garbage_rarely()
        atexit.register(gc.freeze)  # Python would scan every object once more before it exits.
    parser = argparse.ArgumentParser(
        prog="reslice", description="Explains, applies and proves MLIR reshape and slice rewrites."
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (rewrite, views, check, audit, track, advice, export, serve):
        command.add_to(commands)
    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except InputError as error:
        print(f"reslice: {error}", file=sys.stderr)
        return BAD_INPUT


def _end_on_signals() -> None:
    """Ctrl-C and a closed pipe end the process as they end any Unix tool: at once, even inside z3, and silently."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A background job goes on ignoring it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
