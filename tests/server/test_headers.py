import pytest

ORIGIN = "https://tools.example"


@pytest.mark.parametrize("path", ["/healthz", "/docs", "/static/api-docs/start.js", "/missing"])
def test_every_reply_has_a_strict_policy(client, path):
    headers = client.get(path).headers
    directives = headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(directives)
    assert not any("unsafe" in directive for directive in directives)
    assert headers["x-content-type-options"] == "nosniff"
    assert headers["referrer-policy"] == "no-referrer"


def test_each_request_has_its_own_style_nonce(probe_client):
    client = probe_client()
    first, second = client.get("/probe/nonce"), client.get("/probe/nonce")
    assert first.json() != second.json()
    assert f"style-src 'self' 'nonce-{first.json()}';" in first.headers["content-security-policy"]


def test_only_static_files_may_be_cached(probe_client):
    client = probe_client()
    assert client.post("/probe/note", json={"text": ""}).headers["cache-control"] == "no-store"
    assert client.get("/static/api-docs/start.js").headers["cache-control"] == "no-cache"


def preflight(client, origin):
    asked = {"access-control-request-method": "POST", "access-control-request-headers": "content-type"}
    return client.options("/probe/note", headers={"origin": origin} | asked)


def test_cors_is_off_by_default(probe_client):
    client = probe_client()
    assert "access-control-allow-origin" not in preflight(client, ORIGIN).headers
    assert "access-control-allow-origin" not in client.get("/healthz", headers={"origin": ORIGIN}).headers


def test_cors_admits_only_the_configured_origins(probe_client):
    client = probe_client(cors_origins=[ORIGIN])
    allowed = preflight(client, ORIGIN)
    assert (allowed.status_code, allowed.headers["access-control-allow-origin"]) == (200, ORIGIN)
    assert "access-control-allow-origin" not in preflight(client, "https://other.example").headers
