"""Oversized, malformed and failing requests."""

import json

import pytest

from reslice.settings import MIB

JSON = {"content-type": "application/json"}


def note_of_size(size):
    return b'{"text":"%s"}' % (b"x" * (size - 11))


def test_a_body_may_reach_the_limit_but_not_pass_it(probe_client):
    client = probe_client(body_bytes=100)
    assert client.post("/probe/note", content=note_of_size(100), headers=JSON).status_code == 200
    reply = client.post("/probe/note", content=note_of_size(101), headers=JSON)
    assert reply.status_code == 413
    assert "100 bytes (RESLICE_BODY_BYTES)" in reply.json()["detail"]


def test_json_values_are_limited_but_commas_in_text_are_not(probe_client):
    client = probe_client(json_values=10)
    assert client.post("/probe/note", json={"text": '[1, "2"], ' * 100, "numbers": [1] * 8}).status_code == 200
    reply = client.post("/probe/note", json={"text": "", "numbers": [1] * 9})
    assert reply.status_code == 413
    assert "10 JSON values (RESLICE_JSON_VALUES)" in reply.json()["detail"]


def test_a_form_is_held_to_the_same_limit(probe_client):
    client = probe_client(body_bytes=1000)
    assert client.post("/", data={"mlir": " " * 995}).status_code == 200
    assert client.post("/", data={"mlir": " " * 996}).status_code == 413


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("media_type", ["application/json", "Application/JSON; charset=utf-8", "application/x+json"])
def test_json_is_read_as_people_save_and_label_it(client, encoding, media_type):
    body = '{"source": "8", "result": "2x4"}\r\n'.encode(encoding)
    assert client.post("/api/v1/tiles", content=body, headers={"content-type": media_type}).json()["valid"]


@pytest.mark.parametrize("headers", [{}, {"content-type": "text/plain"}, {"content-type": "application/jsonl"}])
def test_json_under_another_type_is_told_which_to_send(client, headers):
    reply = client.post("/api/v1/rewrite", content=b'{"mlir": ""}', headers=headers)
    assert reply.status_code == 422
    assert "Content-Type: application/json" in reply.json()["detail"][0]["msg"]


MALFORMED_BODIES = {
    "empty": b"",
    "truncated": b'{"text": "',
    "not-utf-8": b'{"text": "\xff"}',
    "nan": b'{"text": NaN}',
    "infinity": b'{"text": "", "numbers": [1e999]}',
    "surrogate-value": rb'{"text": "", "numbers": ["\ud800"]}',
    "surrogate-key": rb'{"text": "", "\ud800": 1}',
    "long-key": b'{"text": "", "%s": 1}' % (b"k" * MIB),
    "long-value": b'{"text": ["%s"]}' % (b"v" * MIB),
    "long-number": b'{"text": %s}' % (b"9" * 10_000),
    "many-errors": b'{"text": "", "numbers": [%s0]}' % (b"null," * 10_000),
    "bottomless": b"[" * 15_000,
}


@pytest.mark.parametrize("name", MALFORMED_BODIES)
def test_a_malformed_body_gets_a_short_strict_json_422(probe_client, name):
    reply = probe_client().post("/probe/note", content=MALFORMED_BODIES[name], headers=JSON)
    assert reply.status_code == 422
    assert len(reply.content) < 4000
    problem = json.loads(reply.content.decode(), parse_constant=pytest.fail)["detail"][0]
    assert problem.keys() == {"type", "loc", "msg"}


def test_a_422_says_which_field_is_wrong(probe_client):
    reply = probe_client().post("/probe/note", json={"text": "", "numbers": [1, "two"]})
    assert [problem["loc"] for problem in reply.json()["detail"]] == [["body", "numbers", 1]]


def test_a_bug_in_a_route_is_a_json_500_with_the_safe_headers(probe_client):
    reply = probe_client().post("/probe/fail", json={"text": "x"})
    assert reply.status_code == 500
    assert "bug in Reslice" in reply.json()["detail"]
    assert "content-security-policy" in reply.headers


def test_a_dead_worker_is_a_json_500(probe_client):
    reply = probe_client().post("/probe/job/crash", json=[])
    assert reply.status_code == 500
    assert "worker process died" in reply.json()["detail"]
