"""Replies in JSON, and the status of each kind of failure."""

from __future__ import annotations

import logging
import traceback
from collections.abc import Mapping

import msgspec
from starlette.responses import Response

from engrain.base.errors import EngrainError, ForbiddenError, UnavailableError
from engrain.remote.wire import Refusal
from engrain.service.receipts import ConflictError
from engrain.ties.relaying import UndecidedError

log = logging.getLogger("engrain.serve")

_STATUSES = {ForbiddenError: 403, ConflictError: 409, UndecidedError: 409}


def json_reply(body: bytes, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    return Response(body, status, {"Cache-Control": "no-store", **headers}, "application/json")


def refusal(status: int, error: str, headers: Mapping[str, str] = {}) -> Response:
    return json_reply(msgspec.json.encode(Refusal(error)), status, headers)


def failure(error: Exception) -> Response:
    status, said = explained(error)
    question = error.question if isinstance(error, UndecidedError) else None
    headers = {"Retry-After": "1"} if status == 503 else {}
    return json_reply(msgspec.json.encode(Refusal(said, question)), status, headers)


def explained(error: Exception) -> tuple[int, str]:
    """A caller does not learn where the store is, nor the log what a caller said."""
    if isinstance(error, UnavailableError):
        log.error("%s", error)
        return 503, "The store is unavailable. Try again, with the same key if it was a write."
    if isinstance(error, EngrainError):
        return _STATUSES.get(type(error), 400), str(error).encode(errors="replace").decode()
    trace = "".join(traceback.format_tb(error.__traceback__))
    log.error("A request failed with %s:\n%s", type(error).__name__, trace)
    return 500, f"An internal error ({type(error).__name__}). The server's log has more."
