"""Prometheus metrics. One process takes every request and owns the pool, so they cover all workers."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reslice.workers import WorkerPool

DURATION_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
KNOWN_METHODS = frozenset(HTTPMethod)


@dataclass(eq=False)
class PoolCollector(Collector):
    pool: WorkerPool

    def collect(self) -> Iterator[Metric]:
        running = GaugeMetricFamily("reslice_jobs_running", "Jobs on a worker", labels=["lane"])
        waiting = GaugeMetricFamily("reslice_jobs_waiting", "Jobs in a queue", labels=["lane"])
        for name, lane in (("quick", self.pool.quick), ("slow", self.pool.slow), ("audit", self.pool.audit)):
            running.add_metric([name], lane.running)
            waiting.add_metric([name], lane.waiting)
        retired = CounterMetricFamily("reslice_workers_retired", "Worker processes ended", labels=["reason"])
        for reason, count in self.pool.retired.items():
            retired.add_metric([reason], count)
        yield from (running, waiting, retired)
        yield GaugeMetricFamily("reslice_workers", "Worker processes", value=self.pool.size)


class Metrics:
    def __init__(self, pool: WorkerPool) -> None:
        self.registry = CollectorRegistry()
        self.registry.register(PoolCollector(pool))
        ProcessCollector(registry=self.registry)
        self._requests = Counter(
            "reslice_requests", "Requests answered", ["method", "route", "status"], registry=self.registry
        )
        self._durations = Histogram(
            "reslice_request_seconds", "Time to answer", ["route"], buckets=DURATION_BUCKETS, registry=self.registry
        )

    def record(self, scope: Scope, status: int, seconds: float) -> None:
        # Labels come from fixed sets: a raw path could hold IR, and would make a series per URL.
        method = scope["method"] if scope["method"] in KNOWN_METHODS else "other"
        route = scope["route"].path if "route" in scope else "other"
        self._requests.labels(method, route, status).inc()
        self._durations.labels(route).observe(seconds)


@dataclass
class RecordRequests:
    app: ASGIApp
    metrics: Metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started, status = time.perf_counter(), None

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
            await send(message)

        try:
            await self.app(scope, receive, send_and_note)
        finally:  # after the reply, so that the client does not wait for it
            if status:
                self.metrics.record(scope, status, time.perf_counter() - started)
