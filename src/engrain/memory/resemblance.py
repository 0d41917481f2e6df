"""Finding the facts that a new one resembles, in a time that does not grow with the store.

It goes by words alone, because a write never waits for the model.
"""

from __future__ import annotations

import math
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import Any

import msgspec

from engrain.memory.events import Fact
from engrain.memory.state import State
from engrain.search.terms import key_terms_alone

MOST_CONFLICTS = 5

# Two facts resemble each other if the shorter shares this much of its words with the other...
SHARED_BY_RARITY = 0.4  # ...each weighted by how few facts hold it,
SHARED_OUTRIGHT = 0.6  # ...or all counted alike, if that is more than one word.

_LATEST_HOLDERS = 32  # of each term
_EXAMINED = 12
_CHARACTERS_READ = 2000


class Terms:
    """Each fact's terms and each term's facts, in flat arrays. Terms are numbered as they come."""

    def __init__(self) -> None:
        self.numbers: dict[int, int] = {}
        self.holders: list[array[int]] = []
        self._flat, self._ends = array("I"), array("Q", [0])  # an end for each position, from 0

    def __len__(self) -> int:
        return len(self._ends)

    def of(self, position: int) -> array[int]:
        return self._flat[self._ends[position - 1] : self._ends[position]]

    def add(self, terms: Iterable[int]) -> None:
        position = len(self)
        for term in terms:
            if (number := self.numbers.setdefault(term, len(self.holders))) == len(self.holders):
                self.holders.append(array("I"))
            self.holders[number].append(position)
            self._flat.append(number)
        self._ends.append(len(self._flat))

    def saved(self) -> object:
        return self.numbers, list(map(bytes, (self._flat, self._ends, *self.holders)))

    @classmethod
    def restored(cls, data: Any) -> Terms:
        numbers, (flat, ends, *holders) = msgspec.msgpack.decode(data)
        terms = cls()
        terms.numbers = numbers
        terms.holders = [array("I", own) for own in holders]
        terms._flat, terms._ends = array("I", flat), array("Q", ends)
        return terms

    def remove(self, positions: Iterable[int]) -> None:
        """Nothing of them stays to be saved: not even a term that only they had."""
        for position in positions:
            for number in self.of(position):
                (holders := self.holders[number]).pop(bisect_left(holders, position))
            start, end = self._ends[position - 1], self._ends[position]
            self._flat[start:end] = array("I", [0]) * (end - start)
        spent = [term for term, number in self.numbers.items() if not self.holders[number]]
        for term in spent:
            del self.numbers[term]


class Resemblance:
    def __init__(self, state: State, terms: Terms | None = None) -> None:
        self.state, self._terms, self._erased = state, terms or Terms(), len(state.erased)

    @property
    def vocabulary(self) -> int:
        return len(self._terms.holders)

    def find(self, position: int, counts: Callable[[int], bool]) -> list[int]:
        """The facts most like this one, among those that count."""
        self._catch_up()
        terms, holders = self._terms.of(position), self._terms.holders
        # Holders are noted from the rarest term down, so that those come first among equals.
        lists = sorted((holders[term] for term in terms), key=len)[:_EXAMINED]
        shared = Counter(chain.from_iterable(rows[: -_LATEST_HOLDERS - 1 : -1] for rows in lists))
        del shared[position]
        own, likeness = frozenset(terms), {}
        weight = self._weight(own)
        for other, _ in islice(shared.most_common(), _EXAMINED * 4):
            if (score := self._likeness(own, weight, self._terms.of(other))) and counts(other):
                likeness[other] = score
                if len(likeness) == _EXAMINED:
                    break
        return sorted(likeness, key=lambda other: (-likeness[other], -other))[:MOST_CONFLICTS]

    def saved(self) -> object:
        self._catch_up()
        return self._terms.saved()

    def _likeness(self, own: frozenset[int], weight: float, other: Sequence[int]) -> float:
        common = own.intersection(other)
        outright = len(common) / min(len(own), len(other))
        if outright < SHARED_BY_RARITY / 2:
            return 0
        by_rarity = self._weight(common) / min(weight, self._weight(other))
        alike = by_rarity >= SHARED_BY_RARITY or (outright >= SHARED_OUTRIGHT and len(common) > 1)
        return (
            round(by_rarity + len(common) / (len(own) + len(other) - len(common)), 4)
            if alike
            else 0
        )

    def _weight(self, terms: Iterable[int]) -> float:
        holders = self._terms.holders
        return math.fsum([(len(holders[term]) - 1 or 1) ** -0.5 for term in terms])

    def _catch_up(self) -> None:
        state, terms = self.state, self._terms
        if gone := [row for row in state.erased[self._erased :] if row < len(terms)]:
            terms.remove(gone)
        for fact in state.entries[len(terms) :]:
            is_read = isinstance(fact, Fact) and not fact.procedure
            terms.add(key_terms_alone(fact.text[:_CHARACTERS_READ]) if fact and is_read else ())
        self._erased = len(state.erased)
