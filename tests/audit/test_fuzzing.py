"""Damaged logs."""

import random

from reslice.pages.audit.messages import messages
from reslice.pages.tool import Hosting
from rewrite_core import Limits
from rewrite_core.check.audit import Auditor
from tests.audit.logs import damaged_log


def test_a_damaged_log_gives_a_verdict_for_each_banner_and_never_an_exception():
    for seed in range(150):
        log = damaged_log(random.Random(seed))
        lines = list(messages(Hosting("", "nonce", Limits(), 1 << 20), Auditor(log, None)))
        assert len(lines) - 1 == sum("// -----// IR Dump " in line for line in log.split("\n")), seed
