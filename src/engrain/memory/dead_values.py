"""Finding where a text asserts a value that no longer holds.

A dead fact's value is the words that its successor does not share; the rest is its subject. A
passage asserts it if it has enough of both close together.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from engrain.memory.events import Fact
from engrain.search.terms import key_terms, located_words

VALUE_SHARE = 0.6
"""How much of a dead value a passage must have: stale text let through, against live text lost."""

NEAR = 6  # a passage ends after this many words that are not the fact's

Span = tuple[int, int]
Terms = frozenset[int]


class Word(NamedTuple):
    start: int
    end: int
    terms: Terms


def words_of(text: str) -> list[Word]:
    return [
        Word(start, end, frozenset(terms)) for start, end, terms in located_words(text) if terms
    ]


def terms_of(words: list[Word]) -> Terms:
    return frozenset().union(*(word.terms for word in words))


def find_run(run: list[Word], words: list[Word]) -> Iterator[int]:
    """Where the same words stand in the same order."""
    wanted, held = [word.terms for word in run], [word.terms for word in words]
    starts = (n for n, terms in enumerate(held) if wanted and terms == wanted[0])
    return (start for start in starts if held[start : start + len(wanted)] == wanted)


class DeadValue:
    def __init__(self, fact: Fact, heir: Fact | None) -> None:
        self._words, heirs = words_of(fact.text), words_of(heir.text) if heir else []
        own, new = terms_of(self._words), terms_of(heirs)
        self._value, self._new_value = own - new, new - own
        self._subject = own.union(key_terms(fact.key or "")) - self._value
        # Numbers and names: no assertion of the value lacks them all.
        marked = [w for w in self._words if _is_marked(fact.text, w)]
        self._marked = self._value & terms_of(marked)
        # A successor may mention the old value, as in "150, up from 100", but it does not quote it.
        self._quotable = next(find_run(self._words, heirs), None) is None
        self._quotable &= len(self._words) > 1 or len(fact.text) > 3

    def assertions(self, words: list[Word]) -> Iterator[Span]:
        if self._quotable:
            for start in find_run(self._words, words):
                quoted = words[start : start + len(self._words)]
                yield from _runs(quoted, self._value or terms_of(quoted))
        for passage in _passages(words, self._value | self._subject):
            said = terms_of(passage)
            value, subject = said & self._value, len(said & self._subject)
            if not value or (self._marked and not value & self._marked):
                continue
            # A word or two could be about anything. With their subject, or among more, less so.
            most = len(value) >= VALUE_SHARE * len(self._value) and (subject or len(value) > 2)
            if most or (self._marked and self._marked <= value and subject > 1):
                yield from _runs(passage, self._value)

    def is_replaced_in(self, terms: Terms) -> bool:
        """Whether a text with these terms gives the new value."""
        said = len(terms & self._new_value)
        return bool(said) and said >= VALUE_SHARE * len(self._new_value)


def _is_marked(text: str, word: Word) -> bool:
    spelling = text[word.start : word.end]
    opens_sentence = text[max(word.start - 3, 0) : word.start].strip()[-1:] in ".!?:"
    rest = spelling[opens_sentence:]
    return any(map(str.isdigit, spelling)) or rest != rest.lower()


def _passages(words: list[Word], terms: Terms) -> Iterator[list[Word]]:
    hits = [number for number, word in enumerate(words) if word.terms & terms]
    first = 0
    for index, number in enumerate(hits):
        if index + 1 == len(hits) or hits[index + 1] - number > NEAR:
            yield words[hits[first] : number + 1]
            first = index + 1


def _runs(passage: list[Word], value: Terms) -> Iterator[Span]:
    run: Span | None = None
    for word in passage:
        if word.terms & value:
            run = run[0] if run else word.start, word.end
        elif run:
            yield run
            run = None
    if run:
        yield run
