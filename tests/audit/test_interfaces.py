"""`reslice audit` and `POST /audit`."""

import gzip
import json
import os
import pty
import subprocess

import pytest
from fastapi.testclient import TestClient

from reslice.cli import main
from reslice.main import create_app
from reslice.pages.audit import EXAMPLE
from reslice.settings import MIB, Settings
from tests.audit.logs import BROKEN, dump, log_of, window
from tests.processes import RESLICE, ROOT

SOUND = log_of(window(split=True), window())
OPAQUE = log_of(*(window().replace("  return", f'  "a.{name}"() : () -> ()\n  return') for name in "bc"))
FILE = {"content-type": "application/octet-stream"}


@pytest.fixture
def run(tmp_path, capsys):
    def run(log, *options):
        (tmp_path / "log").write_bytes(log if isinstance(log, bytes) else log.encode())
        status = main(["audit", str(tmp_path / "log"), *options])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("log", "status", "said"),
    [
        (SOUND, 0, "every change is proved"),
        (BROKEN, 1, "culprit: P3 (p3) breaks @main"),
        (gzip.compress(BROKEN.encode()), 1, "reads %arg0[3]"),
        ("no dump", 2, "--mlir-print-ir-after-all"),
        (OPAQUE, 3, "log:8: unknown: P1 (p1): @main: "),
        (SOUND + dump("p", window())[:-20], 3, "cut short"),
        (gzip.compress(SOUND.encode())[:-4], 3, "cut short"),
    ],
    ids=["sound", "broken", "gz", "empty", "unknown", "cut", "cut-gz"],
)
def test_the_command(run, log, status, said):
    found, output = run(log)
    assert found == status
    assert said in output


def test_the_culprit_s_reproducer_is_written(run, tmp_path):
    assert run(BROKEN, "--reproducer", str(tmp_path / "bug.mlir"))[0] == 1
    text = (tmp_path / "bug.mlir").read_text()
    assert all(part in text for part in ("mlir-runner", "[4] [2] [1]", "[3] [2] [1]"))


def test_the_manual_shows_what_the_command_prints(capsys, monkeypatch):
    monkeypatch.chdir(EXAMPLE.parent)
    main(["audit", EXAMPLE.name])
    output = capsys.readouterr().out
    culprit = next(line for line in output.splitlines() if line.startswith("culprit: "))
    assert culprit in (ROOT / "README.md").read_text()
    assert culprit in (ROOT / "docs/audit.md").read_text()


def test_a_banner_cannot_steer_the_terminal(run):
    assert "\x1b" not in run(BROKEN.replace("P3", "\x1b[2J"))[1]


@pytest.mark.parametrize("log", [BROKEN, "no dump"])
def test_the_command_prints_what_the_endpoint_returns(run, client, log):
    assert json.loads(run(log, "--json")[1]) == client.post("/api/v1/audit", json={"log": log}).json()


def test_the_command_answers_while_the_log_is_still_being_written():
    with subprocess.Popen([RESLICE, "audit", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(BROKEN + dump("next", ""))
        process.stdin.flush()
        assert ": different: P3 (p3)" in process.stdout.readline()
        process.communicate()


def test_progress_is_shown_only_on_a_terminal():
    ours, theirs = pty.openpty()
    options = {"input": SOUND.encode(), "stdout": subprocess.DEVNULL}
    subprocess.run([RESLICE, "audit", "-"], stderr=theirs, check=True, **options)
    assert b"2 dumps read" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert subprocess.run([RESLICE, "audit", "-"], stderr=subprocess.PIPE, check=True, **options).stderr == b""


def test_the_endpoint_takes_json_or_the_file_itself_compressed_or_not(client):
    expected = client.post("/api/v1/audit", json={"log": BROKEN}).json()
    assert (expected["culprit"], expected["passes"][3]["counterexample"]["index"]) == (3, [0])
    packed_json = {"content-type": "application/json", "content-encoding": "gzip"}
    for content, headers in (
        (BROKEN.encode(), {"content-type": "text/plain; charset=utf-8"}),
        (gzip.compress(BROKEN.encode()), FILE),
        (gzip.compress(json.dumps({"log": BROKEN}).encode()), packed_json),
    ):
        assert client.post("/api/v1/audit", content=content, headers=headers).json() == expected


def test_the_endpoint_takes_the_input(client):
    assert client.post("/api/v1/audit", json={"log": SOUND, "input": window(offset=1)}).json()["culprit"] == 0


@pytest.mark.parametrize("body", [b"", b"{}", b'{"log": 1}', b'{"log": "", "x": 1}', rb'{"log": "\ud800"}', b"\xff"])
def test_a_malformed_request_is_a_422(client, body):
    reply = client.post("/api/v1/audit", content=body, headers={"content-type": "application/json"})
    assert reply.status_code == 422
    assert reply.json()["detail"][0]["loc"][0] == "body"


def test_a_log_may_be_larger_than_other_requests(client):
    log = BROKEN + ("other output" * 10 + "\n") * (Settings().body_bytes // 100)
    assert client.post("/api/v1/audit", json={"log": log}).json()["culprit"] == 3


def test_the_limits_count_the_log_once_decompressed():
    settings = Settings(workers=1, log_bytes=len(BROKEN), log_dumps=4, body_bytes=MIB)
    with TestClient(create_app(settings)) as client:
        assert client.post("/api/v1/audit", json={"log": BROKEN}).status_code == 200
        assert client.post("/api/v1/audit", content=BROKEN, headers=FILE).status_code == 200
        for request, setting in (
            ({"json": {"log": BROKEN + " "}}, "RESLICE_LOG_BYTES"),
            ({"content": gzip.compress(b" " * 100 * MIB), "headers": FILE}, "RESLICE_LOG_BYTES"),
            ({"content": b" " * 2 * MIB, "headers": FILE}, "RESLICE_LOG_BYTES"),
            ({"json": {"log": dump("p", "") * 5}}, "RESLICE_LOG_DUMPS"),
        ):
            reply = client.post("/api/v1/audit", **request)
            assert (reply.status_code, setting in reply.json()["detail"]) == (413, True)
