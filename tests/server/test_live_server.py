"""What only a real server shows: streaming, signals and logs."""

import json
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote

import httpx2
import pytest

from reslice.settings import MIB
from tests.processes import RESLICE, is_gone, running_server, wait_until
from tests.server import jobs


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


def metric(server, name):
    lines = httpx2.get(f"{server.url}/metrics").text.splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


def connect(server, request):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    connection.sendall(request.encode())
    return connection


def post_head(path, length):
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {length}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n"


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_client_that_leaves_frees_its_worker_or_its_place_in_the_queue(probe_server, gate, method):
    server = probe_server(workers=1, seconds=600, queue_seconds=600, quick_seconds=600)
    body = json.dumps([gate.path])
    request = post_head("/probe/job/wait_for", len(body)) + body
    if method == "GET":
        request = f"GET /probe/wait?gate={quote(gate.path)} HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with connect(server, request):
        wait_until(lambda: gate.arrivals)
        with connect(server, request):
            wait_until(lambda: metric(server, "reslice_jobs_waiting") == 1)
        wait_until(lambda: metric(server, "reslice_jobs_waiting") == 0)
    wait_until(lambda: is_gone(gate.arrivals[0]))
    assert post_job(server, "echo", "live").json() == "live"
    assert len(gate.arrivals) == 1
    assert 'status="499"} 2' in httpx2.get(f"{server.url}/metrics").text
    assert "ERROR" not in server.log


def test_a_client_that_leaves_halfway_through_its_body_logs_nothing(probe_server):
    server = probe_server()
    for path in ("/", "/api/v1/rewrite"):
        connect(server, post_head(path, 100) + "{").close()
    wait_until(lambda: metric(server, 'reslice_requests_total{method="POST"') == 2)
    assert "ERROR" not in server.log


def test_a_request_that_stalls_is_timed_out(probe_server):
    server = probe_server(stall_seconds=1)
    with connect(server, post_head("/probe/note", 100) + "{") as connection, connection.makefile("rb") as incoming:
        reply = incoming.read()
        assert reply.startswith(b"HTTP/1.1 408")
        assert b"RESLICE_STALL_SECONDS" in reply
    for unfinished_head in ("", "POST /probe/note HTTP/1.1\r\nHost:"):
        with connect(server, unfinished_head) as connection:
            assert connection.recv(100) == b""


def test_a_long_analysis_is_not_a_stall(probe_server, gate):
    server = probe_server(stall_seconds=1)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(post_job, server, "wait_for", gate.path)
        wait_until(lambda: gate.arrivals)
        with connect(server, "") as idle:
            assert idle.recv(100) == b""
        gate.open()
        assert running.result().json() == "released"


def test_the_server_needs_no_temporary_folder(probe_server, tmp_path, monkeypatch):
    folder = tmp_path / ("long" * 50)
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    server = probe_server(workers=1, worker_requests=1)
    folder.rmdir()  # which fails unless it is empty
    assert [post_job(server, "echo", n).json() for n in range(3)] == [0, 1, 2]


def test_health_fails_while_no_worker_can_start_and_returns_by_itself(probe_client, monkeypatch):
    client = probe_client(worker_requests=1)
    fork_server = client.post("/probe/job/parent_process_id", json=[]).json()
    with monkeypatch.context() as broken:
        broken.setattr(sys, "executable", "/no/such/python")
        os.kill(fork_server, signal.SIGKILL)
        assert client.post("/probe/job/echo", json=[1]).status_code == 503
        assert client.get("/healthz").status_code == 503
    assert client.get("/healthz").status_code == 200
    assert client.post("/probe/job/echo", json=[1]).json() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux pipes core dumps past the limit on their size")
def test_no_process_of_the_server_can_dump_core(probe_server):
    server = probe_server()
    assert jobs.is_dumpable()
    assert httpx2.get(f"{server.url}/probe/dumpable").json() is False
    assert post_job(server, "is_dumpable").json() is False
    assert "process_open_fds" in httpx2.get(f"{server.url}/metrics").text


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
    (tmp_path / "z3.py").write_text("open('imported', 'w').close()")
    with running_server([RESLICE, "serve", "--port", "{port}"], cwd=tmp_path) as server:
        assert httpx2.get(f"{server.url}/healthz").json() == {"status": "ok"}
    assert not (tmp_path / "imported").exists()
