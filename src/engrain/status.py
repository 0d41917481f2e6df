"""What an engine holds."""

from __future__ import annotations

from msgspec import Struct

from engrain.code.results import CodeStatus
from engrain.context.results import CacheStatus, GraphState
from engrain.memory.results import MemoryStatus


class Status(Struct, frozen=True, kw_only=True):
    version: str
    graph_state: GraphState
    memory: MemoryStatus
    code: CodeStatus | None
    """None for an engine that has no project."""
    layer_cache: CacheStatus
