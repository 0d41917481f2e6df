"""Keeping the fold of a long log, and its indexes, so that a new process need not make them again.

A snapshot is derived. It holds for one position of one log and one build of this program, and any
`forget` removes it.
"""

from __future__ import annotations

import sys
import unicodedata
import zlib
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from typing import Any, TypeVar

import msgspec
import Stemmer

from engrain.base.errors import EngrainError, logger
from engrain.base.sources import source_hash
from engrain.memory import events
from engrain.store.log import Log, Record

LEAST_EVENTS, LEAST_GROWTH = 2_000, 0.02
"""One is kept once it would save the folding of so many events, and that share of them all."""

Kept = TypeVar("Kept")


class _Header(msgspec.Struct, array_like=True):
    build: bytes
    position: int
    uuid: bytes
    checksum: int
    body: memoryview


def is_due(kept_at: int, position: int) -> bool:
    return position - kept_at >= max(LEAST_EVENTS, LEAST_GROWTH * position)


def load(
    log: Log,
    namespace: str,
    part: str,
    at_most: int | None,
    read: Callable[[Any, int, bytes], Kept],
) -> Kept | None:
    """`read` gets the body, and the position and the UUID of the last event in it."""
    try:
        if not (data := log.snapshot(namespace, part)):
            return None
        own = msgspec.msgpack.decode(data, type=_Header)
        if own.build != _build() or (at_most is not None and own.position > at_most):
            return None
        last = [record.uuid for record in log.read(namespace, own.position - 1, own.position)]
        if last != [own.uuid] or own.checksum != zlib.crc32(own.body):
            raise ValueError("it does not match the log")
        return read(own.body, own.position, own.uuid)
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        logger.debug("A snapshot was passed over: %s", error)
        return None


def save(log: Log, namespace: str, part: str, position: int, uuid: bytes, value: object) -> None:
    """Unless that means a wait, or something has been forgotten since the position."""
    body = msgspec.msgpack.encode(value)
    data = msgspec.msgpack.encode(
        _Header(_build(), position, uuid, zlib.crc32(body), memoryview(body))
    )
    try:
        with log.transaction(namespace, waits=False):
            later = log.follow(namespace, position, uuid)
            if later is not None and not any(map(forgets, later)):
                log.save_snapshot(namespace, part, data)
    except (EngrainError, ValueError) as error:
        logger.debug("Derived data was not stored: %s", error)


def forgets(record: Record) -> bool:
    return isinstance(events.decode(record.body), events.Forgetting)


@cache
def _build() -> bytes:
    versions = f"{unicodedata.unidata_version} {Stemmer.version()} {sys.byteorder}".encode()
    return sha256(versions + source_hash(("base", "memory", "search"))).digest()[:16]
