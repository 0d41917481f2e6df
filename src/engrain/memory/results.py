"""What the memory operations return."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from msgspec import Struct

WriteStatus = Literal[
    "current", "restated", "outranked", "superseded", "scheduled", "expired", "withheld"
]


class Written(Struct, frozen=True, kw_only=True):
    id: str
    status: WriteStatus
    replaced: tuple[str, ...] = ()
    """The facts that were current until this write."""
    lost_to: str | None = None
    """The fact with more authority, or a later date, that stands instead."""


class Hit(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    text: str
    score: float
    why: str
    at: datetime
    key: str | None = None
    speaker: str | None = None


class MemoryStatus(Struct, frozen=True, kw_only=True):
    store: str
    namespace: str
    frontier: int
    facts: int
    """Those that a reader with no scope or role finds current, identity and environment too."""
    turns: int
    other: int
    """Replaced, expired, withheld, not yet current, or kept to a scope or an audience."""
    embedder: str | None
    embedder_failure: str | None
    missing_vectors: int
    """The memories that the next search will embed."""
