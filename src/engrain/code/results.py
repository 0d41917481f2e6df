"""What the code operations return."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from engrain.base.errors import EngrainError

GraphState = Literal["ready", "building", "unindexed"]

SHORT_ROOT = 12
"""How many digits of a content root are shown in a text."""


class Building(Struct, frozen=True, kw_only=True):
    """How far a daemon has come with its first build."""

    stage: str
    done: int
    total: int

    def __str__(self) -> str:
        return f"{self.stage}: {self.done:,} of {self.total:,}" if self.total else self.stage


class BuildingError(EngrainError):
    def __init__(self, progress: Building) -> None:
        super().__init__(f"The code graph is still building ({progress}). Ask again shortly.")
        self.progress = progress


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
    documents: int
    sections: int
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
