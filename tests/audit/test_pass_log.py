"""Splitting logs into dumps."""

import gzip
import io
import lzma
import random

import pytest

from rewrite_core.syntax.pass_log import PassLog, log_lines
from tests.audit.logs import BROKEN, dump, log_of, module, run_passes, window

CLEAN = list(PassLog(BROKEN.splitlines()))


def read(content):
    log = PassLog(log_lines(io.BufferedReader(io.BytesIO(content))))
    return list(log), log.cut_short


def test_each_dump_has_its_text_and_its_line():
    assert [each.text for each in CLEAN[2:]] == [window().rstrip(), module(window(offset=3)).rstrip()]
    assert [BROKEN.splitlines()[each.banner.line - 1].split()[5] for each in CLEAN] == ["P0", "P1", "P2", "P3"]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("After CSE (cse)", ("CSE (cse)", "cse", "after", False)),
        ("Before CSE (cse) ('func.func' operation: @a)", ("CSE (cse)", "cse", "before", False)),
        ("After Interp Failed (interp) ('builtin.module' operation)", ("Interp (interp)", "interp", "after", True)),
        ("After CSEPass: cse", ("CSEPass (cse)", "cse", "after", False)),
        ("After a::B: b-c{x=1 y={f(1)}} ('func.func' operation: @a)", ("a::B (b-c)", "b-c", "after", False)),
        ("After CSEPass Failed: cse{}", ("CSEPass (cse)", "cse", "after", True)),
        ("After (anonymous namespace)::Mine ()", ("(anonymous namespace)::Mine", "", "after", False)),
        ("After Canonicalizer", ("Canonicalizer", "", "after", False)),
    ],
)
def test_banners(title, expected):
    [found] = PassLog([f"// -----// IR Dump {title} //----- //", *window().splitlines()])
    assert (found.banner.name, found.banner.argument, found.banner.when, found.banner.failed) == expected


@pytest.mark.parametrize(
    "stamp",
    [
        "2027-01-04T13:00:{n:02}.1234567Z ",
        "[2027-01-04T13:00:{n:02}.123Z] ",
        "build\tRun tests\t2027-01-04T13:00:{n:02}.0Z ",
        "[{n:4}.25] ",
        "#12 {n}.5 ",
        "\x1b[90m13:00:{n:02}\x1b[0m ",
        "    ",
    ],
)
def test_a_prefix_on_every_line_is_dropped(stamp):
    stamped = "".join(f"{stamp.format(n=n)}{line}".rstrip() + "\n" for n, line in enumerate(BROKEN.splitlines()))
    assert read(stamped.encode()) == (CLEAN, False)


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + BROKEN.replace("\n", "\r\n").encode(),
        gzip.compress(BROKEN.encode()),
        lzma.compress(BROKEN.encode()),
        BROKEN.replace("// -----// IR", "compiling 1 of 2... // -----// IR").encode(),
        BROKEN.encode() + b"not UTF-8: \xff\n",
    ],
    ids=["windows", "gz", "xz", "unended-output", "bytes"],
)
def test_a_log_as_it_is_saved(content):
    assert read(content) == (CLEAN, False)


@pytest.mark.parametrize(
    "noise",
    [module(window(offset=0)), "#map = affine_map<(d0) -> (d0)>\n", "a.mlir:1:1: remark: here\nfunc.func @f() {\n^\n"],
)
def test_other_output_between_dumps_is_dropped(noise):
    texts = [module(window()), window(), "llvm.func internal fastcc @declared()\n"]
    log = noise + "".join(dump("p", text) + noise for text in texts)
    assert [each.text for each in PassLog(log.splitlines())] == [text.rstrip() for text in texts]


def test_older_spellings_of_the_top_op_and_never_an_op_inside_it():
    old = [module(window()).replace("module {", "module  {"), window().replace("func.func", "func")]
    assert [each.text for each in PassLog(log_of(*old).splitlines())] == [text.rstrip() for text in old]
    assert [each.text for each in PassLog(log_of(module(window(), head="?")).splitlines())] == [""]


def test_a_brace_in_a_string_does_not_end_or_prolong_a_dump():
    for brace in "{}":
        text = window().replace("  return", f'  vector.print str "{brace}"\n  return')
        assert [each.text for each in PassLog(log_of(text, text).splitlines())] == [text.rstrip()] * 2


def test_wherever_a_log_is_cut_no_part_of_a_dump_is_taken_for_the_whole():
    for length in range(len(BROKEN)):
        dumps, cut_short = read(BROKEN[:length].encode())
        whole = dumps[:-1] if cut_short else dumps
        assert whole == CLEAN[: len(whole)]
        assert not cut_short or dumps[-1].text == ""


@pytest.mark.parametrize("compress", [gzip.compress, lzma.compress])
def test_an_archive_that_breaks_off_is_read_as_far_as_it_goes(compress):
    rng = random.Random(1)
    content = compress(log_of(*(window(f"f{rng.getrandbits(64)}") for _ in range(3000))).encode())
    dumps, cut_short = read(content[: len(content) // 2])
    assert cut_short
    assert 1000 < len(dumps) < 2000


def test_a_real_log_with_locations_diagnostics_and_timing(mlir_opt):
    flags = ["--mlir-print-ir-after-all", "--mlir-print-debuginfo", "--mlir-timing"]
    log = run_passes(mlir_opt, window(), ["func.func(cse)", "transform-interpreter"], flags)
    first, failed = PassLog(log.splitlines())
    assert (first.banner.failed, failed.banner.failed) == (False, True)
    assert first.text.splitlines()[-1].startswith("} loc(")
    assert failed.text.splitlines()[-1].startswith("#loc")
