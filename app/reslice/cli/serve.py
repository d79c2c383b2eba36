"""`reslice serve`."""

import argparse

from reslice.cli.common import Commands


def add_to(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="run the explorer and its API")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--workers", type=int, help="how many requests are analysed at once")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from reslice.serve import serve

    serve(options.host, options.port, options.workers)
    return 0
