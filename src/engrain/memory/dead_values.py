"""Keeping a turn from bringing back a value that no longer holds.

A dead fact's value is the words that its successor does not share; the rest is its subject. Where
a turn has enough of both close together, the value's words are replaced. This is a guess about
wording, so it changes only what is shown: the turn itself stays whole.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Ints, best
from engrain.memory.view import View
from engrain.memory.words import Words
from engrain.search.bags import Bags
from engrain.search.lexical import LexicalIndex
from engrain.search.terms import key_terms, located_words

MARK = "[superseded]"

VALUE_SHARE = 0.6
"""How much of a dead value a passage must have: stale text let through, against live text lost."""

NEAR = 6  # a passage ends after this many words that are not the fact's
_EXAMINED = 8  # the dead facts that one text is compared with
_LEAST_OVERLAP = 0.2
_JOINED = re.compile(r"[$\u20ac\xa3\xa5#]?\w+(?:[.,:/-]\w+)*%?", re.ASCII)  # $4.2M, 09:15, 16-28

Span = tuple[int, int]


class _Word(NamedTuple):
    start: int
    end: int
    terms: frozenset[int]


class _Dead(NamedTuple):
    value: frozenset[int]
    subject: frozenset[int]
    whole: frozenset[int]
    marked: frozenset[int]  # the numbers and names in the value: no assertion of it lacks them all


class DeadValues:
    def __init__(self, view: View, words: Words, earlier: DeadValues | None) -> None:
        self.view, self._words = view, words
        self._rows: Ints = np.flatnonzero(view.known & view.state.is_fact.values & ~view.current)
        self._deads: dict[int, _Dead] = {}
        same = earlier and earlier._words is words and np.array_equal(earlier._rows, self._rows)
        if earlier and same and "_index" in vars(earlier):
            self._index = earlier._index

    def masked(self, text: str) -> str:
        if not len(self._rows):
            return text
        index, sizes = self._index
        _, holders = index.holders(np.fromiter(key_terms(text), np.uint64), len(self._rows))
        overlap = np.bincount(holders, minlength=len(sizes)) / sizes
        suspects = self._rows[best(overlap * (overlap >= _LEAST_OVERLAP), _EXAMINED)].tolist()
        if not suspects:
            return text
        words = [_Word(a, b, frozenset(terms)) for a, b, terms in located_words(text) if terms]
        spans = [span for row in suspects for span in _assertions(self._dead(row), words)]
        return _replaced(text, spans) if spans else text

    @cached_property
    def _index(self) -> tuple[LexicalIndex, Ints]:
        terms = [self._words.terms_of(row) for row in self._rows.tolist()]
        sizes, index = np.array([len(found) for found in terms], np.uint32), LexicalIndex(0)
        index.add(Bags(sizes.tobytes(), np.concatenate(terms).tobytes(), b"\1" * int(sizes.sum())))
        return index, np.maximum(sizes, 1)

    def _dead(self, row: int) -> _Dead:
        if row not in self._deads:
            view, fact, heir = self.view, self.view.state.fact(row), int(self.view.heirs[row])
            own = frozenset(self._words.terms_of(row).tolist())
            if not view.current[heir]:
                heir = next((r for r in view.state.namesakes(fact) if view.current[r]), 0)
            value = own.difference(self._words.terms_of(heir).tolist() if heir else ())
            marked = {
                term
                for start, end, terms in located_words(fact.text)
                if fact.text[start].isdigit() or not fact.text[max(start, 1) : end].islower()
                for term in terms
            }
            subject = (own - value).union(key_terms(fact.key or "")) - value
            self._deads[row] = _Dead(value, subject, own, value & marked)
        return self._deads[row]


def _assertions(dead: _Dead, words: list[_Word]) -> Iterator[Span]:
    for passage in _passages(words, dead.value | dead.subject):
        said = frozenset().union(*(word.terms for word in passage))
        value = said & dead.value
        if not value or (dead.marked and not value & dead.marked):
            continue
        subject = len(said & dead.subject)
        # A word or two could be about anything. With their subject, or among more, they are not.
        most = len(value) >= VALUE_SHARE * len(dead.value) and (subject or len(value) > 2)
        if most or (dead.marked and dead.marked <= value and subject > 1) or said >= dead.whole:
            yield from _runs(passage, dead.value)


def _passages(words: list[_Word], terms: frozenset[int]) -> Iterator[list[_Word]]:
    hits = [number for number, word in enumerate(words) if word.terms & terms]
    first = 0
    for index, number in enumerate(hits):
        if index + 1 == len(hits) or hits[index + 1] - number > NEAR:
            yield words[hits[first] : number + 1]
            first = index + 1


def _runs(passage: list[_Word], value: frozenset[int]) -> Iterator[Span]:
    run: Span | None = None
    for word in passage:
        if word.terms & value:
            run = run[0] if run else word.start, word.end
        elif run:
            yield run
            run = None
    if run:
        yield run


def _replaced(text: str, spans: list[Span]) -> str:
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
    return MARK.join([*parts, text[start:]])
