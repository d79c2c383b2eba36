"""The Dockerfile, checked without a container engine."""

import subprocess
import tempfile
from pathlib import Path

import httpx2
import pytest

from tests.deploy.replay import Replay, as_user
from tests.deploy.site import assert_serves_reslice
from tests.processes import ROOT, free_port, running_server

pytestmark = pytest.mark.deploy


@pytest.fixture
def image():
    """The image's files, none of them writable."""
    with tempfile.TemporaryDirectory() as folder:  # Another user cannot enter pytest's `tmp_path`.
        Path(folder).chmod(0o755)
        image = Replay(ROOT, Path(folder))
        subprocess.run(["chmod", "-R", "a-w", image.root], check=True)
        yield image


def test_the_image_serves_as_a_non_root_user_from_read_only_files(image):
    assert image.user != 0
    port = free_port()
    options = {"cwd": image.workdir, "env": image.env, **as_user(image.user)}

    def on_loopback(command):
        return [word.replace("0.0.0.0", "127.0.0.1").replace(image.port, str(port)) for word in command]

    def is_healthy():
        return subprocess.run(on_loopback(image.health_check), check=False, **options).returncode == 0

    with running_server(on_loopback(image.command), port=port, **options) as server:
        assert is_healthy()
        assert "process_open_fds" in httpx2.get(f"{server.url}/metrics").text
        assert_serves_reslice(server.url)
    assert not is_healthy()
