"""Finding the memories that a question is about."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from engrain.base import moments
from engrain.base.arrays import Ints, best, best_per_group
from engrain.graph.activation import spread
from engrain.graph.findings import matched_words
from engrain.graph.gather import CORE_HOPS, gather
from engrain.memory.events import Fact, Turn, memory_id
from engrain.memory.graph import MemoryGraph
from engrain.memory.journal import Journal, present
from engrain.memory.meanings import Meaning, Meanings
from engrain.memory.results import Hit
from engrain.memory.state import State
from engrain.memory.view import Reader, View
from engrain.memory.words import Words, searchable
from engrain.search.fusion import UNRELATED, cosines, fused, term_weights
from engrain.search.terms import count_terms, key_terms

LEAST_SEEDS = 24

LEAST_SHARE = 0.04
"""A memory that scores under this share of the best hit is not a hit."""


class MemoryFindings:
    """One question's view of memory. Valid only while the journal is held."""

    def __init__(
        self,
        view: View,
        words: Words,
        query: str | None,
        meaning: Meaning | None,
        seeds: int,
    ) -> None:
        self.view, self._seed_count = view, max(seeds, LEAST_SEEDS)
        self.embedder = meaning.embedder if meaning else None
        self._terms = key_terms(query or "")
        weights, self._cosines = dict.fromkeys(self._terms, 1.0), None
        if meaning:
            weights = term_weights(self._terms, meaning.question, meaning.words)
            self._cosines = cosines(meaning.matrix, meaning.question, view.known)
        self.relevance = fused(words.index.search(weights, view.known), self._cosines)
        self.graph = MemoryGraph(view, words, meaning.matrix if meaning else None, self._cosines)

    @cached_property
    def seeds(self) -> Ints:
        standing = best(self.relevance * self.view.standing, self._seed_count)
        dead = np.flatnonzero((self.relevance > 0) & ~self.view.standing)
        if not len(dead):
            return standing
        # A question in an old value's words finds its successor. One old value speaks for each.
        dead = dead[self.view.heirs[dead] > 0]
        dead = dead[best_per_group(self.view.heirs[dead], self.relevance[dead])]
        return np.concatenate([standing, dead[best(self.relevance[dead], self._seed_count)]])

    def match(self, node: int) -> str:
        if not self.relevance[node]:
            return ""
        held = count_terms(searchable(self.view.state.entry(node)))
        reasons = [matched_words(word for term, word in self._terms.items() if term in held)]
        if self._cosines is not None and self._cosines[node] >= UNRELATED:
            reasons.append(f"near in meaning ({self._cosines[node]:.2f})")
        return "; ".join(filter(None, reasons))

    def name(self, node: int) -> str:
        return memory_id(node)


class MemorySearch:
    """The indexes over one journal, brought up to date by each read rather than by each write."""

    def __init__(self, journal: Journal, meanings: Meanings | None) -> None:
        self._journal, self._meanings = journal, meanings
        self._words: Words | None = None
        self._latest: tuple[object, View] | None = None

    @contextmanager
    def find(
        self, query: str | None, reader: Reader, now: int | None, seeds: int
    ) -> Iterator[MemoryFindings]:
        with self._reading(query) as (state, meaning):
            if self._words is None or self._words.state is not state:
                self._words, self._latest = Words(state), None
            self._words.catch_up()
            view = self._view(state, reader, present(state) if now is None else now)
            yield MemoryFindings(view, self._words, query, meaning, seeds)

    def retrieve(self, query: str, k: int, reader: Reader, now: int | None) -> list[Hit]:
        with self.find(query, reader, now, seeds=2 * k) as found:
            pool = gather(found.graph, len(found.relevance), found.seeds, CORE_HOPS)
            activation = spread(pool, found.relevance, CORE_HOPS)
            scores, hits = activation.scores * found.view.current[pool.nodes], []
            scores[scores < LEAST_SHARE * scores.max(initial=0)] = 0
            for index in best(scores, k).tolist():
                node = int(pool.nodes[index])
                why = activation.why(index, found.match(node), found.name)
                hits.append(_hit(found.view.state, node, float(activation.scores[index]), why))
            return hits

    @contextmanager
    def _reading(self, query: str | None) -> Iterator[tuple[State, Meaning | None]]:
        if self._meanings and query is not None:
            with self._meanings.reading(query) as held:
                yield held
        else:
            with self._journal.reading() as state:
                yield state, None

    def _view(self, state: State, reader: Reader, now: int) -> View:
        inputs = state.frontier, reader, min(now, state.horizon)
        if self._latest is None or self._latest[0] != inputs:
            self._latest = inputs, View(state, reader, now)
        return self._latest[1]


def _hit(state: State, node: int, score: float, why: str) -> Hit:
    entry = state.entry(node)
    return Hit(
        id=memory_id(node),
        kind=entry.kind if isinstance(entry, Fact) else "turn",
        text=entry.text,
        score=score,
        why=why,
        at=moments.as_datetime(entry.at),
        key=entry.key if isinstance(entry, Fact) else None,
        speaker=entry.speaker if isinstance(entry, Turn) else None,
    )
