"""Finding the facts that a new one resembles, in a time that does not grow with the store.

It goes by words alone, because a write never waits for the model.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain, islice

from engrain.memory.events import Fact
from engrain.memory.state import State
from engrain.search.terms import key_terms

MOST_CONFLICTS = 5

# Two facts resemble each other if the shorter shares this much of its words with the other...
SHARED_BY_RARITY = 0.4  # ...each weighted by how few facts hold it,
SHARED_OUTRIGHT = 0.6  # ...or all counted alike, if that is more than one word.

_LATEST_HOLDERS = 32  # of each term
_EXAMINED = 12
_CHARACTERS_READ = 2000


class Resemblance:
    def __init__(self, state: State) -> None:
        self.state = state
        self._holders: dict[int, list[int]] = defaultdict(list)
        self._terms: dict[int, tuple[int, ...]] = {}
        self._indexed, self._erased = 0, len(state.erased)

    def find(self, position: int, counts: Callable[[int], bool]) -> list[int]:
        """The facts most like this one, among those that count."""
        self._catch_up()
        terms = self._terms.get(position, ())
        # Holders are noted from the rarest term down, so that those come first among equals.
        lists = sorted((self._holders[term] for term in terms), key=len)[:_EXAMINED]
        shared = Counter(chain.from_iterable(rows[: -_LATEST_HOLDERS - 1 : -1] for rows in lists))
        del shared[position]
        own, likeness = frozenset(terms), {}
        for other, _ in islice(shared.most_common(), _EXAMINED * 4):
            if (score := self._likeness(own, self._terms[other])) and counts(other):
                likeness[other] = score
                if len(likeness) == _EXAMINED:
                    break
        return sorted(likeness, key=lambda other: (-likeness[other], -other))[:MOST_CONFLICTS]

    def _likeness(self, own: frozenset[int], other: tuple[int, ...]) -> float:
        common = own.intersection(other)
        outright = len(common) / min(len(own), len(other))
        if outright < SHARED_BY_RARITY / 2:
            return 0

        def weight(terms: frozenset[int] | tuple[int, ...]) -> float:
            return sum(max(len(self._holders[term]) - 1, 1) ** -0.5 for term in sorted(terms))

        by_rarity = weight(common) / min(weight(own), weight(other))
        alike = by_rarity >= SHARED_BY_RARITY or (outright >= SHARED_OUTRIGHT and len(common) > 1)
        return round(by_rarity + len(common) / len(own.union(other)), 4) if alike else 0

    def _catch_up(self) -> None:
        state = self.state
        if gone := {row for row in state.erased[self._erased :] if row in self._terms}:
            for term in {term for row in gone for term in self._terms.pop(row)}:
                self._holders[term] = [row for row in self._holders[term] if row not in gone]
        for position in range(self._indexed + 1, state.frontier + 1):
            fact = state.entries[position]
            if isinstance(fact, Fact) and fact.text and not fact.procedure:
                self._terms[position] = tuple(key_terms(fact.text[:_CHARACTERS_READ]))
                for term in self._terms[position]:
                    self._holders[term].append(position)
        self._indexed, self._erased = state.frontier, len(state.erased)
