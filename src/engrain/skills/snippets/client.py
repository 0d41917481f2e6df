"""Asking a worker process to parse snippets, so that no grammar can hang or crash a write."""

from __future__ import annotations

import atexit
import os
import threading

from msgspec.msgpack import decode, encode

from engrain.base.errors import EngrainError, logger
from engrain.code.workers import Worker
from engrain.skills.snippets.parts import Part, Reading

SECONDS_PER_SKILL = 10
IDLE_SECONDS = 30
"""How long the worker waits for the next skill: its start against the memory that it holds."""


class _Client:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._worker = Worker("engrain.skills.snippets.worker", SECONDS_PER_SKILL)
        self._lock = threading.Lock()
        self._idle: threading.Timer | None = None

    def ask(self, request: bytes) -> bytes | str:
        with self._lock:
            if self._idle:
                self._idle.cancel()
            try:
                reply = self._worker.ask(request, b"")
            except BaseException:  # or its late reply would answer the next request
                self._worker.stop()
                raise
            self._idle = threading.Timer(IDLE_SECONDS, self.stop)
            self._idle.daemon = True
            self._idle.start()
            return reply

    def stop(self) -> None:
        with self._lock:
            self._worker.stop()


_client = _Client()
atexit.register(_client.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_client.reset)


def parse(parts: list[Part]) -> list[Reading | None]:
    """None for each that was wrongly guessed to be code, or that could not be parsed."""
    try:
        reply = _client.ask(encode(parts))
    except EngrainError as error:
        reply = str(error).rstrip(".")
    if isinstance(reply, bytes):
        found = decode(reply, type=list[Reading | None] | str)
        if isinstance(found, list):
            return found
        reply = found
    logger.warning("A skill's code is kept as text, with no names taken from it: %s.", reply)
    return [None] * len(parts)
