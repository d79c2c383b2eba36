"""What the commands offer a CI job."""

from importlib.metadata import version

import pytest

from reslice.cli import main
from tests.audit.logs import window

INVALID = window().replace("[2] [1]", "[9] [1]")


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, files):
        for name, chunks in files.items():
            (tmp_path / name).write_text("// -----\n".join(chunks))
        return main([*arguments, *files]), capsys.readouterr().out.splitlines()

    return run


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"reslice {version('reslice')}\n"


def test_a_file_of_chunks_has_a_row_for_each_function_and_totals(run):
    files = {
        "in.mlir": [window(split=True), window(), window("g")],
        "out.mlir": [window(), window(offset=3), window("g")],
    }
    status, lines = run("check", files=files)
    assert status == 1
    assert lines[-4] == "in.mlir:1: @main: equivalent"
    assert lines[-3].startswith("in.mlir:7: @main: different: element [0]")
    assert lines[-2:] == ["in.mlir:12: @g: equivalent", "total: 2 equivalent, 1 different"]


def test_a_chunk_with_an_error_leaves_the_other_rows(run):
    status, lines = run("check", files={"in.mlir": [INVALID, window("g")], "out.mlir": ["", window("g")]})
    assert (status, lines[-2:]) == (2, ["in.mlir:6: @g: equivalent", "total: 1 equivalent, 1 unknown"])


def test_check_annotates_what_is_not_proved(run):
    files = {"a,b.mlir": [window("f"), window()], "out.mlir": [window("f"), window(offset=3)]}
    status, (annotation, totals) = run("check", "--format", "github", files=files)
    assert (status, totals) == (1, "total: 1 equivalent, 1 different")
    assert annotation.startswith("::error file=a%2Cb.mlir,line=6,title=@main%3A different::element [0]")
    assert "%0A  before: reads %25arg0[4]" in annotation


def test_rewrite_annotates_steps_and_errors(run):
    status, lines = run("rewrite", "--format", "github", files={"in.mlir": [window(split=True), INVALID]})
    assert status == 2
    assert [line.split(",")[:2] for line in lines] == [
        ["::error file=in.mlir", "line=8"],
        ["::notice file=in.mlir", "line=3"],
    ]
