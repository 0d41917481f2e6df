"""A context, and its account of itself."""

from __future__ import annotations

from msgspec import Struct

from engrain.code.results import Building, GraphState
from engrain.context.fingerprints import Fingerprint
from engrain.context.layers import Form


class Item(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    layer: str
    tokens: int
    why: str
    path: str | None
    start_line: int | None
    end_line: int | None
    form: Form


class LeftOut(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    tokens: int
    why: str
    """What made it a candidate."""
    reason: str
    """What kept it out."""


class Reach(Struct, frozen=True, kw_only=True):
    candidates: int
    """The memories and symbols in the pool before packing."""
    candidate_tokens: int
    """An estimate of the source of those symbols."""
    expanded_past_core: int
    """The nodes that were found more than two hops from a seed."""
    gated_at_core: int
    """The nodes two hops from a seed that were not expanded, as they do not match the query."""


class CacheStatus(Struct, frozen=True, kw_only=True):
    hits: int
    misses: int
    hit_rate: float | None
    stored_bytes: int


class Context(Struct, frozen=True, kw_only=True):
    text: str
    tokens: int
    budget: int
    items: tuple[Item, ...]
    omitted: int
    """The candidates that are not in the text."""
    left_out: tuple[LeftOut, ...]
    """The best few of them."""
    omitted_constraints: tuple[str, ...]
    """The ids of any constraints among them."""
    gather: str
    packing: str
    reach: Reach
    graph_state: GraphState
    progress: Building | None
    """How far the code graph has come, while it is building."""
    skipped_files: int
    """The files and folders that are not in the code graph. `status` lists them."""
    frontier: int
    content_root: str | None
    embedder: str | None
    """The embedder that was used, or None if memories were found by words alone."""
    fingerprint: Fingerprint

    def __str__(self) -> str:
        return self.text
