"""Which of the writes to one key holds it at each moment, whatever order they arrived in."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from engrain.base.moments import NEVER


class Claim(NamedTuple):
    """A fact, or a restatement of one, bidding for a key. Claims sort by time, then by arrival."""

    at: int
    position: int
    fact: int
    authority: int
    expires: int


class Ending(NamedTuple):
    """An event that ended a fact by naming it. A retraction does so from the start of time."""

    at: int
    position: int


Endings = Mapping[int, Sequence[Ending]]


class Tenure(NamedTuple):
    """A claim holds from its own `at` until `end`, when the claim at `successor` takes over."""

    position: int
    end: int
    successor: int


@dataclass(slots=True)
class Timeline:
    """Claims are taken in time order. Each takes the key unless a higher authority still holds it.

    A holder that ends leaves the key empty: no earlier claim comes back.
    """

    claims: list[Claim] = field(default_factory=list)
    holders: list[Claim | None] = field(default_factory=list)
    """Of the key, once each claim has been heard."""

    def holder_at(self, moment: int) -> Claim | None:
        """The last claim to have taken the key by then. It may have ended since."""
        return self._holder_before(bisect_left(self.claims, (moment + 1,)))

    def obstacle(self, claim: Claim, endings: Endings) -> Claim | None:
        """The holder that a new claim would lose to."""
        holder = self.holder_at(claim.at)
        return None if holder is None or _takes(claim, holder, endings) else holder

    def insert(self, claim: Claim, endings: Endings) -> Iterator[Tenure]:
        """Add a claim and yield the tenures that change. A later one replaces an earlier one."""
        first = bisect_left(self.claims, claim)
        self.claims.insert(first, claim)
        self.holders.insert(first, None)
        return self._sweep(first, endings)

    def replay(self, endings: Endings, without: int) -> Iterator[Tenure]:
        """Hear all the claims again, leaving out those of one fact."""
        self.claims = [claim for claim in self.claims if claim.fact != without]
        self.holders = [None] * len(self.claims)
        return self._sweep(0, endings)

    def _sweep(self, first: int, endings: Endings) -> Iterator[Tenure]:
        holder = self._holder_before(first)
        for index in range(first, len(self.claims)):
            rival = self.claims[index]
            if holder is None or _takes(rival, holder, endings):
                if holder is not None:
                    yield Tenure(holder.position, min(rival.at, holder.expires), rival.position)
                holder = rival
            else:
                yield Tenure(rival.position, rival.at, holder.position)
            if self.holders[index] is holder:
                return  # as it was before, so all that follows stands
            self.holders[index] = holder
        if holder is not None:
            yield Tenure(holder.position, holder.expires, 0)

    def _holder_before(self, index: int) -> Claim | None:
        return self.holders[index - 1] if index else None


def _takes(claim: Claim, holder: Claim, endings: Endings) -> bool:
    if _was_ended(claim.fact, claim.at, holder.position, endings):
        return False  # the holder was written to replace it, or after it was gone
    return (
        claim.authority >= holder.authority
        or holder.expires <= claim.at
        or _was_ended(holder.fact, claim.at, claim.position, endings)
    )


def _was_ended(fact: int, at: int, position: int, endings: Endings) -> bool:
    return any(end.at <= at and end.position <= position for end in endings.get(fact, ()))


def expiry(expires: int | None) -> int:
    return NEVER if expires is None else expires
