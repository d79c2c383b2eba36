"""Two replicas under a prefix, behind nginx with the configuration that we ship."""

from contextlib import ExitStack

import httpx2
import pytest

from reslice.settings import Settings
from tests.deploy.site import FRAGMENT, assert_serves_reslice
from tests.processes import RESLICE, ROOT, free_port, running_server

pytestmark = pytest.mark.deploy


@pytest.fixture
def replicas():
    command = [RESLICE, "serve", "--port", "{port}", "--workers", "1"]
    with ExitStack() as stack:
        yield [stack.enter_context(running_server(command, env={"RESLICE_ROOT_PATH": "/reslice"})) for _ in range(2)]


@pytest.fixture
def proxy(nginx, replicas, tmp_path):
    port = free_port()
    configuration = tmp_path / "nginx.conf"
    configuration.write_text(
        (ROOT / "deploy/nginx.conf")
        .read_text()
        .replace("/tmp/", f"{tmp_path}/")
        .replace("listen 8080;", f"listen 127.0.0.1:{port};")
        .replace("server reslice:8000;", " ".join(f"server 127.0.0.1:{replica.port};" for replica in replicas))
    )
    with running_server([nginx, "-e", "stderr", "-c", configuration, "-g", "daemon off;"], port=port) as server:
        yield server


def rewrite(proxy, mlir=FRAGMENT):
    return httpx2.post(f"{proxy.url}/reslice/api/v1/rewrite", json={"mlir": mlir}, timeout=60)


def test_the_product_is_served_under_the_prefix(proxy):
    assert_serves_reslice(f"{proxy.url}/reslice")
    assert httpx2.get(f"{proxy.url}/reslice").headers["location"] == "/reslice/"
    assert httpx2.get(f"{proxy.url}/reslice/metrics").status_code == 404


def test_scripts_and_styles_are_compressed(proxy):
    for asset in ("vendor/codemirror.js", "vendor/htmx.js", "css/base.css"):
        reply = httpx2.get(f"{proxy.url}/reslice/static/{asset}", headers={"accept-encoding": "gzip"})
        assert reply.headers["content-encoding"] == "gzip", reply.headers["content-type"]


def test_both_replicas_give_the_same_answer_and_one_may_stop(proxy, replicas):
    [answer] = {rewrite(proxy).raise_for_status().json()["mlir"] for _ in range(4)}
    for replica in replicas:
        assert 'route="/api/v1/rewrite"' in httpx2.get(f"{replica.url}/metrics").text
    replicas[0].process.terminate()
    replicas[0].process.wait(timeout=60)
    assert [rewrite(proxy).json()["mlir"] for _ in range(4)] == [answer] * 4


def test_the_size_limit_is_reslices_own(proxy):
    limit = Settings().body_bytes
    assert rewrite(proxy, "// " + "x" * (limit // 2)).status_code == 200
    refused = rewrite(proxy, "x" * 4 * limit)
    assert refused.status_code == 413
    assert "RESLICE_BODY_BYTES" in refused.json()["detail"]
