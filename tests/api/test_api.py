"""The REST API and the gallery."""

import json

import pytest

from reslice.examples import catalogue, gallery
from rewrite_core.rewrite.rules import RULES

EXAMPLES = {example.id: example for example in gallery()}


def post(client, name):
    reply = client.post(f"/api/v1/{EXAMPLES[name].endpoint}", json=EXAMPLES[name].request)
    assert reply.status_code == 200
    return reply.json()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("bubble-up", ["%v0[0, 10, 28] [8, 5, 4] [1, 1, 1]", "tensor<8x5x4xf32> into tensor<2x4x1x5x1x1x4xf32>"]),
        ("collapse-of-expand", ["tensor.collapse_shape %cube [[0, 1], [2]] : tensor<?x?x?xi64> into tensor<?x?xi64>"]),
        ("compose-collapses", ["%v0 [[0, 1, 2], [3, 4]]"]),
        ("compose-subviews", ["%v0[7] [3] [6] : memref<32xf32> to memref<3xf32, strided<[6], offset: 7>>"]),
        ("extract-of-shape-cast", ["%a[1, 0, 1, 1]", "%a[1, 0, 2]", "%b[7]"]),
    ],
)
def test_the_five_systems(client, name, expected):
    trace = post(client, name)
    assert [part for part in expected if part not in trace["mlir"]] == []
    assert {step["proof"]["status"] for step in trace["steps"]} == {"proved"}


def test_a_position_is_linearized_and_delinearized(client):
    assert post(client, "extract-of-shape-cast")["steps"][0]["derivation"] == [
        "linearize [4, 1] in 15x2: 4*2 + 1 = 9",
        "delinearize 9 in 5x1x3x2: 1*6 + 0*6 + 1*2 + 1, which is [1, 0, 1, 1]",
    ]


def test_tracking(client):
    assert post(client, "track-cast-like")["op"] == {"name": "demo.make", "result": "%padded", "line": 3}
    assert post(client, "track-reversal")["warnings"]


@pytest.mark.parametrize("example", [example for example in gallery() if example.rule], ids=lambda example: example.id)
def test_each_rule_s_examples_do_what_they_say(client, example):
    trace = post(client, example.id)
    assert trace["valid"]
    assert (example.rule in [step["rule"] for step in trace["steps"]]) == example.applies


def test_the_catalogue_has_every_rule(client):
    assert [entry["name"] for entry in client.get("/api/v1/rules").json()] == [rule.name for rule in RULES]
    assert all(entry.summary for entry in catalogue())
    assert len(client.get("/api/v1/examples").json()) == len(EXAMPLES)


def test_a_problem_in_the_ir_is_an_answer(client):
    reply = client.post("/api/v1/rewrite", json={"mlir": "%a = tensor.extract_slice %x[0"})
    assert (reply.status_code, reply.json()["valid"]) == (200, False)


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"mlir": "", "chain": {"source": {"shape": [1]}}},
        {"mlir": "", "profile": "llvm-21"},
        {"mlir": "", "rules": ["no-such-rule"]},
        {"mlir": "", "asume": []},
        {"mlir": "\ud800"},
        {"chain": {"source": {"shape": ["\ud800"]}}},
        {"mlir": "", "moves": [{"rule": "\ud800", "at": "%a"}]},
        {"chain": {"source": {"shape": [8]}, "ops": [{"op": "extract_slice", "offset": [0]}]}},
        {"chain": {"source": {"shape": [1.5]}}},
    ],
)
def test_a_malformed_request_is_422(client, body):
    reply = client.post("/api/v1/rewrite", content=json.dumps(body), headers={"content-type": "application/json"})
    assert reply.status_code == 422


def test_tiles_and_reassociation(client):
    table = client.post("/api/v1/tiles", json={"source": [192], "result": "4x6x8"}).json()
    assert (table["reassociation"], len(table["groups"][0]["families"])) == ([[0, 1, 2]], 7)
    route = client.post("/api/v1/reassociate", json={"source": "2x3", "result": "3x2"}).json()
    assert [step["op"] for step in route["steps"]] == ["collapse_shape", "expand_shape"]


def test_metrics_tell_an_endpoint_from_the_page_of_the_same_name(client):
    post(client, "track-cast-like")
    assert 'route="/api/v1/track"' in client.get("/metrics").text
