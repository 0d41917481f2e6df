"""The routes: one for each operation that is served, and those about the server itself."""

from __future__ import annotations

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

import msgspec
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from engrain.base.errors import EngrainError
from engrain.interfaces.http import openapi
from engrain.interfaces.http.addresses import address_of
from engrain.interfaces.http.guard import GRANT, HEALTH, READINESS
from engrain.interfaces.http.metrics import Metrics
from engrain.interfaces.http.queues import Queues
from engrain.interfaces.http.replies import failure, json_reply, refusal
from engrain.interfaces.http.tools import Tools
from engrain.remote import wire
from engrain.service import notes, served
from engrain.service.tenants import Tenants

_WARNINGS, _WARNING_CHARACTERS = 5, 300  # proxies limit the size of headers
_OK = b'{"status":"ok"}'


def application(tenants: Tenants, metrics: Metrics) -> Starlette:
    queues = Queues(tenants)
    tools, document = Tools(tenants, queues), msgspec.json.encode(openapi.document())

    async def operation(name: str, request: Request) -> Response:
        body = bytearray()
        try:
            async for chunk in request.stream():
                body += chunk
                if len(body) > wire.MAX_BODY_BYTES:
                    return refusal(413, wire.TOO_LARGE)
        except ClientDisconnect:
            return refusal(400, "The request was cut off. Send it again.")
        try:
            namespace, *_ = served.access_for(request.scope[GRANT], address_of(request))
            return await queues.run(namespace, partial(_answer, tenants, name, request, body))
        except Exception as error:
            return failure(error)

    def readiness(request: Request) -> Response:
        try:
            with tenants.log() as log:
                log.notes("format")
        except EngrainError as error:
            return failure(error)
        return json_reply(_OK)

    async def health(request: Request) -> Response:
        return json_reply(_OK)

    async def unknown(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        said = f"{error.detail}. /openapi.json lists the routes."
        return refusal(error.status_code, said, error.headers or {})

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with tools.running():
            yield

    routes = [
        *(Route(wire.route_of(n), partial(operation, n), methods=["POST"]) for n in served.SERVED),
        Route("/mcp", tools, methods=["POST"]),
        Route("/openapi.json", lambda request: json_reply(document)),
        Route("/metrics", metrics.reply),
        Route(HEALTH, health),
        Route(READINESS, readiness),
    ]
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers={HTTPException: unknown})
    app.router.redirect_slashes = False
    return app


def _answer(tenants: Tenants, name: str, request: Request, body: bytearray) -> Response:
    warnings: list[str] = []
    notes.listener.set(warnings.append)  # each call of a thread has its own context
    key, address = request.headers.get(wire.IDEMPOTENCY_KEY), address_of(request)
    reply = served.answer(tenants, request.scope[GRANT], address, name, _values(body), key)
    said = [own[:_WARNING_CHARACTERS] for own in dict.fromkeys(warnings)][:_WARNINGS]
    return json_reply(reply, 200, {wire.WARNINGS: json.dumps(said)} if said else {})


def _values(body: bytearray) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf") or b"{}", type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        raise EngrainError(f"The body is not a JSON object in UTF-8 ({error}). Mend it.") from None
