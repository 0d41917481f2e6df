"""The fold of one namespace's log: everything about it that depends on no reader and no clock."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from engrain.base.arrays import Column
from engrain.base.moments import NEVER
from engrain.memory.events import GLOBAL, Event, Fact, Restatement, Turn
from engrain.memory.timeline import Claim, Ending, Timeline, expiry

Entry = Fact | Turn
Label = tuple[str, tuple[str, ...]]  # a scope and an audience


class State:
    """A memory's node number is its position in the log, and each column has a row per position.

    Row 0 stands for no memory.
    """

    def __init__(self) -> None:
        self.entries: list[Entry | None] = [None]
        self.recorded_at = 0  # of the latest event
        self.horizon = 0  # nothing starts or ends later than this

        self.subject = Column(np.int32)  # the memory that the event writes or restates
        self.start = Column(np.int64, NEVER)  # the event's claim holds from here...
        self.end = Column(np.int64, NEVER)  # ...until here,
        self.successor = Column(np.int32)  # when this event's claim takes over
        self.until = Column(np.int64, NEVER)  # when the memory was ended by name,
        self.ended_by = Column(np.int32)  # and by which event
        self.label = Column(np.int32)
        self.previous_turn = Column(np.int32)
        self.next_turn = Column(np.int32)
        self._columns = [value for value in vars(self).values() if isinstance(value, Column)]
        self.reserve(0)

        self.labels: dict[Label, int] = {(GLOBAL, ()): 0}
        self.by_kind: dict[str, list[int]] = defaultdict(list)
        self.constraints: list[int] = []
        self.sessions: dict[str, list[tuple[int, int]]] = {}  # each turn's time and position
        self.premises: dict[int, list[int]] = {}
        self.dependents: dict[int, list[int]] = {}
        self.replaces: dict[int, list[int]] = {}  # by name, from the newer fact to the older
        self.shadows: dict[int, list[int]] = {}  # the same, but only for readers of its scope
        self.outranked: dict[int, int] = {}  # a write that lost on arrival, and the fact that won
        self.timelines: dict[tuple[str, str], Timeline] = {}  # by scope and key
        self._keyless_timelines: dict[int, Timeline] = {}  # made when such a fact is restated
        self._keyless: dict[tuple[str, str, Label], list[int]] = {}
        self._endings: dict[int, list[Ending]] = {}

    @property
    def frontier(self) -> int:
        return len(self.entries) - 1

    def entry(self, position: int) -> Entry:
        entry = self.entries[position]
        assert entry is not None
        return entry

    def fact(self, position: int) -> Fact:
        entry = self.entries[position]
        assert isinstance(entry, Fact)
        return entry

    def reserve(self, events: int) -> None:
        """Make rows for the events that are about to be applied."""
        for column in self._columns:
            column.grow(len(self.entries) + events)

    def apply(self, event: Event, recorded_at: int) -> None:
        position = len(self.entries)
        self.recorded_at = max(self.recorded_at, recorded_at)
        self.horizon = max(self.horizon, event.at)
        self.start[position] = event.at
        if isinstance(event, Restatement):
            self.entries.append(None)
            self._restate(position, event)
            return
        self.entries.append(event)
        self.subject[position] = position
        label = event.scope, event.audience
        self.label[position] = self.labels.setdefault(label, len(self.labels))
        if isinstance(event, Turn):
            self._add_turn(position, event)
            return
        self.by_kind[event.kind].append(position)
        if event.key is None:
            self._keyless.setdefault((event.text, event.kind, label), []).append(position)
        if event.constraint:
            self.constraints.append(position)
        self._assert(position, position, event)

    def holds(self, fact: int, now: int) -> bool:
        """Whether the fact is in force, leaving its premises aside."""
        timeline = self._timeline(fact)
        claim = timeline.holder_at(now) if timeline else None
        row = claim.position if claim and claim.fact == fact else fact
        return self.start[row] <= now < min(self.end[row], self.until[fact])

    def has_ended(self, fact: int, now: int) -> bool:
        return self.start[fact] <= now and not self.holds(fact, now)

    def is_withheld(self, fact: int, now: int) -> bool:
        seen, waiting = {fact}, [fact]
        while waiting:
            for premise in self.premises.get(waiting.pop(), ()):
                if self.has_ended(premise, now):
                    return True
                if premise not in seen:
                    seen.add(premise)
                    waiting.append(premise)
        return False

    def restated_by(self, fact: Fact, now: int) -> int | None:
        """The current fact that this one repeats."""
        if fact.key is None:
            same = self._keyless.get((fact.text, fact.kind, (fact.scope, fact.audience)), [])
            found = next((row for row in reversed(same) if self.start[row] <= now), None)
        else:
            timeline = self.timelines.get((fact.scope, fact.key))
            claim = timeline.holder_at(now) if timeline else None
            found = claim.fact if claim else None
        if found is None or not self.holds(found, now) or self.is_withheld(found, now):
            return None
        old = self.fact(found)
        repeats = (old.text, old.kind, old.audience) == (fact.text, fact.kind, fact.audience)
        return found if repeats else None

    def _add_turn(self, position: int, turn: Turn) -> None:
        self.by_kind["turn"].append(position)
        session = self.sessions.setdefault(turn.session, [])
        index = bisect_left(session, (turn.at, position))
        before = session[index - 1][1] if index else 0
        after = session[index][1] if index < len(session) else 0
        session.insert(index, (turn.at, position))
        for earlier, later in ((before, position), (position, after)):
            if earlier and later:
                self.next_turn[earlier], self.previous_turn[later] = later, earlier

    def _restate(self, position: int, event: Restatement) -> None:
        old = self.fact(event.fact)
        self.subject[position] = event.fact
        if old.key is None and event.fact not in self._keyless_timelines:
            timeline = self._keyless_timelines[event.fact] = Timeline()
            self._bid(timeline, _claim(event.fact, event.fact, old))
        if event.constraint and not old.constraint:
            self.constraints.append(event.fact)
        self.entries[event.fact] = replace(
            old,
            at=event.at,
            authority=event.authority,
            constraint=event.constraint,
            expires=event.expires,
        )
        self._assert(position, event.fact, event)

    def _assert(self, position: int, fact: int, event: Fact | Restatement) -> None:
        claim, entry = _claim(position, fact, event), self.fact(fact)
        self.horizon = max(self.horizon, event.expires or 0)
        self.end[position] = claim.expires
        for premise in event.depends_on:
            _link(self.premises, fact, premise)
            self.dependents.setdefault(premise, []).append(fact)

        if stronger := self.stronger(event.supersedes, event.authority):
            self.outranked[position] = stronger
            self.end[position], self.successor[position] = event.at, stronger
            return
        if entry.key is not None and (entry.scope, entry.key) not in self.timelines:
            self.timelines[entry.scope, entry.key] = Timeline()
        timeline = self._timeline(fact)
        obstacle = timeline.obstacle(claim, self._endings) if timeline else None
        if obstacle:
            self.outranked[position] = obstacle.fact
        else:
            for old in event.supersedes:
                if entry.scope in (GLOBAL, self.fact(old).scope):
                    _link(self.replaces, fact, old)
                    self._end(old, Ending(event.at, position))
                else:
                    _link(self.shadows, fact, old)
        if timeline:
            self._bid(timeline, claim)

    def stronger(self, named: Iterable[int], authority: int) -> int | None:
        """One of these facts that still stands and that this authority may not replace."""
        for old in named:
            if self.fact(old).authority > authority and not self.has_ended(old, self.recorded_at):
                return old
        return None

    def _end(self, fact: int, ending: Ending) -> None:
        self._endings.setdefault(fact, []).append(ending)
        if ending.at < self.until[fact]:
            self.until[fact], self.ended_by[fact] = ending

    def _bid(self, timeline: Timeline, claim: Claim) -> None:
        for position, end, successor in timeline.insert(claim, self._endings):
            self.end[position], self.successor[position] = end, successor

    def _timeline(self, position: int) -> Timeline | None:
        entry = self.entries[position]
        if isinstance(entry, Fact) and entry.key is not None:
            return self.timelines.get((entry.scope, entry.key))
        return self._keyless_timelines.get(position)


def _claim(position: int, fact: int, event: Fact | Restatement) -> Claim:
    return Claim(event.at, position, fact, event.authority, expiry(event.expires))


def _link(links: dict[int, list[int]], source: int, target: int) -> None:
    links.setdefault(source, []).append(target)
