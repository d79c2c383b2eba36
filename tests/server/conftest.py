import sys
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from tests.processes import ROOT, running_server
from tests.server.probe_app import create_probe_app


class Gate:
    """Holds up `jobs.wait_for` until it is opened."""

    def __init__(self, folder):
        self.path = str(folder / "gate")
        self._folder = folder

    @property
    def arrivals(self):
        return [int(file.suffix[1:]) for file in self._folder.glob("gate.*")]

    def open(self):
        (self._folder / "gate").touch()


@pytest.fixture
def gate(tmp_path):
    gate = Gate(tmp_path)
    yield gate
    gate.open()


@pytest.fixture
def anyio_backend():
    return "asyncio", {"use_uvloop": True}


@pytest.fixture
def probe_client():
    """Makes an in-process client of the probe app from the given settings."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(TestClient(create_probe_app(**{"workers": 1} | settings)))


@pytest.fixture
def probe_server():
    """Starts the probe app as a real server, in its own process group, from the given settings."""
    with ExitStack() as stack:

        def start(**settings):
            env = {f"RESLICE_{name.upper()}": str(value) for name, value in settings.items()}
            command = [sys.executable, "-m", "tests.server.probe_app", "{port}"]
            return stack.enter_context(running_server(command, env=env, cwd=ROOT, start_new_session=True))

        yield start
