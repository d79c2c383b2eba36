"""The shell script, Markdown and diagrams, through the API and the command line."""

import os
import re
import subprocess
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from reslice.cli import main
from rewrite_core import Limits, explore
from rewrite_core.export import export

PAIR = """
%a = tensor.expand_shape %x [[0, 1]] output_shape [5, 7] : tensor<35xf32> into tensor<5x7xf32>
%b = tensor.extract_slice %a[1, 0] [2, 7] [1, 1] : tensor<5x7xf32> to tensor<2x7xf32>
%c = tensor.extract_slice %a[1, 2] [2, 3] [1, 1] : tensor<5x7xf32> to tensor<2x3xf32>
"""
ELEMENT = '!foo.bar<"````` $(touch made) <img src=x> [a](b) *b* @someone #1 http://a.b">'
HOSTILE = "// ````\n// MLIR\n// touch made\n// \x1b[2J\r# Heading\n" + PAIR.replace("f32", ELEMENT).replace(
    "%x", "%$HOME_a_"
)


def outside_fences(markdown):
    lines, fence = [], None
    for line in re.split(r"\r\n?|\n", markdown):
        ticks = re.match(r" {0,3}(`{3,})", line)
        if fence is None and ticks:
            fence = ticks[1]
        elif fence is None:
            lines.append(line)
        elif ticks and len(ticks[1]) >= len(fence):
            fence = None
    assert fence is None
    return lines


@pytest.mark.parametrize("text", [PAIR, HOSTILE], ids=["plain", "hostile"])
def test_the_script_runs_each_finding(text, mlir_opt, tmp_path):
    (file,) = export(explore(text), "command").files
    assert not re.search("touch|HOME", file.text)
    (tmp_path / "mlir-opt").symlink_to(mlir_opt)
    environment = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "TMPDIR": str(tmp_path)}
    done = subprocess.run(["sh", "-ec", file.text], capture_output=True, text=True, check=True, env=environment)
    ops = re.findall(r"= tensor\.(\w+)", done.stdout)
    assert ops == ["extract_slice", "expand_shape", "expand_shape", "extract_slice"]


def test_the_script_takes_the_binary_from_mlir_opt(mlir_opt, tmp_path):
    (file,) = export(explore(PAIR), "command").files
    (tmp_path / "my opt").symlink_to(mlir_opt)

    def run(binary):
        environment = {"PATH": os.environ["PATH"], "TMPDIR": str(tmp_path), "MLIR_OPT": binary}
        command = ["sh", "-c", file.text]
        return subprocess.run(command, capture_output=True, text=True, check=False, env=environment, cwd=tmp_path)

    assert "tensor.extract_slice" in run("./my opt").stdout
    assert "set MLIR_OPT" in run("./missing").stderr


def test_markdown_holds_the_trace():
    exploration = explore(PAIR)
    text, trace = export(exploration, "markdown").files[0].text, exploration.trace
    assert [line for line in text.splitlines() if line.startswith("## ")] == [
        "## Input",
        "## Step 1: bubble-slice-above-expand at %b, line 3",
        "## Refused: bubble-slice-above-expand at %c, line 4",
        "## Result",
    ]
    step, refusal = trace.steps[0], trace.refusals[0]
    for part in (trace.mlir.strip(), refusal.reason, refusal.llvm.summary, step.llvm.command, step.llvm.script):
        assert part in text


def test_markdown_keeps_hostile_input_as_text():
    mismatch = f"%d = tensor.cast %c : tensor<2x3x{ELEMENT}> to tensor<2x3xf32>\n"
    text = export(explore(HOSTILE + mismatch), "markdown").files[0].text
    prose = "\n".join(outside_fences(text))
    assert "img src" in prose
    bare = re.sub(r"\\.|^#+ |\*\*(Fails|Depends|Defect:)\*\*", "", prose, flags=re.MULTILINE)
    assert re.findall(r"[`<>\[\]*_$@#]|://|Heading", bare) == []
    assert "\x1b" not in text


@pytest.mark.parametrize(
    ("format_", "name"), [("lit", "reslice-test.mlir"), ("command", "reslice-run.sh"), ("markdown", "trace.md")]
)
def test_the_api_and_the_command_line_agree(format_, name, client, tmp_path, capsys):
    reply = client.post("/api/v1/export", json={"mlir": PAIR, "format": format_}).json()
    assert [file["name"] for file in reply["files"]] == [name]
    (tmp_path / "in.mlir").write_text(PAIR)
    assert main(["export", str(tmp_path / "in.mlir"), "--format", format_]) == 0
    assert capsys.readouterr().out == reply["files"][0]["text"]


def test_diagrams_stand_alone(client, tmp_path):
    files = client.post("/api/v1/export", json={"mlir": HOSTILE, "format": "svg"}).json()["files"]
    assert {file["name"].partition("_")[0] for file in files} == {"step", "refusal"}
    for file in files:
        assert re.fullmatch(r"[\w-]+\.svg", file["name"])
        root = ElementTree.fromstring(file["text"])
        assert root.tag == "{http://www.w3.org/2000/svg}svg"
        assert not [node for node in root.iter() if node.tag.endswith(("img", "script"))]
    (tmp_path / "in.mlir").write_bytes(HOSTILE.replace("\r", "").encode())
    assert main(["export", str(tmp_path / "in.mlir"), "--format", "svg", "--output", str(tmp_path / "out")]) == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {file["name"] for file in files}


def test_a_refusal_is_an_answer_and_a_bad_format_is_not(client):
    reply = client.post("/api/v1/export", json={"mlir": "", "format": "svg"})
    assert (reply.status_code, reply.json()["files"]) == (200, [])
    assert "diagram" in reply.json()["refusal"]
    assert client.post("/api/v1/export", json={"mlir": PAIR, "format": "pdf"}).status_code == 422


@pytest.mark.parametrize(
    ("text", "arguments", "status", "message"),
    [
        ("", [], 1, "no reshape or slice"),
        ("%a = tensor.cast %x : tensor<2xf32> to tensor<3xf32>", [], 2, "error"),
        (PAIR, ["--format", "svg"], 2, "needs --output"),
        (PAIR, ["--output", "in.mlir"], 2, "exists"),
    ],
)
def test_exit_status(text, arguments, status, message, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.mlir").write_text(text)
    assert main(["export", "in.mlir", *arguments]) == status
    output = capsys.readouterr()
    assert (output.out, message in output.err) == ("", True)


def test_all_the_diagrams_share_one_time_limit(monkeypatch):
    exploration = explore("".join(f"%{n} = tensor.cast %x : tensor<4xf32> to tensor<4xf32>\n" for n in range(5)))
    drawn = []
    monkeypatch.setattr("rewrite_core.limits.time", SimpleNamespace(monotonic=lambda: len(drawn)))
    monkeypatch.setattr("rewrite_core.export.diagrams.standalone_svgs", lambda step: drawn.append(step) or {"a": ""})
    result = export(exploration, "svg", Limits(seconds=2.5))
    assert len(result.files) == 3
    assert "Drawing stopped at step_4" in result.notes[0]
