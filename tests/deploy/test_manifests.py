"""The deployment files pass their linters, and agree with the server's settings."""

import subprocess

import pytest

from reslice.settings import Settings
from tests.processes import RESLICE, ROOT

pytestmark = pytest.mark.deploy
GIB = 1 << 30


@pytest.mark.parametrize(
    "command",
    [
        "hadolint Dockerfile",
        "check-jsonschema --builtin-schema vendor.compose-spec deploy/compose.yaml",
        "kubernetes-validate --strict deploy/kubernetes.yaml",
    ],
)
def test_the_linter_passes(command):
    linter, *arguments = command.split()
    assert subprocess.run([RESLICE.with_name(linter), *arguments], cwd=ROOT, check=False).returncode == 0


def documents(name):
    import yaml  # Installed only by `make test-deploy`, but `make test` collects this file too.

    return list(yaml.safe_load_all((ROOT / "deploy" / name).read_text()))


def assert_room_for(environment, *, stop_seconds, memory_bytes):
    prefix = "RESLICE_"
    settings = Settings(
        **{name.removeprefix(prefix).lower(): value for name, value in environment.items() if name.startswith(prefix)}
    )
    assert settings.drain_seconds < stop_seconds
    assert (2 * settings.workers + settings.audit_workers) * settings.worker_memory_bytes < memory_bytes


def test_compose_leaves_time_to_drain_and_memory_for_every_worker():
    service = documents("compose.yaml")[0]["services"]["reslice"]
    assert_room_for(
        service["environment"],
        stop_seconds=int(service["stop_grace_period"].removesuffix("s")),
        memory_bytes=int(service["deploy"]["resources"]["limits"]["memory"].removesuffix("g")) * GIB,
    )


def test_kubernetes_leaves_time_to_drain_and_memory_for_every_worker():
    pod = documents("kubernetes.yaml")[0]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    _sleep, pause = container["lifecycle"]["preStop"]["exec"]["command"]
    assert_room_for(
        {variable["name"]: variable["value"] for variable in container["env"]},
        stop_seconds=pod["terminationGracePeriodSeconds"] - int(pause),
        memory_bytes=int(container["resources"]["limits"]["memory"].removesuffix("Gi")) * GIB,
    )
