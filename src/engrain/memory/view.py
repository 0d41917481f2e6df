"""What one reader may see, and what is true, at one moment. Access is decided here alone."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engrain.base import checks
from engrain.base.arrays import Ints, Mask
from engrain.memory.events import GLOBAL
from engrain.memory.state import State


class Reader(NamedTuple):
    scopes: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()

    @classmethod
    def checked(cls, scopes: Iterable[str], roles: Iterable[str]) -> Reader:
        return cls(checks.names("scopes", scopes), checks.names("roles", roles))

    def sees(self, scope: str, audience: tuple[str, ...]) -> bool:
        in_scope = scope == GLOBAL or scope in self.scopes
        return in_scope and (not audience or any(role in self.roles for role in audience))


class View:
    """Masks over a state's rows. Valid until the state next changes."""

    def __init__(self, state: State, reader: Reader, now: int) -> None:
        self.state, self.reader, self.now = state, reader, now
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
        self.standing: Mask = self.known & self._in_force
        """Current, or withheld."""
        self.current: Mask = self.standing.copy()
        self.current[list(self.withheld)] = False

    @cached_property
    def heirs(self) -> Ints:
        """For each row, the standing memory that it is or that took its place, else 0."""
        state = self.state
        subject = state.subject.values
        ended = state.until.values[subject] <= self.now
        pointer = np.where(ended, state.ended_by.values[subject], state.successor.values)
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
        if self.reader.scopes:
            scoped = self.known & self._in_force & (state.label.values > 0)
            for position in np.flatnonzero(scoped).tolist():
                entry = state.entry(position)
                covered.update(dict.fromkeys(state.shadows.get(position, ()), position))
                key = getattr(entry, "key", None)
                timeline = state.timelines.get((GLOBAL, key)) if key else None
                if entry.scope != GLOBAL and timeline and (claim := timeline.holder_at(self.now)):
                    covered[claim.fact] = position
        return covered

    def _withheld(self, begun: Mask) -> dict[int, int]:
        dependents = self.state.dependents
        premises = np.sort(np.fromiter(dependents, int, len(dependents)))
        ended = premises[begun[premises] & ~self._in_force[premises]].tolist()
        causes: dict[int, int] = {}
        waiting = deque((premise, premise) for premise in ended)
        while waiting:
            premise, cause = waiting.popleft()
            for dependent in dependents.get(premise, ()):
                if dependent not in causes:
                    causes[dependent] = cause
                    waiting.append((dependent, cause))
        return causes
