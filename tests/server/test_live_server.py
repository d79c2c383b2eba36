"""What only a real server shows: streaming, signals and logs."""

import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import httpx2
import pytest

from reslice.settings import MIB
from tests.processes import RESLICE, running_server, wait_until


def post_job(server, name, *arguments, heavy=False):
    return httpx2.post(f"{server.url}/probe/job/{name}", params={"heavy": heavy}, json=arguments, timeout=60)


def test_an_oversized_body_is_refused_before_it_ends(probe_server):
    server = probe_server(body_bytes=1000)
    head = b"POST /probe/note HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    chunked = b"Transfer-Encoding: chunked\r\n\r\n" + (b"100\r\n" + b" " * 256 + b"\r\n") * 4
    for unfinished in (chunked, b"Content-Length: 1001\r\n\r\n"):
        with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
            connection.sendall(head + unfinished)
            assert connection.recv(4096).startswith(b"HTTP/1.1 413")


def test_a_client_that_sends_everything_before_reading_sees_the_refusal(probe_server):
    with closing(HTTPConnection("127.0.0.1", probe_server().port, timeout=60)) as connection:
        connection.request("POST", "/probe/note", b" " * (32 * MIB), {"Connection": "close"})
        assert b"RESLICE_BODY_BYTES" in connection.getresponse().read()


def test_overload_is_a_503_while_health_and_small_requests_are_answered(probe_server, gate):
    server = probe_server(workers=1, queue_size=0, quick_seconds=60)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(post_job, server, "wait_for", gate.path, heavy=True)
        wait_until(lambda: gate.arrivals)
        refused = post_job(server, "echo", "large", heavy=True)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert httpx2.get(f"{server.url}/healthz").status_code == 200
        assert post_job(server, "echo", "small").json() == "small"
        gate.open()
        assert running.result().json() == "released"


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=lambda stop: stop.name)
def test_a_stop_signal_drains_running_and_queued_requests(probe_server, gate, stop):
    server = probe_server(workers=1)
    with ThreadPoolExecutor() as threads:
        accepted = [threads.submit(post_job, server, "wait_for", gate.path, heavy=True) for _ in range(2)]
        wait_until(lambda: 'reslice_jobs_waiting{lane="slow"} 1' in httpx2.get(f"{server.url}/metrics").text)
        wait_until(lambda: gate.arrivals)
        os.killpg(server.process.pid, stop)
        wait_until(lambda: not server.is_listening())
        gate.open()
        assert [request.result().json() for request in accepted] == ["released"] * 2
    assert server.process.wait(timeout=60) == 0
    assert "Traceback" not in server.log


def test_the_pool_outlives_the_process_that_forks_its_workers(probe_server):
    server = probe_server(workers=1)
    os.kill(post_job(server, "parent_process_id").json(), signal.SIGKILL)
    assert post_job(server, "crash").status_code == 500
    assert post_job(server, "echo", "next").json() == "next"


def test_the_log_locates_failures_but_never_holds_the_input(probe_server):
    server, secret = probe_server(), "proprietary"
    statuses = [
        httpx2.get(f"{server.url}/healthz?link={secret}").status_code,
        httpx2.get(f"{server.url}/{secret}").status_code,
        httpx2.post(f"{server.url}/probe/note", json={secret: secret}).status_code,
        httpx2.post(f"{server.url}/probe/fail", json={"text": secret}).status_code,
        post_job(server, "fail", secret).status_code,
    ]
    assert statuses == [200, 404, 422, 500, 500]
    assert server.log.count("ValueError (message withheld)") == 2
    assert secret not in server.log + httpx2.get(f"{server.url}/metrics").text


def test_nothing_is_imported_from_the_current_directory(tmp_path):
    (tmp_path / "app.py").write_text("open('imported', 'w').close()")
    with running_server([RESLICE, "serve", "--port", "{port}"], cwd=tmp_path) as server:
        assert httpx2.get(f"{server.url}/healthz").json() == {"status": "ok"}
    assert not (tmp_path / "imported").exists()
