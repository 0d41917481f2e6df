"""Showing memories with their ties as those stand in this checkout."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from engrain.base import checks
from engrain.base.anchors import About, Tie, unchecked
from engrain.base.arrays import SCORE_DIGITS
from engrain.base.errors import EngrainError, logger
from engrain.base.text import counted
from engrain.code.codebase import Codebase, Snapshot
from engrain.memory.access import Reader
from engrain.memory.results import Hit, Memory, Skill, Written
from engrain.memory.search import hit, searching
from engrain.memory.vantage import Vantage

Shown = TypeVar("Shown", Hit, Memory, Skill, Written)


class Tied(Struct, frozen=True):
    """A current fact that is about code."""

    hit: Hit
    authority: int
    about: About


def ties_in(code: Snapshot | None, about: About) -> tuple[Tie, ...]:
    return code.locator.ties(about) if code else unchecked(about)


def marked(memories: Sequence[Shown], vantage: Vantage, codebase: Codebase | None) -> list[Shown]:
    return _marked(memories, vantage, checkable(memories, codebase))


def checkable(memories: Sequence[Shown], codebase: Codebase | None) -> Snapshot | None:
    """The code is loaded only if one of them is about some, and its failure hides no memory."""
    if codebase and any(memory.about for memory in memories):
        try:
            return codebase.snapshot()
        except (EngrainError, OSError) as error:
            logger.warning("Memories were not checked against the code: %s", error)
    return None


def with_conflicts_marked(written: Written, vantage: Vantage, code: Snapshot | None) -> Written:
    return replace(written, conflicts=tuple(_marked(written.conflicts, vantage, code)))


def tied_facts(vantage: Vantage, query: str | None, reader: Reader, now: int | None) -> list[Tied]:
    """As they were written. With a query, only those that match it."""
    query, tied = None if query is None else checks.query(query), []
    with searching(vantage, query, reader, now, seeds=0) as parts:
        for found in parts:
            state = found.view.state
            for row in sorted(state.tied):
                if found.view.current[row] and ((score := found.relevance[row]) > 0 or not query):
                    why, fact = found.match(row, matched=True) if query else "", state.fact(row)
                    tied.append(
                        Tied(
                            hit(found, row, round(float(score), SCORE_DIGITS), why),
                            fact.authority,
                            fact.about,
                        )
                    )
    return tied


def stale_among(tied: Sequence[Tied], codebase: Codebase, k: int) -> list[Hit]:
    """Those whose code has changed or gone, by relevance."""
    if not tied:
        return []
    codebase.refresh()  # a review that follows an edit must see it
    locator = codebase.view().required().locator
    checked = (replace(own.hit, about=locator.ties(own.about)) for own in tied)
    stale = [own for own in checked if any(tie.is_stale for tie in own.about)]
    if len(stale) > k:
        more = counted(len(stale) - k, "more memory is", "more memories are")
        logger.warning("%s stale. Raise k to see them.", more)
    return sorted(stale, key=lambda own: -own.score)[:k]


def anchors_of(vantage: Vantage, identifier: str) -> About:
    space, name = vantage.locate(identifier)
    with space.journal.reading() as state:
        row = vantage.access.find(state, name)
        return state.fact(row).about if row and row in state.tied else ()


def _marked(memories: Sequence[Shown], vantage: Vantage, code: Snapshot | None) -> list[Shown]:
    return [
        replace(own, about=code.locator.ties(anchors_of(vantage, own.id)))
        if code and own.about
        else own
        for own in memories
    ]
