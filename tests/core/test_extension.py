"""Follows "Adding an op" in the manual, as another package would."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from rewrite_core.ir.definition import OpDefinition
from rewrite_core.ir.primitives import Derived
from rewrite_core.records import record

MANUAL = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text().partition("## Adding an op")[2]
USE = """
import json
from rewrite_core import explore
from rewrite_core.check import check
from rewrite_core.diagrams import standalone_svgs

ONCE = "%a = demo.reverse %x : tensor<4x2xf32> to tensor<4x2xf32>\\n"
TWICE = ONCE + '%b = "demo.reverse"(%a) : (tensor<4x2xf32>) -> tensor<4x2xf32>\\n'

def function(body, result):
    return f"func.func @f(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {{\\n{body} return {result} : tensor<4x2xf32>\\n}}"

wrong = explore(ONCE.replace("to tensor<4x2", "to tensor<2x4")).trace.diagnostics
twice = explore(function(TWICE, "%b"))
print(json.dumps({
    "maps": [layout.index_map for layout in twice.trace.answers.layouts],
    "errors": [(found.message, found.fix.label) for found in wrong],
    "verdicts": [check(function(*side), function("", "%x")).report.verdict for side in ((TWICE, "%b"), (ONCE, "%a"))],
    "steps": [step.after for step in twice.trace.steps],
    "diagrams": standalone_svgs(twice.steps[0]) if twice.steps else {},
}))
"""


def run_with(folder):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    done = subprocess.run([sys.executable, "-c", USE], capture_output=True, text=True, check=False, env=environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_one_definition_in_another_package_is_read_verified_proved_through_and_drawn(tmp_path):
    code, settings = (re.search(rf"```{kind}\n(.*?)```", MANUAL, re.DOTALL)[1] for kind in ("python", "toml"))
    ((group, entries),) = tomllib.loads(settings)["project"]["entry-points"].items()
    (tmp_path / "demo_dialect.py").write_text(code)
    (metadata := tmp_path / "demo_dialect-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: demo-dialect\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[{group}]\ndemo = {entries['demo']}\n")
    found = run_with(tmp_path)
    assert found["maps"] == ["(d0, d1) -> (-d0 + 3, d1)", "(d0, d1) -> (d0, d1)"]
    assert found["errors"] == [
        ["demo.reverse: the result has type tensor<4x2xf32>, not tensor<2x4xf32>", "Use tensor<4x2xf32>"]
    ]
    assert found["verdicts"] == ["equivalent", "different"]
    assert found["steps"][-1] == "// %b is %x"
    assert any("demo.reverse" in svg for svg in found["diagrams"].values())
    assert "elements-before-0" in found["diagrams"]


def test_without_the_package_the_op_is_opaque(tmp_path):
    found = run_with(tmp_path)
    assert (found["maps"], found["errors"], found["verdicts"]) == ([], [], ["unknown", "unknown"])


def test_a_forgotten_part_fails_at_import():
    with pytest.raises(TypeError, match="does not define indices, _shape, requirements, read"):

        @record(eq=False)
        class Forgetful(Derived):
            pass

    with pytest.raises(TypeError, match="meaning"):
        OpDefinition(name="demo.op", format=None, effects="pure", infer=None, verify=None, spelling=None)
