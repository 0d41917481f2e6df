"""Messages on a byte stream, each behind its length."""

from __future__ import annotations

from typing import IO

_HEADER = 4


def framed(payload: bytes) -> bytes:
    return len(payload).to_bytes(_HEADER) + payload


def write_frame(stream: IO[bytes], payload: bytes) -> None:
    stream.write(framed(payload))
    stream.flush()


def read_frame(stream: IO[bytes], limit: int = 2**32) -> bytes | None:
    """The next message, or None if it is too long or the stream ends before it does."""
    header = stream.read(_HEADER)
    if len(header) < _HEADER:
        return None
    size = int.from_bytes(header)
    payload = stream.read(size) if size <= limit else b""
    return payload if len(payload) == size else None
