"""`reslice export`."""

from app.cli.common import Commands


def add_to(commands: Commands) -> None:
    pass
