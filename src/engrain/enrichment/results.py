"""What the enrichment operations return."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from engrain.code.results import Problem

Standing = Literal["valid", "stale", "failed", "missing"]


class EnrichmentStatus(Struct, frozen=True, kw_only=True):
    """The number of documents and modules in each standing."""

    valid: int = 0
    stale: int = 0
    failed: int = 0
    missing: int = 0


class Unit(Struct, frozen=True, kw_only=True):
    """A file that lacks a valid enrichment."""

    path: str
    kind: Literal["document", "module"]
    content: str
    """The hash of its text, which a fragment repeats."""
    tokens: int
    standing: Standing
    why: str


class Plan(Struct, frozen=True, kw_only=True):
    chunks: tuple[tuple[Unit, ...], ...]
    omitted: int
    """The chunks past the limit."""
    instructions: str
    """How to write a fragment. It is empty if there is nothing to do."""


class Enriched(Struct, frozen=True, kw_only=True):
    written: dict[str, str]
    """The id of each new record, by its file."""
    known: int = 0
    """Files that had this enrichment already, or one with more authority."""
    redacted: int = 0
    failed: tuple[Problem, ...] = ()
    """Of a run, as is `remaining`."""
    remaining: int = 0
