"""Real pipelines, as they are and with a slip in one pass. `mlir-runner` says which slips change the result."""

import random
import re

import pytest

from rewrite_core.check.audit import audit
from rewrite_core.syntax.pass_log import PassLog
from tests.audit.logs import PIPELINES, log_of, plan_of, run_pipeline
from tests.support import native, oracle

NAMES = sorted(folder.name for folder in PIPELINES.iterdir())
NUMBER = re.compile(r"(?<=constant )[2-9](?= : index)|(?<=\[)[1-9](?=[,\]])|(?<=[*+] )[2-9]\b")


@pytest.mark.parametrize("pipeline", NAMES)
def test_every_sound_pass_is_cleared_and_a_real_fault_is_blamed(mlir_opt, pipeline):
    plan, found = plan_of(pipeline), audit(run_pipeline(mlir_opt, pipeline))
    assert len(found.passes) == len(plan["passes"]) + 1
    assert found.culprit == plan.get("miscompiled_by")
    sound = [verdict for verdict in found.passes[1 : found.culprit] if verdict.status != "unchanged"]
    assert [verdict.reason for verdict in sound if verdict.status not in ("proved", "tested")] == []
    assert sum(verdict.status == "proved" for verdict in sound) > len(sound) / 2


def outcome(text, sizes):
    arguments, _ = native.signatures(text)["main"]
    return native.run(text, [native.Call("main", native.sample_arguments(arguments, sizes))])[0]


def slips(mlir_opt, dumps, rng):
    """Valid dumps with one number too small by one, each with the position of its pass."""
    for position in rng.sample(range(1, len(dumps)), len(dumps) - 1):
        text = dumps[position]
        numbers = list(NUMBER.finditer(text))
        for number in rng.sample(numbers, min(len(numbers), 2)):
            slipped = f"{text[: number.start()]}{int(number[0]) - 1}{text[number.end() :]}"
            if oracle.accepted(mlir_opt, [slipped]) == [True]:
                yield position, slipped


@pytest.mark.parametrize("pipeline", [name for name in NAMES if "miscompiled_by" not in plan_of(name)])
def test_a_slip_that_changes_the_result_is_blamed_on_its_pass(mlir_opt, mlir_runner, pipeline):
    dumps = [dump.text + "\n" for dump in PassLog(run_pipeline(mlir_opt, pipeline).splitlines())]
    sizes = plan_of(pipeline).get("sizes", ())
    for position, slipped in slips(mlir_opt, dumps, random.Random(pipeline)):
        try:
            is_harmless = outcome(slipped, sizes).same_as(outcome(dumps[position], sizes))
        except native.NativeError:
            continue
        if not is_harmless:
            assert audit(log_of(dumps[position - 1], slipped)).culprit == 1
            return
    pytest.fail("no slip changed the result")
