"""The manual's examples run, and its tables are complete."""

import json
import re
import shlex

import pytest

from reslice.settings import Settings
from tests.processes import ROOT

PAGES = {path.name: path.read_text() for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
CALLS = re.findall(r"```sh\n(curl .*?)```\s*```json\n(.*?)```", PAGES["api.md"], re.DOTALL)


def contains(whole, part):
    if isinstance(part, dict):
        return all(contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


@pytest.mark.parametrize(("command", "shown"), CALLS, ids=range(len(CALLS)))
def test_a_request_gives_the_reply_shown(client, command, shown):
    _, url, _, header, _, body = shlex.split(command)
    reply = client.post(url.removeprefix("http://127.0.0.1:8000"), content=body, headers=dict([header.split(": ")]))
    assert contains(reply.json(), json.loads(shown))


def test_every_request_on_the_page_is_run():
    assert len(CALLS) == PAGES["api.md"].count("curl ") > 0


def test_the_library_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", PAGES["cli.md"], re.DOTALL)
    names = {}
    exec(example, names)
    assert names["trace"].steps


def test_every_endpoint_and_setting_is_documented(client):
    paths = [path for path in client.get("/openapi.json").json()["paths"] if path.startswith("/api/v1")]
    assert [path for path in paths if f" {path.removeprefix('/api/v1')}`" not in PAGES["api.md"]] == []
    assert [name for name in Settings.model_fields if f"RESLICE_{name.upper()}" not in PAGES["deployment.md"]] == []


def test_every_link_leads_somewhere():
    for name, text in PAGES.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        assert [to for to in re.findall(r"\]\(([^)#:]+)[)#]", text) if not (folder / to).exists()] == []
