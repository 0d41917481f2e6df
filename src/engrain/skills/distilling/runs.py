"""One request and the tool calls that answered it, whichever log it came from."""

from __future__ import annotations

import json
from hashlib import blake2b

from msgspec import Struct


class Call(Struct, frozen=True, kw_only=True):
    tool: str
    arguments: dict[str, tuple[str, ...]] = {}
    """For each argument, the strings and numbers in it, however deep."""
    result: str = ""
    failed: bool | None = None
    """None if the log has no result for it."""
    heard: int = 1
    """How many of the run's requests came before it."""


class Run(Struct, frozen=True, kw_only=True):
    digest: bytes
    place: str
    requests: tuple[str, ...]
    """All that the user said, in order."""
    calls: tuple[Call, ...]
    success: bool | None = None
    finished: bool = True
    """False if the log shows that the agent was stopped, or is still at work."""


def digest_of(*content: object) -> bytes:
    """Stored, so that a run is counted once: a change here makes every known run new."""
    return blake2b(json.dumps(content, sort_keys=True).encode(), digest_size=16).digest()
