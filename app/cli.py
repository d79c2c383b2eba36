"""The `reslice` command."""

import argparse


def main() -> None:
    parser = argparse.ArgumentParser(prog="reslice")
    commands = parser.add_subparsers(required=True)
    server = commands.add_parser("serve", help="run the explorer and its API")
    server.add_argument("--host", default="127.0.0.1")
    server.add_argument("--port", type=int, default=8000)
    server.add_argument("--workers", type=int, help="how many requests are analysed at once")
    arguments = parser.parse_args()

    from app.serve import serve

    serve(arguments.host, arguments.port, arguments.workers)
