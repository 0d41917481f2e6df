"""What every request but a health check must pass: its host, origin, token and rate."""

from __future__ import annotations

import math
import time
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from engrain.base.errors import EngrainError
from engrain.interfaces.http.replies import failure, refusal
from engrain.remote import wire
from engrain.service.tenants import Tenants
from engrain.service.tokens import Grant, grant_of

HEALTH, READINESS = OPEN = "/healthz", "/readyz"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
GRANT = "engrain.grant"  # its key in a request's scope

BURST_SECONDS = 2


class Guard:
    def __init__(self, app: ASGIApp, tenants: Tenants, hosts: Collection[str], rate: int) -> None:
        self._app, self._tenants, self._rate = app, tenants, rate
        self._hosts = {*LOOPBACK, *(_name_in(host) or host for host in hosts)}
        self._paid_until: dict[str, float] = {}  # by token, as in the generic cell rate algorithm

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_guarded = scope["type"] == "http" and scope["path"] not in OPEN
        refused = await self._refusal(scope) if is_guarded else None
        await (refused or self._app)(scope, receive, send)

    async def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if "*" not in self._hosts and _name_in(host) not in self._hosts:
            return refusal(421, "This server does not go by that name. Start it with --allow-host.")
        if headers.get("origin", f"//{host}").partition("//")[2].lower() != host.lower():
            return refusal(403, "A page from another origin may not call this server.")
        try:
            grant = await run_in_threadpool(self._grant, headers.get("authorization", ""))
        except EngrainError as error:
            return failure(error)
        if grant is None:
            said = "The token is missing, wrong or revoked. Send `Authorization: Bearer TOKEN`."
            return refusal(401, said, {"WWW-Authenticate": "Bearer"})
        scope[GRANT] = grant
        if wait := self._wait(grant.id):
            said = f"This token is over its {self._rate:,} requests a second. Slow down."
            return refusal(429, said, {"Retry-After": str(math.ceil(wait))})
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 12 or int(length) > wire.MAX_BODY_BYTES):
            return refusal(413, wire.TOO_LARGE)
        return None

    def _grant(self, authorization: str) -> Grant | None:
        scheme, _, token = authorization.partition(" ")
        with self._tenants.log() as log:
            return grant_of(log, token.strip()) if scheme.lower() == "bearer" else None

    def _wait(self, token: str) -> float:
        now = time.monotonic()
        until = max(self._paid_until.get(token, now), now) + 1 / self._rate
        if until - now > BURST_SECONDS:
            return until - now - BURST_SECONDS
        self._paid_until[token] = until
        return 0


def _name_in(host: str) -> str | None:
    try:
        return None if "@" in host or "/" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None
