"""Namespaces, resident: each one's journal and the indexes that follow it."""

from __future__ import annotations

from collections import OrderedDict

from engrain.base.arrays import Floats
from engrain.base.progress import Progress
from engrain.inference.embedder import Embedder, GuardedEmbedder
from engrain.memory.access import Reader
from engrain.memory.journal import Journal, SharedLog
from engrain.memory.masking import Masking
from engrain.memory.meanings import Meanings
from engrain.memory.resemblance import Resemblance, Terms
from engrain.memory.state import State
from engrain.memory.triggers import TriggerIndex
from engrain.memory.view import View
from engrain.memory.words import Words
from engrain.search.fusion import Ground
from engrain.search.lexical import LexicalIndex
from engrain.search.questions import Questions

RESIDENT_NAMESPACES = 256
"""Past this many, the least recently used is folded again when it is next asked for."""

_EMPTY_BYTES, _EVENT_BYTES, _CHARACTER_BYTES, _TERM_BYTES = 50_000, 800, 4, 220


class Space:
    """The indexes catch up when they are asked for, which needs the log to be held."""

    def __init__(self, journal: Journal, spaces: Spaces) -> None:
        self.journal, self.embedder, self.questions = journal, spaces.embedder, spaces.questions
        self.meanings = Meanings(journal, self.embedder, spaces.progress) if self.embedder else None
        self._words: Words | None = None
        self._resemblance: Resemblance | None = None
        self._view: tuple[object, View] | None = None
        self._ground: tuple[View, Ground] | None = None
        self._masking: Masking | None = None
        self._triggers: TriggerIndex | None = None

    @property
    def weight(self) -> int:
        """About how many bytes it takes."""
        journal, size = self.journal, self.meanings.size if self.meanings else 0
        size += self._words.index.size if self._words else 0
        size += _TERM_BYTES * self._resemblance.vocabulary if self._resemblance else 0
        size += _EVENT_BYTES * journal.folded + _CHARACTER_BYTES * journal.characters
        return _EMPTY_BYTES + size

    def words(self, state: State) -> Words:
        if self._words is None or self._words.state is not state:
            self._words = Words(state, self.journal.kept("words", LexicalIndex.restored))
        self._words.catch_up()
        self.journal.keep("words", self._words.index.saved)
        return self._words

    def resemblance(self, state: State) -> Resemblance:
        if self._resemblance is None or self._resemblance.state is not state:
            self._resemblance = Resemblance(state, self.journal.kept("resemblance", Terms.restored))
        return self._resemblance

    def keep_resemblance(self) -> None:
        """It is made during a write, and can be saved only after it."""
        if self._resemblance and self.journal.still_has(self._resemblance.state):
            self.journal.keep("resemblance", self._resemblance.saved)

    def view(self, state: State, reader: Reader, now: int) -> View:
        inputs = state, state.frontier, len(state.erased), reader, min(now, state.horizon)
        if self._view is None or self._view[0] != inputs:
            self._view = inputs, View(state, reader, now)
        return self._view[1]

    def ground(self, view: View, matrix: Floats) -> Ground:
        if self._ground is None or self._ground[0] is not view:
            self._ground = view, Ground.of(matrix, view.known_rows)
        return self._ground[1]

    def masking(self, view: View) -> Masking:
        if self._masking is None or self._masking.view is not view:
            self._masking = Masking(view, self.words(view.state), self._masking)
        return self._masking

    def triggers(self, view: View) -> TriggerIndex | None:
        """Of the skills that this reader has, so that no other's words weigh in a score."""
        skills = {row: view.state.fact(row) for row in view.state.tallies if view.current[row]}
        if not (self._triggers and self._triggers.holds(skills)):
            self._triggers = TriggerIndex(skills, self._triggers) if skills else None
        return self._triggers


class Spaces:
    """The namespaces of one log, as one embedder reads them."""

    def __init__(
        self,
        shared: SharedLog,
        embedder: Embedder | None,
        progress: Progress,
        most: float = RESIDENT_NAMESPACES,
    ) -> None:
        self.shared, self.progress, self._most = shared, progress, most
        self.embedder = None if embedder is None else GuardedEmbedder(embedder, self._note_failure)
        self.questions = Questions(self.embedder.embed) if self.embedder else None
        self._resident: OrderedDict[str, Space] = OrderedDict()

    def get(self, namespace: str) -> Space:
        # It takes no lock, so as not to wait for a batch. A race leaves two spaces, both right.
        space = self._resident.pop(namespace, None) or Space(Journal(self.shared, namespace), self)
        self._resident[namespace] = space
        if len(self._resident) > self._most:
            self._resident.popitem(last=False)
        return space

    def weight(self, namespace: str) -> int:
        space = self._resident.get(namespace)
        return space.weight if space else 0

    def drop(self, namespace: str) -> None:
        self._resident.pop(namespace, None)

    def past(self, namespace: str, frontier: int) -> Space:
        return Space(Journal(self.shared, namespace, frontier), self)

    def close(self) -> None:
        self.shared.close()
        self._resident.clear()

    def _note_failure(self, embedder: str, failure: str | None) -> None:
        with self.shared.held() as log:
            log.save_model_failure(embedder, failure)
