"""Calls to one server, repeated where that is safe."""

from __future__ import annotations

import json
import operator
import os
import time
import uuid
from collections.abc import Mapping
from datetime import date
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx2
import msgspec

from engrain.base.errors import CLOSED, EngrainError, ForbiddenError, UnavailableError, logger
from engrain.base.text import escaped
from engrain.remote import wire
from engrain.ties.relaying import UndecidedError

CONNECT_SECONDS, ANSWER_SECONDS = 5, 120
PAUSES = (0.1, 0.4, 1.0, 2.0)
"""Before each further try. A write carries a key, so it is made once however often it is sent."""

_PASSING = (429, 502, 503, 504)

Result = TypeVar("Result")


class Connection:
    def __init__(self, url: str, token: str | None) -> None:
        token = os.environ.get("ENGRAIN_TOKEN", "") if token is None else token
        try:
            parts = urlsplit(url)
            if not parts.hostname or parts.port == 0 or "@" in parts.netloc or parts.query:
                raise ValueError
            self._client = httpx2.Client(
                base_url=url, timeout=httpx2.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS)
            )
        except (ValueError, httpx2.InvalidURL):
            raise EngrainError(
                "A server's URL is like https://memory.example.com, with no password or query. "
                "Give the token apart."
            ) from None
        self.url = url.rstrip("/")
        if not (isinstance(token, str) and token.strip() and token.strip().isascii()):
            raise EngrainError(
                f"{self.url} needs a token. Pass token=, or set ENGRAIN_TOKEN. "
                "`engrain tokens create` makes one."
            )
        self._client.headers["Authorization"] = f"Bearer {''.join(token.split())}"

    def call(
        self, name: str, address: wire.Address, values: Mapping[str, Any], result: type[Result]
    ) -> Result:
        try:
            body = msgspec.json.encode(
                {k: _plain(v) for k, v in values.items()}, enc_hook=operator.index
            )
        except (TypeError, ValueError, OverflowError) as error:
            raise EngrainError(
                f"An argument cannot be sent ({error}). Give plain values."
            ) from None
        if len(body) > wire.MAX_BODY_BYTES:
            raise EngrainError(wire.TOO_LARGE)
        reply = self._sent(wire.route_of(name), address, body)
        try:
            for warning in json.loads(reply.headers.get(wire.WARNINGS, "[]")):
                logger.warning("%s", escaped(warning))
            if reply.status_code == 200:
                return msgspec.json.decode(reply.content, type=result)
            refusal = msgspec.json.decode(reply.content, type=wire.Refusal)
        except (ValueError, TypeError):
            raise EngrainError(
                f"{self.url} did not answer as this Engrain expects (status {reply.status_code}). "
                "Check the URL, and that the server is no older than this client."
            ) from None
        if refusal.question:
            raise UndecidedError(refusal.question)
        kinds = {
            401: ForbiddenError,
            403: ForbiddenError,
            **dict.fromkeys(_PASSING, UnavailableError),
        }
        raise kinds.get(reply.status_code, EngrainError)(escaped(refusal.error))

    def close(self) -> None:
        self._client.close()

    def _sent(self, route: str, address: wire.Address, body: bytes) -> httpx2.Response:
        headers = {wire.IDEMPOTENCY_KEY: uuid.uuid4().hex, "Content-Type": "application/json"}
        query = {k: v for k, v in msgspec.structs.asdict(address).items() if v is not None}
        doubt = ""
        for pause in (*PAUSES, None):
            if self._client.is_closed:
                raise EngrainError(CLOSED)
            try:
                reply = self._client.post(route, params=query, content=body, headers=headers)
                if pause is None or reply.status_code not in _PASSING:
                    return reply
            except httpx2.HTTPError as error:
                if not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                    doubt = " A write may or may not have been made."
                if pause is None or isinstance(error, httpx2.TimeoutException):
                    raise UnavailableError(
                        f"{self.url} did not answer ({str(error) or type(error).__name__}). "
                        f"Check that it is running, and that the URL is right.{doubt}"
                    ) from None
            time.sleep(pause)
        raise AssertionError


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value
