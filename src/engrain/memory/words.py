"""The words of one state's memories."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from engrain.base.arrays import Ints
from engrain.memory.events import Entry, Fact
from engrain.memory.state import State
from engrain.memory.view import View
from engrain.search.bags import Bags
from engrain.search.lexical import Among, LexicalIndex
from engrain.search.terms import key_terms_alone

LENGTH_PENALTY = 0.5
"""BM25's b. A longer memory is usually one that says more, not one that rambles."""

_CHARACTERS_RELATED = 4000  # how much of a long memory is read for what it is related to
_REMEMBERED = 20_000


class Words:
    def __init__(self, state: State, index: LexicalIndex | None = None) -> None:
        self.state, self.index = state, index or LexicalIndex(LENGTH_PENALTY)

        @lru_cache(_REMEMBERED)
        def terms_of(position: int) -> Ints:
            return np.fromiter(
                key_terms_alone(state.entry(position).text[:_CHARACTERS_RELATED]), "u8"
            )

        self.terms_of = terms_of
        self._among: tuple[View, Among] | None = None
        self._erased = len(state.erased)

    def among(self, view: View) -> Among:
        if self._among is None or self._among[0] is not view:
            self._among = view, self.index.among(view.searched)
        return self._among[1]

    def catch_up(self) -> None:
        if gone := [row for row in self.state.erased[self._erased :] if row < len(self.index)]:
            self.index.empty(gone)
            self.terms_of.cache_clear()
        self._erased = len(self.state.erased)
        if new := self.state.entries[len(self.index) :]:
            self.index.add(Bags.of(searchable(entry) if entry else "" for entry in new))


def searchable(entry: Entry) -> str:
    return f"{entry.key} {entry.text}" if isinstance(entry, Fact) and entry.key else entry.text
