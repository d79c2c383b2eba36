"""The `reslice` command."""

import json
import os
import signal
import subprocess
import sys

from reslice.examples import gallery
from tests.processes import RESLICE
from tests.support import oracle

EXAMPLES = {example.id: example.request for example in gallery()}
PAIR = EXAMPLES["compose-slices"]["mlir"]


def reslice(*arguments, text=""):
    done = subprocess.run([RESLICE, *arguments], input=text.encode(), capture_output=True, check=False)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_rewrite_prints_the_new_ir_with_the_file_s_line_endings(tmp_path):
    (tmp_path / "in.mlir").write_bytes(PAIR.replace("\n", "\r\n").encode())
    status, output, errors = reslice("rewrite", str(tmp_path / "in.mlir"))
    assert (status, errors) == (0, "")
    assert "%v0[7] [3] [6] : tensor<32xf32> to tensor<3xf32>\r\n" in output


def test_explain_leaves_standard_output_to_the_ir():
    _, output, errors = reslice("rewrite", "-", "--explain", text=PAIR)
    assert output == reslice("rewrite", "-", text=PAIR)[1]
    assert "offset = 1 + 2*3 = 7" in errors


def test_json_is_what_the_api_returns(client):
    request = EXAMPLES["runs-and-gaps"]
    _, output, _ = reslice("rewrite", "-", "--json", text="\ufeff" + json.dumps(request))
    assert json.loads(output) == client.post("/api/v1/rewrite", json=request).json()


def test_invalid_ir_exits_with_2_and_is_located():
    status, _, errors = reslice("rewrite", "-", text=PAIR.replace("[1] [10] [3]", "[9] [10] [3]"))
    assert status == 2
    assert errors.startswith("<stdin>:2:9: error: ")


def test_json_in_a_markdown_fence_is_not_taken_for_mlir():
    status, _, errors = reslice("rewrite", "-", text=f"```json\n{json.dumps(EXAMPLES['column'])}\n```")
    assert (status, "Invalid JSON" in errors) == (2, True)


def test_a_comment_that_looks_like_json_is_a_comment():
    status, output, _ = reslice("rewrite", "-", text=f'// {{"source": {{"shape": [32]}}}}\n{PAIR}')
    assert (status, "%v0[7] [3] [6]" in output) == (0, True)


def test_bytecode_and_utf_16_are_named(mlir_opt, tmp_path):
    oracle.run(mlir_opt, PAIR, ["--emit-bytecode", "-o", tmp_path / "in.mlirbc"])
    (tmp_path / "in.mlir").write_text(PAIR, "utf-16")
    for name, cause in (("in.mlirbc", "MLIR bytecode"), ("in.mlir", "UTF-16")):
        status, _, errors = reslice("rewrite", str(tmp_path / name))
        assert (status, cause in errors) == (2, True)


def test_a_missing_file_is_named():
    assert reslice("rewrite", "no-such.mlir") == (2, "", "reslice: no-such.mlir: No such file or directory\n")


def test_the_input_cannot_steer_the_terminal():
    assert "\x1b" not in reslice("rewrite", "-", text="%a = tensor.cast %b : tensor<\x1b[2J]> to tensor<f32>")[2]


def test_a_closed_pipe_ends_the_command_silently():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as output:
        command = [RESLICE, "rewrite", "-"]
        done = subprocess.run(command, input=PAIR.encode(), stdout=output, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_ctrl_c_ends_the_command_silently(tmp_path):
    os.mkfifo(tmp_path / "input")
    with (
        subprocess.Popen(
            [RESLICE, "rewrite", tmp_path / "input"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509 - as on a terminal
        ) as process,
        (tmp_path / "input").open("w"),  # which returns once the command reads it
    ):
        process.send_signal(signal.SIGINT)
        assert (process.wait(timeout=60), process.stderr.read()) == (-signal.SIGINT, b"")


INTERRUPTED_SOLVER = """
import os, signal, threading, z3
from rewrite_core.algebra import solver
signal.signal(signal.SIGINT, signal.SIG_DFL)
check = z3.Solver.check
def check_something_hard(self):
    x, y, z = z3.Ints("x y z", self.ctx)
    self.add(x > 0, y > 0, z > 0, x * x * x + y * y * y == z * z * z)
    self.set(rlimit=0, timeout=20_000)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    return check(self)
z3.Solver.check = check_something_hard
solver.solve([], False)
"""


def test_the_solver_does_not_swallow_ctrl_c():
    assert subprocess.run([sys.executable, "-c", INTERRUPTED_SOLVER], check=False).returncode == -signal.SIGINT


def test_track():
    status, output, _ = reslice("track", "-", "%old", "%new", text=EXAMPLES["track-reversal"]["mlir"])
    assert status == 1
    assert "LLVM 22 finds the replacement op" in output


def test_tiles_and_reassociate():
    assert "[1, any number from 2 to 6, 8]: contiguous; LLVM 22 takes it" in reslice("tiles", "192", "4x6x8")[1]
    assert reslice("tiles", "191", "4x6x8")[0] == 2
    assert "[[0, 1], [2]]" in reslice("reassociate", "2x3x4", "6, 4")[1]


def test_a_reassociation_is_read_as_on_the_page():
    command = ("tiles", "2x12", "2x3x4", "--reassociation")
    assert reslice(*command, "[0] [1 2]") == reslice(*command, "[[0], [1, 2]]")
    assert reslice(*command, "[0] [1 2]")[0] == 0
    assert reslice(*command, "[[") == (2, "", "reslice: a reassociation is written like [[0, 1], [2]]\n")


def test_rewriting_loads_no_module_that_would_slow_start_up():
    command = [sys.executable, "-X", "importtime", RESLICE, "rewrite", "-"]
    log = subprocess.run(command, input=PAIR, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "rewrite_core.explorer" in loaded
    slow = {"numpy", "z3", "pydantic", "importlib.metadata", "uuid", "rewrite_core.check", "rewrite_core.chain"}
    assert loaded.isdisjoint(slow)
