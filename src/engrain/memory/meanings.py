"""Keeping a vector for every memory, without ever making a write wait for the model."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from engrain.base.arrays import Floats
from engrain.base.progress import Progress
from engrain.inference.embedder import GuardedEmbedder
from engrain.memory.journal import Journal
from engrain.memory.state import State
from engrain.search.terms import key_terms
from engrain.search.vectors import VectorIndex, stored_form

EMBEDDED_AT_ONCE = 64  # also how much work an interruption can lose
LOADED_AT_ONCE = 4096
UNLOCKED_ROUNDS = 4
WORDS_WEIGHED = 24  # each new word of a question costs a run of the model
_WORDS_REMEMBERED = 4096
STAGE = "Embedding memories"


class Meaning(NamedTuple):
    """The vectors of all the memories, and of one question."""

    embedder: str
    matrix: Floats
    question: Floats
    words: dict[str, Floats]  # of the question; none if it is long


class Meanings:
    def __init__(self, journal: Journal, embedder: GuardedEmbedder, progress: Progress) -> None:
        self._journal, self._progress = journal, progress
        self.embedder = embedder
        self._state: State | None = None
        self._index = VectorIndex(0)
        self._missing: dict[int, None] = {}  # positions, in order
        self._words: dict[str, Floats] = {}

    @contextmanager
    def reading(self, query: str) -> Iterator[tuple[State, Meaning | None]]:
        """The journal's state, with a vector for each memory unless the embedder is failing."""
        with self._journal.reading() as state:
            if not state.frontier:  # nothing to compare with, so the model is not even loaded
                yield state, None
                return
        asked = self._asked(query)
        for _ in range(UNLOCKED_ROUNDS if asked else 0):
            assert asked
            with self._journal.reading() as state:
                if not (missing := self._lacking(state, len(asked[0]))):
                    yield state, Meaning(self.embedder.name, self._index.matrix, *asked)
                    return
            if not self._make(state, missing):
                asked = None
                break
        with self._journal.reading() as state:
            # Each round was overtaken by new writes. The last few are embedded under the lock, so
            # that a steady stream of them cannot keep a read from ever being answered.
            if asked and self._make(state, self._lacking(state, len(asked[0]))):
                yield state, Meaning(self.embedder.name, self._index.matrix, *asked)
            else:
                yield state, None

    def _asked(self, query: str) -> tuple[Floats, dict[str, Floats]] | None:
        """The vectors of the question and of its words."""
        words = list(dict.fromkeys(key_terms(query).values()))
        known = {word: self._words.get(word) for word in words if len(words) <= WORDS_WEIGHED}
        new = [word for word, vector in known.items() if vector is None]
        vectors = self.embedder.embed([query, *new])
        if vectors is None:
            return None
        made = dict(zip(new, vectors[1:], strict=True))
        self._words = made if len(self._words) > _WORDS_REMEMBERED else self._words | made
        return vectors[0], {word: v for word, v in known.items() if v is not None} | made

    def _make(self, state: State, texts: dict[int, str]) -> bool:
        """Embed and store. The journal is held only for the storing, unless the caller holds it."""
        journal, positions = self._journal, list(texts)
        try:
            for done in range(0, len(positions), EMBEDDED_AT_ONCE):
                self._progress(STAGE, done, len(positions))
                chunk = positions[done : done + EMBEDDED_AT_ONCE]
                chunk = [row for row in chunk if row in self._missing]
                if not chunk:  # another thread got there first
                    continue
                vectors = self.embedder.embed([texts[row] for row in chunk])
                if vectors is None:
                    return False
                stored = [stored_form(vector) for vector in vectors]
                with journal.holding() as latest:
                    if latest is not state:  # a batch was undone, and its positions may be reused
                        break
                    self._keep(chunk, stored)
                    entries = zip(chunk, stored, strict=True)
                    journal.log.save_vectors(journal.namespace, self.embedder.name, entries)
        finally:
            self._progress(STAGE, len(positions), len(positions))
        return True

    def _lacking(self, state: State, width: int) -> dict[int, str]:
        self._load(state, width)
        return {position: state.entry(position).text for position in self._missing}

    def _load(self, state: State, width: int) -> None:
        """Give the new memories their rows, from the store where it has them."""
        if state is not self._state:
            self._state, self._index, self._missing = state, VectorIndex(width), {}
        first = len(self._index.matrix)
        if first > state.frontier:
            return
        self._index.grow(state.frontier + 1)
        new = range(first, state.frontier + 1)
        self._missing.update((row, None) for row in new if state.entries[row] is not None)
        rows = self._journal.log.vectors(self._journal.namespace, self.embedder.name, first - 1)
        wanted = (row for row in rows if row[0] in self._missing)
        while chunk := list(islice(wanted, LOADED_AT_ONCE)):
            self._keep([row[0] for row in chunk], [row[1] for row in chunk])

    def _keep(self, positions: list[int], stored: list[bytes]) -> None:
        for position, whole in zip(positions, self._index.put(positions, stored), strict=True):
            if whole:
                self._missing.pop(position, None)
