"""What one reader may see, and what is true, at one moment."""

from __future__ import annotations

from collections import deque
from functools import cached_property

import numpy as np

from engrain.base.arrays import Ints, Mask
from engrain.memory.access import Reader
from engrain.memory.events import GLOBAL, Fact
from engrain.memory.state import ERASED, RETRACTED, State


class View:
    """Masks over a state's rows. Valid until the state next changes."""

    def __init__(self, state: State, reader: Reader, now: int) -> None:
        self.state, self._reader, self._now = state, reader, now
        subject = state.subject.values
        begun = state.start.values <= now
        seen_labels = np.array([reader.sees(*label) for label in state.labels])

        self.known: Mask = begun & seen_labels[state.label.values]
        """The memories that exist for this reader, current or not."""
        self.known &= subject == np.arange(len(subject))

        self._in_force = np.zeros(len(subject), bool)
        self._in_force[subject[begun & (now < state.end.values)]] = True
        self._in_force &= now < state.until.values
        self._shadowed = self._shadows()
        self._in_force[list(self._shadowed)] = False

        self.withheld = self._withheld(begun)
        """Each conclusion that has lost its ground, and the premise that ended."""
        self.true: Mask = self._in_force.copy()
        """In force and not withheld, whoever may see it."""
        self.true[list(self.withheld)] = False
        self.current: Mask = self.known & self.true
        self.standing: Mask = self.current | (self.known & self._in_force & state.is_fact.values)
        """Current, or a withheld fact."""

    @cached_property
    def searched(self) -> Mask:
        """Known, and not a skill, which only its triggers lead to."""
        searched = self.known.copy()
        searched[list(self.state.tallies)] = False
        return searched

    @cached_property
    def known_rows(self) -> Ints:
        return np.flatnonzero(self.known)

    @cached_property
    def fallen_rows(self) -> Ints:
        """Known, and no longer standing."""
        return np.flatnonzero(self.known & ~self.standing)

    @cached_property
    def latest(self) -> int:
        """The time of the newest memory that is known, or 0."""
        return int(self.state.start.values[self.known_rows].max(initial=0))

    @cached_property
    def speakers(self) -> list[str]:
        """Those of whom a turn is known."""
        talk = self.state.conversations
        heard = np.bincount(talk.speaker.values[self.known_rows], minlength=len(talk.speakers) + 1)
        return [name for name, number in talk.speakers.items() if heard[number]]

    @cached_property
    def elsewhere(self) -> Mask:
        """What this reader would find current by naming another scope."""
        admitted = [
            self._reader._replace(scopes=label[:1]).sees(*label) for label in self.state.labels
        ]
        admitted[self.state.labels[ERASED]] = False
        nameable: Mask = np.array(admitted)[self.state.label.values]
        return self.true & ~self.known & nameable

    @cached_property
    def heirs(self) -> Ints:
        """For each row, the standing memory that it is or that took its place, else 0."""
        state = self.state
        subject = state.subject.values
        named = state.ended_by.values[subject]
        replaced = (named > 0) & (state.start.values[named] <= self._now)
        pointer = np.where(replaced, named, state.successor.values)
        if self._shadowed:
            shadow = np.zeros_like(pointer)
            shadow[list(self._shadowed)] = list(self._shadowed.values())
            pointer = np.where(shadow[subject] > 0, shadow[subject], pointer)
        arrived = self._in_force[subject]
        pointer[arrived] = subject[arrived]
        moving = np.flatnonzero(~arrived & (pointer > 0))
        for _ in range(len(pointer).bit_length()):  # each round doubles the stride
            pointer[moving] = pointer[pointer[moving]]
            moving = moving[~self._in_force[pointer[moving]] & (pointer[moving] > 0)]
        return np.where(self.standing[pointer], pointer, 0)

    def _shadows(self) -> dict[int, int]:
        """The facts that this reader's scopes cover, each with the fact that covers it."""
        state, covered = self.state, {}
        if self._reader.scopes:
            for fact, olds in state.shadows.items():
                if self.known[fact] and (latest := self._latest_in_scope(fact)):
                    covered.update(dict.fromkeys(olds, latest))
            scoped = self.known & self._in_force & (state.label.values > 0)
            for position in np.flatnonzero(scoped).tolist():
                entry = state.entry(position)
                if isinstance(entry, Fact) and entry.key and entry.scope != GLOBAL:
                    for slot in state.slots.get((GLOBAL, entry.key), ()):
                        holder = state.holder(slot, self._now)
                        if holder and not _binds(state.fact(holder), entry):
                            covered[holder] = position
        return covered

    def _latest_in_scope(self, fact: int) -> int:
        """The fact or its successor in its scope, which goes on covering what it did; else 0."""
        state, seen, latest = self.state, set(), fact
        while latest and latest not in seen and not self._in_force[latest]:
            seen.add(latest)
            latest = state.replacement(latest)
        stands = self.known[latest] and self._in_force[latest]
        return latest if stands and state.fact(latest).scope == state.fact(fact).scope else 0

    def _withheld(self, begun: Mask) -> dict[int, int]:
        dependents = self.state.dependents
        premises = np.sort(np.fromiter(dependents, int, len(dependents)))
        retracted = self.state.until.values[premises] == RETRACTED
        ended = premises[(begun[premises] | retracted) & ~self._in_force[premises]].tolist()
        causes: dict[int, int] = {}
        waiting = deque((premise, premise) for premise in ended)
        while waiting:
            premise, cause = waiting.popleft()
            for dependent in dependents.get(premise, ()):
                if dependent not in causes:
                    causes[dependent] = cause
                    waiting.append((dependent, cause))
        return causes


def _binds(fact: Fact, scoped: Fact) -> bool:
    """A what-if may set aside any fact, but not a rule from above."""
    return fact.constraint and fact.authority > scoped.authority
