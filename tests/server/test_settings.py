import dataclasses
import re

import pytest

from reslice.serve import serve
from reslice.settings import Settings
from rewrite_core.limits import Limits
from tests.processes import ROOT


def test_the_default_limits_are_the_cores():
    assert Settings().limits == Limits()


@pytest.mark.parametrize("name", [field.name for field in dataclasses.fields(Limits)])
def test_each_limit_is_read_from_the_environment(monkeypatch, name):
    monkeypatch.setenv(f"RESLICE_{name.upper()}", "7")
    assert Settings().limits == dataclasses.replace(Limits(), **{name: 7})


def test_cors_origins_are_separated_by_commas(monkeypatch):
    monkeypatch.setenv("RESLICE_CORS_ORIGINS", "https://a.example, https://b.example")
    assert Settings().cors_origins == ("https://a.example", "https://b.example")


@pytest.mark.parametrize(("name", "value"), [("WORKERS", "0"), ("SECONDS", "inf"), ("ROOT_PATH", "reslice/")])
def test_a_bad_setting_stops_the_server_and_is_named(monkeypatch, name, value):
    monkeypatch.setenv(f"RESLICE_{name}", value)
    monkeypatch.setattr("reslice.serve.run_server", lambda *_: None)
    with pytest.raises(SystemExit, match=f"^RESLICE_{name}: "):
        serve("127.0.0.1", 0)


def test_the_manual_lists_every_setting_with_its_default():
    rows = dict(re.findall(r"^\| `RESLICE_(\w+)` \| (.*?) \|", (ROOT / "docs/deployment.md").read_text(), re.MULTILINE))
    assert rows.keys() == {name.upper() for name in Settings.model_fields}
    numbers = {name.lower(): float(default) for name, default in rows.items() if re.fullmatch(r"[\d.]+", default)}
    assert numbers == {name: Settings.model_fields[name].default for name in numbers}
