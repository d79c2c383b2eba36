"""Many clients at once, with heavy requests, audits and clients that leave among them, and a worker killed."""

import contextlib
import json
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2

from benchmarks import inputs
from rewrite_core import Limits, Options, explore
from tests.audit.logs import BROKEN, log_of, window
from tests.processes import RESLICE, running_server, wait_until
from tests.server.test_live_server import connect, post_head
from tests.support.programs import random_program

CLIENTS, REQUESTS_EACH = 50, 8
# So that a busy machine ends no analysis early.
PATIENT = {"RESLICE_QUEUE_SECONDS": "60", "RESLICE_SECONDS": "600", "RESLICE_AUDIT_SECONDS": "600"}


def workers_of(process_id):
    """The server's grandchildren: its fork server starts them."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    parents = dict(map(int, line.split()) for line in listing.splitlines())
    return [process for process, parent in parents.items() if parents.get(parent) == process_id]


def test_fifty_clients_get_no_wrong_answer_and_the_service_recovers():
    texts = [inputs.subviews(300) if n % 67 == 0 else random_program(n).text for n in range(CLIENTS * REQUESTS_EACH)]
    expected = [explore(text, Options(limits=Limits(seconds=600))).trace.mlir for text in texts]
    statuses, under_way = [], threading.Event()

    with running_server([RESLICE, "serve", "--port", "{port}", "--workers", "2"], env=PATIENT) as server:
        http = httpx2.Client(base_url=server.url, timeout=600, trust_env=False)

        def client(first):
            for number in range(first, len(texts), CLIENTS):
                reply = http.post("/api/v1/rewrite", json={"mlir": texts[number]})
                assert reply.status_code != 200 or reply.json()["mlir"] == expected[number]
                assert reply.status_code != 503 or reply.headers["retry-after"]
                statuses.append(reply.status_code)
                if len(statuses) > CLIENTS:
                    under_way.set()

        with http, ThreadPoolExecutor(CLIENTS) as threads:
            running = [threads.submit(client, first) for first in range(CLIENTS)]
            assert under_way.wait(60)
            killed = workers_of(server.process.pid)
            for worker in killed:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(worker, signal.SIGKILL)
            assert http.get("/healthz").status_code == 200
            for finished in running:
                finished.result()
            wait_until(lambda: http.post("/api/v1/rewrite", json={"mlir": texts[1]}).status_code == 200)

        server_log = server.log

    assert killed
    assert set(statuses) <= {200, 500, 503}
    assert statuses.count(500) <= len(killed)
    assert statuses.count(200) > len(texts) * 0.9
    assert "tensor<" not in server_log


def test_audits_and_clients_that_leave_cost_the_small_requests_nothing():
    texts = [random_program(n).text for n in range(120)]
    expected = [explore(text).trace.mlir for text in texts]
    # Either would hold its worker for far longer than a request may wait.
    long_log = log_of(*(window(split=n % 2) for n in range(40_000)))
    slow_file = inputs.subviews(12_000)

    with (
        running_server([RESLICE, "serve", "--port", "{port}", "--workers", "2"], env=PATIENT) as server,
        httpx2.Client(base_url=server.url, timeout=120, trust_env=False) as http,
    ):

        def jobs(state, lane=""):
            lines = http.get("/metrics").text.splitlines()
            return sum(
                float(line.split()[1]) for line in lines if line.startswith(f'reslice_jobs_{state}{{lane="{lane}')
            )

        def start(path, fields):
            body = json.dumps(fields)
            return connect(server, post_head(path, len(body)) + body)

        def small(number):
            return http.post("/api/v1/rewrite", json={"mlir": texts[number]}).raise_for_status().json()["mlir"]

        def edits_then_a_live_request():
            for _ in range(8):
                with start("/api/v1/rewrite", {"mlir": slow_file}):
                    wait_until(lambda: jobs("running", "slow"))
            return http.post("/api/v1/rewrite", json={"mlir": f"// {'x' * 300_000}"}).status_code

        with ThreadPoolExecutor(12) as threads:
            with start("/api/v1/audit", {"log": long_log}), start("/audit", {"log": long_log}):
                wait_until(lambda: jobs("running", "audit") == 2)
                edited = threads.submit(edits_then_a_live_request)
                queued = threads.submit(http.post, "/api/v1/audit", json={"log": BROKEN})
                assert list(threads.map(small, range(len(texts)))) == expected
                assert edited.result() == 200
            assert queued.result().json()["culprit"] == 3
        wait_until(lambda: jobs("running") + jobs("waiting") == 0)
        assert 'reslice_workers_retired_total{reason="abandoned"}' in http.get("/metrics").text
        assert "ERROR" not in server.log
