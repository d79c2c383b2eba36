"""The exported file shows the counterexample when its own command is run."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rewrite_core.check import check
from rewrite_core.export import reproducer
from tests.processes import RESLICE
from tests.run.pairs import FILLED, MATMUL, TILED_MATMUL, WRONG


@pytest.fixture
def follow_header(mlir_runner, tmp_path):
    """Runs the command in a file's header, with LLVM 22's tools under their plain names."""
    tools = Path(shutil.which(mlir_runner)).resolve().parent

    def follow(name, text):
        (tmp_path / name).write_text(text)
        command = re.sub(r"^//", "", re.search(r"Run it with:\n((?://.*\n)+)", text)[1], flags=re.MULTILINE)
        environment = {"PATH": f"{tools}:{os.environ['PATH']}", "LLVM_DISABLE_SYMBOLIZATION": "1"}
        return subprocess.run(
            ["sh", "-c", command], cwd=tmp_path, env=environment, capture_output=True, text=True, check=False
        )

    return follow


def shown(follow_header, before, after):
    comparison = check(before, after)
    export = reproducer(comparison)
    assert not export.refusal
    done = follow_header(export.files[0].name, export.files[0].text)
    assert done.stdout.startswith("before\n"), done.stderr
    first, second = done.stdout.removeprefix("before\n").split("after\n")
    return comparison.report.counterexample, first, second, done


@pytest.mark.parametrize(
    "path", [path for path in WRONG if not path.name.startswith("2d-load")], ids=lambda path: path.name
)
def test_each_wrong_rewrite_shows(follow_header, path):
    example, first, second, done = shown(follow_header, *path.read_text().split("// AFTER"))
    assert first != second
    assert done.returncode == 0 or example.kind == "undefined", done.stderr


def test_it_prints_the_numbers_that_the_counterexample_names(follow_header):
    example, *outputs, _ = shown(follow_header, MATMUL, TILED_MATMUL.replace("%b[%k, %j]", "%b[%c0, %j]"))
    printed = [float(re.search(rf"element {re.escape(str(example.index))}: (\S+)", output)[1]) for output in outputs]
    assert printed == pytest.approx([float(example.before.literal), float(example.after.literal)], rel=1e-5)


def test_callees_aliases_and_locations_of_both_sides_stay_apart(follow_header):
    def text(offset):
        return f"""#shift = affine_map<(d0) -> (d0 + {offset})>
        #here = loc("a.py":1:2)
        !buffer = memref<8xf16, strided<[?], offset: ?>, 1>
        module {{
          func.func private @at(%i: index) -> index {{
            %r = affine.apply #shift(%i) loc(#here)
            return %r : index
          }}
          func.func @main(%m: !buffer loc(#here), %x: f16) {{
            %c1 = arith.constant 1 : index
            %i = call @at(%c1) : (index) -> index
            memref.store %x, %m[%i] : !buffer
            return
          }} loc(#here)
        }}"""

    export = reproducer(check(text(1), text(2), only="@main"))
    done = follow_header("counterexample.mlir", export.files[0].text)
    assert not done.returncode, done.stderr
    first, second = done.stdout.removeprefix("before\n").split("after\n")
    assert first != second


def test_an_access_out_of_bounds_fails_a_check(follow_header):
    *_, done = shown(follow_header, FILLED, FILLED.replace("constant 6 :", "constant 7 :"))
    assert done.returncode


def test_it_says_what_llvm_cannot_lower():
    (path,) = (path for path in WRONG if path.name.startswith("2d-load"))
    assert "several dims" in reproducer(check(*path.read_text().split("// AFTER"))).notes[0]


def test_refusals_say_why():
    slices = [f"%r = tensor.extract_slice %x[{n}] [2] [1] : tensor<8xf32> to tensor<2xf32>" for n in (0, 1)]
    assert "func.func" in reproducer(check(*slices)).refusal
    assert "verdict is equivalent" in reproducer(check(MATMUL, MATMUL)).refusal
    bound = "%m = hal.interface.binding.subspan layout(<bindings = []>) binding(0) : memref<6xf32>"
    kernel = FILLED.replace("(%m: memref<6xf32>) {", f"() {{\n{bound}")
    assert "binding(0)" in reproducer(check(kernel, kernel.replace("constant 6 :", "constant 5 :"))).refusal


def test_the_cli_and_the_api_give_the_file(client, tmp_path):
    after = FILLED.replace("constant 6 :", "constant 5 :")
    reply = client.post("/api/v1/check/reproducer", json={"before": FILLED, "after": after}).json()
    (tmp_path / "a.mlir").write_text(FILLED)
    command = [RESLICE, "check", "a.mlir", "-", "--reproducer", "counterexample.mlir"]
    assert (
        subprocess.run(command, input=after, cwd=tmp_path, capture_output=True, text=True, check=False).returncode == 1
    )
    assert (tmp_path / "counterexample.mlir").read_text() == reply["files"][0]["text"]
    assert "func.func @main()" in reply["files"][0]["text"]
