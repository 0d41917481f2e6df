"""Making a write once, however often and to whichever server it is sent."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import sha256

from engrain.base import checks, moments
from engrain.base.errors import EngrainError
from engrain.engine import Engine

KEPT_FOR = moments.DAY
MAX_KEY = 255

_SWEPT_BY = "00"  # one key in 256 also removes the namespace's old receipts


class ConflictError(EngrainError):
    pass


def once(
    engine: Engine, caller: str, key: str, request: bytes, write: Callable[[], bytes]
) -> bytes:
    """The receipt shares the write's transaction, so there is never one without the other."""
    name = sha256(
        f"{caller} {checks.text('The idempotency key', key, MAX_KEY)}".encode()
    ).hexdigest()
    mark = sha256(request).hexdigest()
    with engine._writing() as writer, writer.journal.shared.held() as log:
        namespace = writer.journal.namespace
        if (receipt := log.receipt(namespace, name, writer.now)) is None:
            reply = write()
            log.keep_receipt(namespace, name, mark + reply.decode(), writer.now + KEPT_FOR)
            if name.startswith(_SWEPT_BY):
                log.drop_receipts(namespace, writer.now)
            return reply
    if not receipt:
        raise ConflictError("That write was made, and a forget has since erased its reply. Go on.")
    if not receipt.startswith(mark):
        raise ConflictError("That idempotency key was used for another request. Use a new one.")
    return receipt.removeprefix(mark).encode()
