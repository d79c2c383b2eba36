"""Each `.mlir` file in the folders here is one case, held to the directives in its first comment lines.

A file with a line `// AFTER` is a pair for the check, and `VERDICT:` has the right verdicts, joined by "or".
Any other is rewritten. It is valid just where mlir-opt accepts it, and then so is the output.

    PRINTS: what the output's @main prints when it runs
    WITHOUT: a regular expression that the output must not match
    SAYS: and NEVER SAYS: the same for the rest of the reply, as JSON
"""

import dataclasses
import itertools
import json
import re
from pathlib import Path

import pytest

from rewrite_core import explore
from rewrite_core.check import check
from tests.support import native
from tests.support.oracle import run


def cases(pairs):
    for path in sorted(Path(__file__).parent.glob("*/*.mlir")):
        lines = path.read_text().splitlines(keepends=True)
        header = list(itertools.takewhile(lambda line: line.startswith("//"), lines))
        directives = dict(re.findall(r"^// ([A-Z ]+): (.*)", "".join(header), re.MULTILINE))
        if ("// AFTER\n" in lines) == pairs:
            yield pytest.param(directives, "".join(lines[len(header) :]), id=path.stem)


@pytest.mark.parametrize(("directives", "text"), list(cases(pairs=True)))
def test_pair(directives, text):
    report = check(*text.split("\n// AFTER\n")).report
    assert report.verdict in directives["VERDICT"].split(" or "), report.reason


@pytest.mark.usefixtures("mlir_runner")
@pytest.mark.parametrize(("directives", "text"), list(cases(pairs=False)))
def test_rewrite(directives, text, mlir_opt):
    reply = dataclasses.asdict(explore(text).trace)
    output, said = reply.pop("mlir"), json.dumps(reply)
    # Each by itself, since splitting a file would cut it at any comment of dashes.
    input_is_valid, output_is_valid = (
        not run(mlir_opt, each, ["--allow-unregistered-dialect"]).returncode for each in (text, output)
    )
    assert reply["valid"] == input_is_valid
    assert output_is_valid or not input_is_valid, output
    if "PRINTS" in directives:
        assert native.printed(output).strip() == directives["PRINTS"]
    if "WITHOUT" in directives:
        assert not re.search(directives["WITHOUT"], output)
    if "SAYS" in directives:
        assert re.search(directives["SAYS"], said)
    if "NEVER SAYS" in directives:
        assert not re.search(directives["NEVER SAYS"], said)
