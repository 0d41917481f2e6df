"""What an engine holds."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from engrain.code.results import Building, CodeStatus, GraphState
from engrain.context.results import CacheStatus
from engrain.enrichment.results import EnrichmentStatus
from engrain.memory.results import MemoryStatus


class DaemonStatus(Struct, frozen=True, kw_only=True):
    pid: int
    socket: str
    watching: Literal["events", "polling", "off"]
    watches: int
    why_polling: str | None
    incremental_updates: int
    rescans: int
    failure: str | None
    """Why the latest update failed."""


class Status(Struct, frozen=True, kw_only=True):
    version: str
    graph_state: GraphState
    progress: Building | None
    content_root: str | None
    memory: MemoryStatus
    code: CodeStatus | None
    """None for an engine that has no project."""
    enrichment: EnrichmentStatus | None
    """None if no code is indexed."""
    layer_cache: CacheStatus
    daemon: DaemonStatus | None = None
    """Set if a daemon gave this answer."""
