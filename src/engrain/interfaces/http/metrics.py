"""Counting and logging each request, by its route and never by what it held."""

from __future__ import annotations

import time

import prometheus_client as prometheus
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engrain.interfaces.http.guard import GRANT, OPEN
from engrain.interfaces.http.replies import log
from engrain.service.tenants import Tenants

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self, tenants: Tenants) -> None:
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._requests = prometheus.Counter(
            "engrain_requests", "Requests answered", ["route", "status"], registry=registry
        )
        self._seconds = prometheus.Histogram(
            "engrain_request_seconds",
            "Time to answer",
            ["route"],
            registry=registry,
            buckets=_SECONDS,
        )
        for name, text, read in (
            ("namespaces", "Namespaces in the cache", lambda: len(tenants)),
            ("bytes", "Their estimated size", lambda: tenants.bytes),
            ("limit_bytes", "The bound on that", lambda: tenants.most_bytes),
            ("evictions", "Namespaces dropped since the start", lambda: tenants.evictions),
        ):
            prometheus.Gauge(f"engrain_cache_{name}", text, registry=registry).set_function(read)

    def reply(self, request: Request) -> Response:
        text = prometheus.generate_latest(self._registry)
        return Response(text, media_type=prometheus.CONTENT_TYPE_LATEST)

    def around(self, app: ASGIApp, routes: set[str]) -> ASGIApp:
        async def measured(scope: Scope, receive: Receive, send: Send) -> None:
            start = time.perf_counter()

            async def noting(message: Message) -> None:
                if message["type"] == "http.response.start":
                    route = scope["path"] if scope["path"] in routes else "other"
                    self._note(scope, route, message["status"], time.perf_counter() - start)
                await send(message)

            await app(scope, receive, noting)

        return measured

    def _note(self, scope: Scope, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        if route not in OPEN:
            token = scope[GRANT].id if GRANT in scope else "-"
            log.info("route=%s status=%d ms=%.1f token=%s", route, status, 1000 * seconds, token)
