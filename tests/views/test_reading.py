"""Python as people paste it, PyTorch's own rules, and code that is not read."""

import random

import pytest

from rewrite_core.diagrams.views import draw_steps
from rewrite_core.views import read_views
from tests.support.fuzzing import mangled_python
from tests.support.oracle import accepted

HEADS = "x = torch.empty(batch, 128, 768)\nx.view(batch, 128, 12, 64).transpose(1, 2).view(batch * 12, 128, 64)"


def last(code):
    report = read_views(code).report
    assert report.valid, report.summary
    return report.steps[-1]


def test_heads_merge_only_in_a_batch_of_one():
    step = last(HEADS)
    assert (step.view, step.kind, step.condition, step.blame) == (False, "error", "batch == 1", [0, 1])
    assert "dim 0 has stride 98304, needs 768" in step.reason
    assert [other.code for other in step.suggestions[:2]] == [
        ".reshape(batch*12, 128, 64)",
        ".view(batch, 12, 128, 64)",
    ]
    assert last(HEADS.replace("batch", "1")).view
    assert last(HEADS.replace("batch", "2")).shape is None


def test_a_copy_has_its_count_its_dims_and_its_runs():
    found = read_views("np.zeros((8, 16))[:, :12].reshape(-1)")
    step = found.report.steps[-1]
    assert (step.copied, step.blame, step.strides) == (96, [0, 1], [1])
    assert "dim 0 has stride 16, needs 12" in step.reason
    assert "8 runs of 12, 16 apart" in step.reason
    assert "gap: 12..15" in draw_steps(found.arrays)[-1].diagram.body


def test_a_diagram_has_numbers_for_which_the_step_fails():
    assert draw_steps(read_views(HEADS).arrays)[-1].values == {"batch": 2}


@pytest.mark.parametrize(
    "code",
    [
        "\ufeffimport numpy as xp\r\nx = xp.zeros((8, 16), dtype=xp.float32)\r\n\r\nx[:, :12]  # columns\r\n",
        "    x = np.zeros([8, 16], 'int8')\n# a comment\n    y = (x\n\t\t[:,\n :12])",
        ">>> x = np.ones((8, 16))\n>>> x.shape\n(8, 16)\n>>> x[:,\n...   :12]",
        "from numpy import zeros\nm, n = 8, 2**4\nx = zeros((m, n)); print(x[:, : x.shape[1] - 4].shape)",
        "x = torch.randn(2, 4, 16, device='cuda')\nB, T, C = x.size()\nreturn x.view(B * T, *x.shape[2:])[..., :12]",
        "torch.arange(128).unflatten(0, (8, -1)).narrow(1, 0, 12)",
    ],
)
def test_code_as_people_paste_it(code):
    step = last(code)
    assert (step.shape, step.strides, step.offset, step.view) == ([8, 12], [16, 1], 0, True)


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("np.zeros((2, 3)).flatten()", "copy"),
        ("torch.zeros(2, 3).flatten()", "view"),
        ("np.zeros(6)[::-1]", "view"),
        ("torch.zeros(6)[::-1]", "error"),
        ("np.zeros((2, 3)).squeeze(0)", "error"),
        ("torch.zeros(2, 3).squeeze(0)", "view"),
        ("np.zeros((2, 3))[1, 2]", "copy"),
        ("torch.zeros(2, 3)[1, 2]", "view"),
        ("np.zeros((2, 3, 4)).transpose(0, 1)", "error"),
        ("torch.zeros(2, 3, 4).transpose(0, 1)", "view"),
        ("np.zeros(2, 3)", "error"),
        ("torch.zeros(2, 3).T.view(6)", "error"),
        ("torch.zeros(2, 3).T.reshape(6)", "copy"),
        ("torch.zeros(2, 3).T.contiguous()", "copy"),
        ("torch.zeros(1, 3).T.contiguous()", "view"),
        ("torch.zeros(2, 1).expand(4, -1, 3)", "view"),
        ("torch.zeros(2, 1).expand(-1, 2, 3)", "error"),
        ("torch.zeros(6)[::2].ravel()", "copy"),
        ("torch.zeros(()).mT", "view"),
        ("torch.zeros(6).copy()", "error"),
    ],
)
def test_each_library_has_its_own_rules(code, kind):
    assert last(code).kind == kind


def test_a_copy_on_another_branch_is_reported(mlir_opt):
    report = read_views("x = torch.empty(4, 6)\nq = x.T.reshape(-1)\nk = x[0]").report
    steps = [(step.code, step.operand, step.view) for step in report.steps[1:]]
    assert steps == [(".T", 0, True), (".reshape(-1)", 1, False), ("x[0]", 0, True)]
    assert "copies 24 elements" in report.summary
    assert accepted(mlir_opt, [report.mlir]) == [True]


def test_what_is_taken_for_granted_is_said():
    assert last("torch.empty(t, c).view(t, h, c // h)").assumptions == ["c % h == 0"]
    assert last("np.zeros((n, 4))[:k]").assumptions == ["n >= k"]


@pytest.mark.parametrize(
    ("code", "line", "column", "message"),
    [
        ("np.zeros(4).reshape(2,", 1, 20, "this is not Python"),
        ("x = np.zeros(4)\n  \nx.T.sum()", 3, 5, "the method sum is not read"),
        ("  é = np.zeros(4); é[[0, 1]]", 1, 21, "only basic indexing"),
        ("y.reshape(2)", 1, 1, "y is not defined"),
        ("np.zeros(4.0)", 1, 10, "only whole numbers"),
        ("np.zeros(8 / 2)", 1, 10, "sizes are whole numbers"),
        ("np.zeros(9**9**9)", 1, 10, "an exponent"),
        ("import os", 1, 1, "only numpy and torch"),
        ("for i in x: pass", 1, 1, "only imports, assignments and expressions"),
        ("x = np.zeros(3)\ndef f(x):\n    return x", 2, 1, "only imports, assignments and expressions"),
        ("a = (1, 1)\na = (a, a)", 2, 5, "a tuple inside a tuple"),
        ("n = 4", 1, 1, "there is no array"),
        ("np.zeros(1)" + ".T" * 5000, 1, 1, "nested too deeply"),
        ("np.zeros((1,) * 40)", 1, 10, "a whole number"),
    ],
)
def test_anything_else_is_a_located_error(code, line, column, message):
    report = read_views(code).report
    (error,) = report.diagnostics
    assert (report.valid, error.line, error.column) == (False, line, column)
    assert message in error.message


def test_nothing_is_run(tmp_path):
    mark = tmp_path / "ran"
    for code in (
        f"open({str(mark)!r}, 'w')",
        f"np.zeros(3, dtype=open({str(mark)!r}, 'w'))",
        f"np.save({str(mark)!r}, 1)",
    ):
        read_views(code)
    assert not mark.exists()


def test_damaged_code_gives_a_report_and_never_an_exception():
    starts = [
        HEADS,
        "x = np.zeros((n, 1, 6))\nnp.broadcast_to(x[k:, :, ::-2], (2, n - k, 4, 3)).reshape(2, -1).T.ravel()",
    ]
    rng, valid = random.Random(1), 0
    for _ in range(1500):
        found = read_views(mangled_python(rng.choice(starts), rng))
        valid += found.report.valid
        assert len(draw_steps(found.arrays)) == len(found.report.steps)
    assert valid > 50
