"""Showing memories with their ties as those stand in this checkout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from engrain.base import checks
from engrain.base.anchors import About, Tie, unchecked
from engrain.base.errors import EngrainError, logger
from engrain.base.text import counted
from engrain.code.codebase import Codebase, Snapshot
from engrain.memory.access import Reader
from engrain.memory.results import Hit, Memory, Skill, Written
from engrain.memory.search import hit, searching
from engrain.memory.vantage import Vantage

Shown = TypeVar("Shown", Hit, Memory, Skill)


def ties_in(code: Snapshot | None, about: About) -> tuple[Tie, ...]:
    return code.locator.ties(about) if code else unchecked(about)


def marked(memories: Sequence[Shown], vantage: Vantage, codebase: Codebase | None) -> list[Shown]:
    """The code is loaded only if one of them is about some, and its failure hides no memory."""
    code = None
    if codebase and any(memory.about for memory in memories):
        try:
            code = codebase.snapshot()
        except (EngrainError, OSError) as error:
            logger.warning("Memories were not checked against the code: %s", error)
    return marked_in(memories, vantage, code)


def with_conflicts_marked(written: Written, vantage: Vantage, code: Snapshot | None) -> Written:
    return replace(written, conflicts=tuple(marked_in(written.conflicts, vantage, code)))


def stale_hits(
    vantage: Vantage, codebase: Codebase, query: str | None, k: int, reader: Reader, now: int | None
) -> list[Hit]:
    """The current facts whose code has changed or gone: by relevance, else as they were written."""
    query, tied = None if query is None else checks.query(query), []
    with searching(vantage, query, reader, now, seeds=0) as parts:
        for found in parts:
            state = found.view.state
            for row in sorted(state.tied):
                if found.view.current[row] and ((score := found.relevance[row]) > 0 or not query):
                    why = found.match(row, matched=True) if query else ""
                    tied.append((hit(found, row, float(score), why), state.fact(row).about))
    if not tied:
        return []
    codebase.refresh()  # a review that follows an edit must see it
    locator = codebase.view().required().locator
    checked = (replace(own, about=locator.ties(about)) for own, about in tied)
    stale = [own for own in checked if any(tie.is_stale for tie in own.about)]
    if len(stale) > k:
        more = counted(len(stale) - k, "more memory is", "more memories are")
        logger.warning("%s stale. Raise k to see them.", more)
    return sorted(stale, key=lambda own: -own.score)[:k]


def marked_in(memories: Sequence[Shown], vantage: Vantage, code: Snapshot | None) -> list[Shown]:
    def about(memory: Shown) -> About:
        space, name = vantage.locate(memory.id)
        with space.journal.reading() as state:
            row = vantage.access.find(state, name)
            return state.fact(row).about if row and row in state.tied else ()

    return [
        replace(own, about=code.locator.ties(about(own))) if code and own.about else own
        for own in memories
    ]
