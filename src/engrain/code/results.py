"""What the code operations return."""

from __future__ import annotations

from msgspec import Struct


class Changes(Struct, frozen=True, kw_only=True):
    added: int
    changed: int
    removed: int
    parsed: int
    """Files that had to be extracted, their content being new to the cache."""
    relinked: int


class Problem(Struct, frozen=True):
    path: str
    reason: str


class CodeStatus(Struct, frozen=True, kw_only=True):
    root: str
    content_root: str | None
    """A hash over the indexed files, or None if there is no index yet."""
    files: int
    symbols: int
    edges: int
    languages: dict[str, int]
    """The number of files that are indexed in each language."""
    other_languages: dict[str, int]
    """The same for the languages that are not read."""
    skipped: tuple[Problem, ...]
    partial: tuple[Problem, ...]
    """Files that were indexed around a syntax error, and may lack symbols."""


class Update(Struct, frozen=True, kw_only=True):
    code: CodeStatus
    changes: Changes
