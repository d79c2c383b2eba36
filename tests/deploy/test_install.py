"""Installed away from the checkout, the package holds everything that it serves."""

import subprocess
import sys

import pytest

from tests.deploy.site import assert_serves_reslice
from tests.processes import ROOT, running_server

pytestmark = pytest.mark.deploy


def wheel(folder):
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    [built] = folder.glob("*.whl")
    return built


def source_archive(folder):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder], cwd=ROOT, check=True)
    [archive] = folder.glob("*.tar.gz")
    return archive


def git_url(_folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("package", [wheel, source_archive, git_url])
def test_an_installed_reslice_serves(package, tmp_path):
    programs = tmp_path / "venv/bin"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    pins = ROOT / "requirements/runtime.txt"
    subprocess.run([programs / "pip", "install", "--constraint", pins, package(tmp_path)], check=True)
    with running_server([programs / "reslice", "serve", "--port", "{port}"], cwd=tmp_path) as server:
        assert_serves_reslice(server.url)
