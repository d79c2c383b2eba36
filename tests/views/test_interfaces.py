"""Expressions through the endpoint, the command, the page and `import reslice`."""

import json
import re
import subprocess
import sys
from types import SimpleNamespace

import nbclient
import nbformat
import numpy as np
import pytest

import reslice
from reslice.cli import main
from tests.pages.driving import Visit
from tests.processes import ROOT

COLUMNS = "np.zeros((8, 16))[:, :12].reshape(-1)"
FUNCTION = """func.func @f(%x: tensor<16xf32>) -> tensor<1x4xf32> {{
  %e = tensor.expand_shape %x [[0, 1]] output_shape [4, 4] : tensor<16xf32> into tensor<4x4xf32>
  %s = tensor.extract_slice %e[{}, 0] [1, 4] [1, 1] : tensor<4x4xf32> to tensor<1x4xf32>
  return %s : tensor<1x4xf32>
}}
"""
LOG = "".join(
    f"// -----// IR Dump After P{n} (p{n}) //----- //\n{FUNCTION.format(row)}\n" for n, row in enumerate("112")
)


def test_the_command_prints_what_the_endpoint_returns(client, capsys):
    reply = client.post("/api/v1/views", json={"code": COLUMNS}).json()
    assert [(step["code"], step["shape"], step["strides"], step["view"]) for step in reply["steps"]] == [
        ("np.zeros((8, 16))", [8, 16], [16, 1], True),
        ("[:, :12]", [8, 12], [16, 1], True),
        (".reshape(-1)", [96], [1], False),
    ]
    assert main(["views", "--json", COLUMNS]) == 1
    assert json.loads(capsys.readouterr().out) == reply


@pytest.mark.parametrize(
    ("arguments", "status", "printed"),
    [
        (["np.zeros((2, 3)).T"], 0, "Every step is a view"),
        ([COLUMNS], 1, ".reshape(-1) copies 96 elements"),
        (["--mlir", COLUMNS], 1, "memref.subview"),
        (["np.zeros(2).sum()"], 2, "<code>:1:13: error"),
    ],
)
def test_the_command(capsys, arguments, status, printed):
    assert main(["views", *arguments]) == status
    assert printed in "".join(capsys.readouterr())


def test_pasted_python_is_offered_to_its_own_input_and_one_click_shows_the_mlir():
    visit = Visit()
    assert "This looks like Python" in visit.paste(COLUMNS).text
    assert "8 runs of 12, 16 apart" in visit.do("mode:mlir-as-python").text
    visit.do("mode:views-as-mlir")
    assert "memref.copy" in visit.texts["mlir"]
    assert visit.texts["code"] == COLUMNS


def test_the_other_inputs_wait_behind_python():
    visit = Visit()
    visit.do("edit", {"assume": "%i >= 0", "profile": "llvm-22"})
    before = dict(visit.fields)
    for mode in ("python", "builder"):
        visit.do(f"mode:{mode}")
    kept = ("assume", "profile", "source.shape", "ops.1.sizes")
    assert [visit.fields[name].replace(" ", "") for name in kept] == [before[name].replace(" ", "") for name in kept]


def test_code_stays_text():
    code = "np.zeros(3, dtype='<script>alert(1)</script>')[::2].ravel()"
    assert "<script" not in Visit(example="broadcast-reshaped").post("edit", {"code": code})
    assert "<script" not in reslice.views(code)._repr_html_()


@pytest.mark.parametrize("cut", [np.s_[:, :], np.s_[:, :4], np.s_[::-1, ::-1], np.s_[::2], np.s_[:, ::2]])
@pytest.mark.parametrize("shape", [-1, (2, -1), (-1, 2)])
def test_a_live_array(cut, shape):
    array = np.zeros((4, 6), np.int16)[cut]
    assert reslice.views(array, shape).steps[-1].view == np.shares_memory(array, array.reshape(shape))


def test_anything_with_a_shape_and_strides():
    tensor = SimpleNamespace(shape=(3, 2), stride=lambda: (1, 3), storage_offset=lambda: 5)
    result = reslice.views(tensor, (6,))
    assert (result.library, result.steps[0].offset, result.steps[1].copied) == ("torch", 5, 6)
    assert reslice.views(SimpleNamespace(shape=(2, 3), strides=(3, 1)), 7).steps[1].kind == "error"
    with pytest.raises(TypeError, match="not list"):
        reslice.views([1, 2], 2)


def test_each_result_is_a_few_lines(tmp_path):
    (path := tmp_path / "passes.log").write_text(LOG)
    results = {
        "1 rewrite applies": reslice.explore(FUNCTION.format(1)),
        "different": reslice.check(FUNCTION.format(1), FUNCTION.format(2)),
        "P2": reslice.audit(path),
        "copies 96 elements": reslice.views(COLUMNS),
    }
    for words, result in results.items():
        assert words in repr(result)
        assert repr(result).count("\n") < 6
        assert len(repr(result)) < 500
    assert results["1 rewrite applies"].steps[0].rule == "bubble-slice-above-expand"


def test_the_library_loads_no_server():
    code = "import sys, reslice; reslice.views('np.zeros(2)')._repr_html_(); sys.exit('fastapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_notebook_shows_the_diagrams(tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "here"
    kernel.mkdir(parents=True)
    command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": command, "display_name": "here", "language": "python"}))
    for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    calls = {
        f"import reslice\nreslice.views({COLUMNS!r})": "gap: 12..15",
        f"reslice.explore({FUNCTION.format(1)!r})": "one run: 4..7",
        f"reslice.check({FUNCTION.format(1)!r}, {FUNCTION.format(2)!r})": "<svg",
        f"reslice.audit({LOG!r})": "wrong element",
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(call) for call in calls])
    nbclient.NotebookClient(notebook, kernel_name="here", startup_timeout=300).execute()
    for cell, drawn in zip(notebook.cells, calls.values(), strict=True):
        assert drawn in cell.outputs[-1].data["text/html"]
    assert "<svg" in notebook.cells[0].outputs[-1].data["text/html"]


def test_the_manual_shows_what_happens(capsys):
    page = (ROOT / "docs" / "views.md").read_text()
    main(["views", COLUMNS])
    assert f"$ reslice views '{COLUMNS}'\n{capsys.readouterr().out}```" in page
    heads, library = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert "raises an error unless batch == 1" in reslice.views(heads).summary
    exec(library, {})
