"""Keeping a vector for every memory, without ever making a write wait for the model."""

from __future__ import annotations

import threading
from contextlib import suppress
from itertools import islice

from engrain.base.arrays import Floats
from engrain.base.errors import EngrainError, logger
from engrain.base.progress import Progress
from engrain.base.text import counted
from engrain.inference.embedder import GuardedEmbedder
from engrain.memory.journal import Journal
from engrain.memory.state import State
from engrain.search.vectors import VectorIndex, stored_form

EMBEDDED_AT_ONCE = 64  # also how much work an interruption can lose
LOADED_AT_ONCE = 4096
UNLOCKED_ROUNDS = 4
FEW_MISSING = 16  # as many as even a hurried search embeds by itself
STAGE = "Embedding memories"


class Meanings:
    def __init__(self, journal: Journal, embedder: GuardedEmbedder, progress: Progress) -> None:
        self._journal, self._embedder, self._progress = journal, embedder, progress
        self._state: State | None = None
        self._index = VectorIndex(0)
        self._missing: dict[int, None] = {}  # positions, in order
        self._erased = 0
        self._filler: threading.Thread | None = None

    @property
    def size(self) -> int:
        return self._index.size

    def await_nearly(self, seconds: float) -> bool:
        """Whether little is left for the model to do. If much is, a thread gets on with it."""
        with self._journal.reading() as state:
            width = self._embedder.width
            if not state.frontier or self._embedder.is_resting:
                return True
            if width and len(self._lacking(state, width)) <= FEW_MISSING:
                return True
            if not (self._filler and self._filler.is_alive()):
                self._filler = threading.Thread(target=self._fill, name="embedder", daemon=True)
                self._filler.start()
            filler = self._filler
        filler.join(seconds)
        return not filler.is_alive()

    def _fill(self) -> None:
        with suppress(EngrainError):  # the engine has been closed
            if (probe := self._embedder.embed(["memory"])) is not None:
                self.prepare(probe.shape[1])

    def prepare(self, width: int) -> None:
        """Make the missing vectors, holding the log only between runs of the model."""
        for _ in range(UNLOCKED_ROUNDS):
            with self._journal.reading() as state:
                missing = self._lacking(state, width)
            if not missing or not self._make(state, missing):
                return

    def matrix(self, state: State, width: int) -> Floats | None:
        """A row for each position, or None if the embedder is failing. The caller holds the log.

        What was written since `prepare` is embedded here, so that a steady stream of writes
        cannot keep a read from ever being answered.
        """
        missing = self._lacking(state, width)
        return self._index.matrix if not missing or self._make(state, missing) else None

    def _make(self, state: State, texts: dict[int, str]) -> bool:
        journal, positions = self._journal, list(texts)
        try:
            for done in range(0, len(positions), EMBEDDED_AT_ONCE):
                self._progress(STAGE, done, len(positions))
                chunk = positions[done : done + EMBEDDED_AT_ONCE]
                with journal.shared.held() as log:
                    if not journal.still_has(state):
                        break
                    kept = log.vectors(
                        journal.namespace, self._embedder.name, chunk[0] - 1, chunk[-1]
                    )
                    self._keep({row: own for row, own in kept if row in self._missing})
                chunk = [row for row in chunk if row in self._missing]
                if not chunk:  # another thread or another server got there first
                    continue
                vectors = self._embedder.embed([texts[row] for row in chunk], are_questions=False)
                if vectors is None:
                    return False
                with journal.shared.held() as log:
                    if not journal.still_has(state):  # the positions may have been reused
                        break
                    made = zip(chunk, map(stored_form, vectors), strict=True)
                    stored = {row: vector for row, vector in made if state.entry(row).text}
                    self._keep(stored)
                    log.save_vectors(journal.namespace, self._embedder.name, stored.items())
        finally:
            self._progress(STAGE, len(positions), len(positions))
        return True

    def _lacking(self, state: State, width: int) -> dict[int, str]:
        if state is not self._state:
            self._state, self._index, self._missing = state, VectorIndex(width), {}
            self._erased = len(state.erased)
        if len(self._index.matrix) <= state.frontier:
            self._load(state)
        for row in state.erased[self._erased :]:
            self._index.matrix[row] = 0
            self._missing.pop(row, None)
        self._erased = len(state.erased)
        self._missing = (
            self._missing or {}
        )  # an emptied dict is as slow to walk as it was when full
        return {position: state.entry(position).text for position in self._missing}

    def _load(self, state: State) -> None:
        """Give the new memories their rows, from the store where it has them."""
        first, namespace, name = (
            len(self._index.matrix),
            self._journal.namespace,
            self._embedder.name,
        )
        self._index.grow(state.frontier + 1)
        new = enumerate(state.entries[first:], first)
        self._missing.update((row, None) for row, entry in new if entry and entry.text)
        with self._journal.shared.held() as log:
            rows = (
                row for row in log.vectors(namespace, name, first - 1) if row[0] in self._missing
            )
            while chunk := dict(islice(rows, LOADED_AT_ONCE)):
                self._keep(chunk)
            earlier = log.embedders(namespace) if self._missing and not first else []
        if earlier and name not in earlier:
            logger.warning(
                "The stored vectors are from %s, and are never mixed: embedding %s with %s.",
                ", ".join(earlier),
                counted(len(self._missing), "memory", "memories"),
                name,
            )

    def _keep(self, stored: dict[int, bytes]) -> None:
        if stored:
            whole = self._index.put(list(stored), list(stored.values()))
            for position, is_whole in zip(stored, whole, strict=True):
                if is_whole:
                    self._missing.pop(position, None)
