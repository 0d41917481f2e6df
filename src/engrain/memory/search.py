"""Asking a namespace, and those that it includes, one question."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from engrain.base import moments
from engrain.base.anchors import unchecked
from engrain.base.arrays import best
from engrain.base.errors import logger
from engrain.graph.gather import CORE_HOPS
from engrain.graph.ranking import rank
from engrain.inference.embedder import WORDS_ALONE
from engrain.memory.access import Reader
from engrain.memory.cues import speakers_in
from engrain.memory.events import Fact, Turn, kind_of
from engrain.memory.findings import MemoryFindings
from engrain.memory.journal import present
from engrain.memory.results import Hit
from engrain.memory.space import Space
from engrain.memory.vantage import Vantage

LEAST_SHARE = 0.04
"""A memory that scores under this share of the best hit is not a hit."""


@contextmanager
def searching(
    vantage: Vantage, query: str | None, reader: Reader, now: int | None, seeds: int
) -> Iterator[list[MemoryFindings]]:
    """The findings of each space, the reader's own first, with the log held for the block."""
    spaces = vantage.readable
    by_meaning = all(_is_ready(space, query, vantage.patience) for space in spaces if query)
    if query and vantage.is_hosted and (embedder := vantage.own.embedder) and embedder.failure:
        logger.warning(WORDS_ALONE, embedder.failure)
    with ExitStack() as held:
        states = [held.enter_context(space.journal.reading()) for space in spaces]
        now = max(map(present, states)) if now is None else now
        prefixes = ["", *(f"{space.journal.namespace}/" for space in spaces[1:])]
        yield [
            MemoryFindings(space, state, query, reader, now, seeds, prefix, by_meaning)
            for space, state, prefix in zip(spaces, states, prefixes, strict=True)
        ]


def retrieve(vantage: Vantage, query: str, k: int, reader: Reader, now: int | None) -> list[Hit]:
    with searching(vantage, query, reader, now, seeds=2 * k) as parts:
        leaders = []
        for found in parts:
            ranking = rank(found, CORE_HOPS, adaptive=False)
            nodes = ranking.nodes
            scores = ranking.pool_scores * found.view.current[nodes]
            leaders += [(float(scores[n]), found, ranking, int(nodes[n])) for n in best(scores, k)]
        leaders.sort(key=lambda leader: -leader[0])
        return [
            hit(found, node, score, ranking.why(node, found))
            for score, found, ranking, node in leaders[:k]
            if score >= LEAST_SHARE * leaders[0][0]
        ]


def _is_ready(space: Space, query: str, patience: float | None) -> bool:
    if patience is not None and space.meanings and not space.meanings.await_nearly(patience):
        logger.warning("Memories were found by their words alone, as the model is not ready yet.")
        return False
    _run_the_model(space, query)
    return True


def _run_the_model(space: Space, query: str) -> None:
    """Do the slow part before the log is held, so that no write waits for it."""
    if space.questions and space.meanings:
        with space.journal.reading() as state:
            if not state.frontier:  # nothing to compare with, so the model is not even loaded
                return
            wordings = query, speakers_in(query, state.conversations.speakers)[1]
        if all(asked := [space.questions.ask(wording) for wording in wordings]) and asked[0]:
            space.meanings.prepare(len(asked[0].vector))


def hit(found: MemoryFindings, node: int, score: float, why: str) -> Hit:
    entry = found.view.state.entry(node)
    return Hit(
        id=found.name(node),
        kind=kind_of(entry),
        text=found.text(node),
        score=score,
        why=why,
        at=moments.as_datetime(entry.at),
        key=entry.key if isinstance(entry, Fact) else None,
        speaker=entry.speaker if isinstance(entry, Turn) else None,
        about=unchecked(entry.about) if isinstance(entry, Fact) else (),
    )
