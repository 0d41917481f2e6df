"""Keeping a turn from passing off as true what is not true for this reader.

That is a value which no longer holds, or a sentence that was filed under a scope which the reader
has not named. Both are judged by wording, so only what is shown changes: the turn stays whole.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np

from engrain.base.arrays import Floats, Ints, Mask, best
from engrain.memory.dead_values import DeadValue, Span, Word, find_run, terms_of, words_of
from engrain.memory.events import Turn
from engrain.memory.view import View
from engrain.memory.words import Words
from engrain.search.bags import Bags
from engrain.search.lexical import LexicalIndex
from engrain.search.terms import key_terms

SUPERSEDED, ELSEWHERE = "[superseded]", "[in another scope]"

_EXAMINED = 8  # the facts of each sort that one text is compared with
_LEAST_OVERLAP = 0.2
_LEAST_QUOTED = 3  # a shorter sentence can stand in two places by chance
_TURNS_BACK = 20
_JOINED = re.compile(r"[$\u20ac\xa3\xa5#]?\w+(?:[.,:/-]\w+)*%?", re.ASCII)  # $4.2M, 09:15, 16-28
_CLAUSE = re.compile(r"[^\s.!?;\u3002](?:[^.!?;\n\u3002]|[.!?](?=\w))*")


class _Suspects:
    """Some facts, indexed so that a text is compared only with those that share its words."""

    def __init__(self, words: Words, among: Mask) -> None:
        self.words, self.rows = words, np.flatnonzero(among)

    def shared(self, terms: Ints) -> Floats:
        _, holders = self._index.holders(terms, len(self.rows))
        return np.bincount(holders, minlength=len(self.rows)).astype(float)

    @cached_property
    def sizes(self) -> Ints:
        return np.array([len(self.words.terms_of(row)) for row in self.rows.tolist()], np.uint32)

    @cached_property
    def _index(self) -> LexicalIndex:
        terms = np.concatenate([self.words.terms_of(row) for row in self.rows.tolist()])
        index = LexicalIndex(0)
        index.add(Bags(self.sizes.tobytes(), terms.tobytes(), b"\1" * len(terms)))
        return index


class Masking:
    def __init__(self, view: View, words: Words, earlier: Masking | None) -> None:
        self.view, self._words, self._state = view, words, view.state
        facts = view.state.is_fact.values.copy()
        facts[list(view.state.tallies)] = False  # a skill has no value for a turn to repeat
        self._dead: _Suspects = _Suspects(words, view.known & facts & ~view.current)
        self._elsewhere: _Suspects = _Suspects(words, view.elsewhere & facts)
        if earlier and earlier._words is words:  # most writes change neither set
            if np.array_equal(earlier._dead.rows, self._dead.rows):
                self._dead = earlier._dead
            if np.array_equal(earlier._elsewhere.rows, self._elsewhere.rows):
                self._elsewhere = earlier._elsewhere
        self._value = cache(self._dead_value)

    def shown(self, node: int) -> str:
        """The text of a turn or a summary."""
        text = self._state.entry(node).text
        if len(self._elsewhere.rows):
            text = _replaced(text, list(self._filed_elsewhere(text)), ELSEWHERE)
        if len(self._dead.rows):
            text = _replaced(text, list(self._dead_values(node, text)), SUPERSEDED)
        return text

    def _dead_values(self, node: int, text: str) -> Iterator[Span]:
        overlap = self._dead.shared(_terms(text)) / np.maximum(self._dead.sizes, 1)
        suspects = self._dead.rows[best(overlap * (overlap >= _LEAST_OVERLAP), _EXAMINED)].tolist()
        words = words_of(text) if suspects else []
        for row in suspects:
            spans = list(self._value(row).assertions(words))
            if spans and not self._goes_back(node, row, words):
                yield from spans

    def _dead_value(self, row: int) -> DeadValue:
        heir = self._heir(row)
        return DeadValue(self._state.fact(row), self._state.fact(heir) if heir else None)

    def _heir(self, row: int) -> int:
        """What holds in its place: its successor, or the same words written afresh."""
        heirs = [int(self.view.heirs[row]), *self._state.namesakes(self._state.fact(row))]
        return next((heir for heir in heirs if self.view.current[heir]), 0)

    def _goes_back(self, node: int, row: int, words: list[Word]) -> bool:
        """Whether whoever brought up the new value has since returned to the old one.

        That is a correction which no one has written down yet, and it must be seen.
        """
        state, value, heir = self._state, self._value(row), self._heir(row)
        turn = state.entry(node)
        if not isinstance(turn, Turn) or not heir or value.is_replaced_in(terms_of(words)):
            return False
        if turn.at < state.fact(heir).at or turn.authority < state.fact(heir).authority:
            return False
        first, earlier = 0, node
        for _ in range(_TURNS_BACK):
            earlier = state.conversations.previous[earlier]
            said = self._words.terms_of(earlier).tolist() if self.view.current[earlier] else ()
            first = earlier if value.is_replaced_in(frozenset(said)) else first
        return state.conversations.speaker[first] == state.conversations.speaker[node]

    def _filed_elsewhere(self, text: str) -> Iterator[Span]:
        shared = self._elsewhere.shared(_terms(text))
        suspects = self._elsewhere.rows[best(shared * (shared >= _LEAST_QUOTED), _EXAMINED)]
        facts = [words_of(self._state.fact(row).text) for row in suspects.tolist()]
        for clause in _CLAUSE.finditer(text) if facts else ():
            words = words_of(clause[0])
            quoted = len(words) >= _LEAST_QUOTED and any(_quotes(fact, words) for fact in facts)
            if quoted and not self._holds_here(words):
                yield clause.span()

    def _holds_here(self, words: list[Word]) -> bool:
        terms = np.fromiter(terms_of(words), np.uint64)
        _, holders = self._words.index.holders(terms, len(self.view.known))
        rows, counts = np.unique(holders, return_counts=True)
        rows = rows[(counts == len(terms)) & self.view.current[rows]]
        return bool(self._state.is_fact.values[rows].any())


def _terms(text: str) -> Ints:
    return np.fromiter(key_terms(text), np.uint64)


def _quotes(fact: list[Word], words: list[Word]) -> bool:
    return next(find_run(words, fact), None) is not None


def _replaced(text: str, spans: list[Span], mark: str) -> str:
    if not spans:
        return text
    hidden = bytearray(len(text))
    for start, end in spans:
        hidden[start:end] = b"\1" * (end - start)
    for joined in _JOINED.finditer(text):  # half of an amount would read as another amount
        if any(hidden[joined.start() : joined.end()]):
            hidden[joined.start() : joined.end()] = b"\1" * len(joined[0])
    parts, start = [], 0
    for run in re.finditer(rb"\x01+", hidden):
        parts.append(text[start : run.start()])
        start = run.end()
    return mark.join([*parts, text[start:]])
