"""Many clients at once, with heavy requests among them and a worker killed."""

import contextlib
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2

from benchmarks import inputs
from rewrite_core import explore
from tests.processes import RESLICE, running_server, wait_until
from tests.support.programs import random_program

CLIENTS, REQUESTS_EACH = 50, 8


def workers_of(process_id):
    """The server's grandchildren: its fork server starts them."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    parents = dict(map(int, line.split()) for line in listing.splitlines())
    return [process for process, parent in parents.items() if parents.get(parent) == process_id]


def test_fifty_clients_get_no_wrong_answer_and_the_service_recovers():
    texts = [inputs.subviews(700) if n % 67 == 0 else random_program(n).text for n in range(CLIENTS * REQUESTS_EACH)]
    expected = [explore(text).trace.mlir for text in texts]
    statuses, under_way = [], threading.Event()

    with running_server([RESLICE, "serve", "--port", "{port}", "--workers", "2"]) as server:
        http = httpx2.Client(base_url=server.url, timeout=60, trust_env=False)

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
