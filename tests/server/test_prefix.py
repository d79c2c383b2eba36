import pytest


@pytest.mark.parametrize("forwarded", ["/tools/reslice", ""], ids=["prefix-kept", "prefix-stripped"])
def test_routes_and_files_are_served_under_a_prefix(probe_client, forwarded):
    client = probe_client(root_path="/tools/reslice")
    assert client.get(f"{forwarded}/healthz").json() == {"status": "ok"}
    assert "SwaggerUIBundle" in client.get(f"{forwarded}/static/api-docs/start.js").text
    assert 'data-spec="/tools/reslice/openapi.json"' in client.get(f"{forwarded}/docs").text
    assert client.get(f"{forwarded}/openapi.json").json()["servers"] == [{"url": "/tools/reslice"}]


def test_a_prefix_matches_whole_segments(probe_client):
    assert probe_client(root_path="/stat").get("/static/api-docs/start.js").status_code == 200
