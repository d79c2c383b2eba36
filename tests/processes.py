"""Starting real servers on loopback, and waiting for things to happen."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
RESLICE = Path(sys.executable).with_name("reslice")


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log_file: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return self.log_file.read_text()

    def is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_gone(process_id):
    try:
        os.kill(process_id, 0)
    except ProcessLookupError:
        return True
    return False


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


@contextmanager
def running_server(command, *, port=None, env=None, **popen_options):
    """Run `command`, with `{port}` filled in and `env` added to ours, until the block ends."""
    port = port or free_port()
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(
            [str(word).replace("{port}", str(port)) for word in command],
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **popen_options,
        )
        server = Server(process, port, Path(log.name))
        try:
            wait_until(lambda: process.poll() is not None or server.is_listening())
            assert process.poll() is None, server.log
            yield server
        finally:
            process.terminate()
            process.wait(timeout=60)
