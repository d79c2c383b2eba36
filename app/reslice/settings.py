"""What an operator can configure. Each field is read from `RESLICE_<NAME>` in the environment."""

import os
import sys
from functools import cached_property
from typing import Annotated

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from rewrite_core.limits import Limits

MIB = 1 << 20


def _split_at_commas(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RESLICE_", frozen=True, allow_inf_nan=False)

    nesting: PositiveInt = Limits().nesting
    rank: PositiveInt = Limits().rank
    digits: PositiveInt = Limits().digits
    expression_size: PositiveInt = Limits().expression_size
    steps: PositiveInt = Limits().steps
    seconds: PositiveFloat = Limits().seconds

    body_bytes: PositiveInt = 8 * MIB
    json_values: PositiveInt = 20_000
    link_bytes: PositiveInt = 2 * MIB
    log_bytes: PositiveInt = 64 * MIB
    log_dumps: PositiveInt = 100_000
    stall_seconds: PositiveFloat = 20

    workers: PositiveInt = min(os.cpu_count() or 1, 4)
    # Only Linux enforces a cap on a process's memory. 0 means no cap.
    worker_memory_bytes: NonNegativeInt = 2048 * MIB if sys.platform == "linux" else 0
    worker_requests: PositiveInt = 5000
    quick_seconds: PositiveFloat = 0.25
    grace_seconds: PositiveFloat = 5
    queue_size: NonNegativeInt = 64
    queue_seconds: PositiveFloat = 10

    audit_seconds: PositiveFloat = 120
    audit_workers: PositiveInt = 2
    audit_queue_size: NonNegativeInt = 8

    cors_origins: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_split_at_commas)] = ()
    root_path: str = Field(default="", pattern=r"^(/[A-Za-z0-9._~-]+)*$")

    @cached_property
    def limits(self) -> Limits:
        return Limits(
            nesting=self.nesting,
            rank=self.rank,
            digits=self.digits,
            expression_size=self.expression_size,
            steps=self.steps,
            seconds=self.seconds,
        )

    @property
    def audit_body_bytes(self) -> int:
        """An audit's body has room for the log, and for JSON's escapes and the input IR."""
        return self.log_bytes + self.body_bytes

    @property
    def drain_seconds(self) -> float:
        """The longest an accepted request can take: an analysis may wait and run in both of its lanes."""
        analysis = 2 * self.queue_seconds + self.quick_seconds + self.seconds
        return max(analysis, self.queue_seconds + self.audit_seconds) + self.grace_seconds
