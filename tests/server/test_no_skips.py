import subprocess
import sys

import pytest

from tests.processes import ROOT

SKIPS = {
    "test": "def test_skipped(nginx): ...",
    "module": "import pytest\npytest.skip('nginx is not on PATH', allow_module_level=True)",
}


@pytest.mark.parametrize("kind", SKIPS)
def test_a_skip_names_its_program_and_fails_a_run_with_no_skips(kind, tmp_path):
    (tmp_path / "test_skip.py").write_text(SKIPS[kind])
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--no-skips", "--rootdir", tmp_path, tmp_path],
        env={"PATH": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode != 0
    assert "--no-skips: Skipped: nginx is not on PATH" in run.stdout
