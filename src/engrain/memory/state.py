"""The fold of one namespace's log: everything about it that depends on no reader and no clock."""

from __future__ import annotations

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from engrain.base.arrays import Column
from engrain.base.moments import NEVER
from engrain.memory.conversations import Conversations
from engrain.memory.enrichments import Enrichments
from engrain.memory.events import (
    GLOBAL,
    Enrichment,
    Entry,
    Event,
    Fact,
    Forgetting,
    Outcome,
    Referral,
    Restatement,
    Retraction,
    Review,
    Summary,
    Turn,
    kind_of,
    origins_of,
    tombstone,
)
from engrain.memory.outcomes import Tally
from engrain.memory.timeline import Claim, Ending, Tenure, Timeline, expiry

Label = tuple[str, tuple[str, ...]]  # a scope and an audience
ERASED: Label = "", ()  # a scope that no reader can name
RETRACTED = -NEVER  # the time from which a retracted memory has not held
_NAMESAKES = 32


class State:
    """A memory's node number is its position in the log, and each column has a row per position.

    Row 0 stands for no memory.
    """

    def __init__(self) -> None:
        self.entries: list[Entry | None] = [None]
        self.recorded_at = 0  # of the latest event
        self.horizon = 0  # nothing starts or ends later than this

        self.recorded = Column(np.int64)  # never decreasing
        self.subject = Column(np.int32)  # the memory that the event writes, restates or tries
        self.start = Column(np.int64, NEVER)  # the event's claim holds from here...
        self.end = Column(np.int64, NEVER)  # ...until here,
        self.successor = Column(np.int32)  # when this event's claim takes over
        self.until = Column(np.int64, NEVER)  # when the memory was ended by name,
        self.ended_by = Column(np.int32)  # and the event that then replaced it, if any
        self.label = Column(np.int32)
        self.is_fact = Column(np.bool_)
        self.columns = [value for value in vars(self).values() if isinstance(value, Column)]
        self.conversations = Conversations()
        self.columns += self.conversations.columns
        self.reserve(0)

        self.labels: dict[Label, int] = {(GLOBAL, ()): 0, ERASED: 1}
        self.by_kind: dict[str, list[int]] = defaultdict(list)
        self.constraints: list[int] = []
        self.tied: set[int] = set()  # the facts that are about code
        self.erased: list[int] = []  # in the order that they were, for the indexes to follow
        self.premises: dict[int, tuple[int, ...]] = {}
        self.dependents: dict[int, list[int]] = {}
        self.made: dict[int, list[int]] = {}  # by a memory, those that hold its words
        self.shadows: dict[int, list[int]] = {}
        self.kin: dict[int, list[int]] = {}  # both ways, between facts of which one named the other
        self.outranked: dict[int, int] = {}  # an event that lost on arrival, and the fact that won
        self.latest_claim: dict[int, int] = {}  # for a restated fact, its last restatement
        self.slots: dict[tuple[str, str], list[int]] = {}  # by scope and key; nearly always one
        self.timelines: dict[int, Timeline] = {}  # by slot, or by a restated fact that has no key
        self.members: dict[int, list[int]] = {}  # the facts of each slot
        self.slot_audiences: dict[int, set[tuple[str, ...]]] = {}
        self.tallies: dict[int, Tally] = {}  # by skill; a rewording shares that of its original
        self.waiting: dict[int, None] = {}  # for a language model
        self.judges: dict[int, str] = {}  # by event, the model on whose word it replaced a memory
        self.enrichments = Enrichments()
        self.endings: dict[int, list[Ending]] = {}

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

    def timeline(self, position: int) -> Timeline | None:
        entry = self.entries[position]
        return self.timelines.get(entry.slot or position) if isinstance(entry, Fact) else None

    def holder(self, slot: int, now: int) -> int | None:
        """The fact that is in force in a slot."""
        claim = self.timelines[slot].holder_at(now) if slot in self.timelines else None
        return claim.fact if claim and self.holds(claim.fact, now) else None

    def holds(self, memory: int, now: int) -> bool:
        """Whether the memory is in force, leaving its premises aside."""
        timeline = self.timeline(memory)
        claim = timeline.holder_at(now) if timeline else None
        row = claim.position if claim and claim.fact == memory else memory
        return self.start[row] <= now < min(self.end[row], self.until[memory])

    def has_ended(self, memory: int, now: int) -> bool:
        retracted = self.until[memory] == RETRACTED
        return retracted or (self.start[memory] <= now and not self.holds(memory, now))

    def is_withheld(self, memory: int, now: int) -> bool:
        seen, waiting = {memory}, [memory]
        while waiting:
            for premise in self.premises.get(waiting.pop(), ()):
                if self.has_ended(premise, now):
                    return True
                if premise not in seen:
                    seen.add(premise)
                    waiting.append(premise)
        return False

    def is_current(self, memory: int, now: int) -> bool:
        return self.holds(memory, now) and not self.is_withheld(memory, now)

    def replacement(self, memory: int) -> int:
        """The fact that took this one's place, or kept it from having one; else 0."""
        claim = self.latest_claim.get(memory, memory)
        return self.subject[self.ended_by[memory] or self.successor[claim]]

    def was_judged_away(self, memory: int) -> bool:
        """Whether nothing but a model's word has ended it, which can be taken back."""
        endings = self.endings.get(memory, ())
        return bool(endings) and all(ending.position in self.judges for ending in endings)

    def stronger(self, named: Iterable[int], authority: int, at: int, now: int) -> int | None:
        """One of these facts that this authority may not replace, as it stands now or did `at`."""
        for old in named:
            if self.fact(old).authority > authority and not self.has_ended(old, min(at, now)):
                return old
        return None

    def namesakes(self, fact: Fact) -> list[int]:
        """The latest facts with no key that say the same to the same readers, latest first."""
        return self._keyless.get(_wording(fact), [])[: -_NAMESAKES - 1 : -1]

    @cached_property
    def _keyless(self) -> dict[object, list[int]]:
        """Made when first asked for, and kept up from then on."""
        found: dict[object, list[int]] = {}
        for position, entry in enumerate(self.entries):
            if isinstance(entry, Fact) and entry.key is None and entry.text:
                found.setdefault(_wording(entry), []).append(position)
        return found

    def restated_by(self, fact: Fact, now: int) -> int | None:
        """The current fact that this one repeats."""
        same = self.namesakes(fact) if fact.key is None else [self.holder(fact.slot, now) or 0]
        for found in filter(None, same):
            if _wording(self.fact(found)) == _wording(fact) and self.is_current(found, now):
                return found
        return None

    def reserve(self, events: int) -> None:
        """Make rows for the events that are about to be applied."""
        for column in self.columns:
            column.grow(len(self.entries) + events)

    def apply(self, event: Event, recorded_at: int) -> None:
        position = len(self.entries)
        self.recorded_at = self.recorded[position] = max(self.recorded_at, recorded_at)
        self.entries.append(event if isinstance(event, Fact | Turn | Summary) else None)
        if isinstance(event, Enrichment):
            self.enrichments.add(position, event)
            return
        if isinstance(event, Retraction | Forgetting):
            for memory in event.memories:
                self._retract(memory, position, revives=isinstance(event, Retraction))
            if isinstance(event, Forgetting):
                self.erase(event.memories)
                self.enrichments.erase(event.enrichments)
            return
        if isinstance(event, Outcome):
            self.subject[position] = event.skill
            self.tallies[event.skill].note(event)
            return
        if isinstance(event, Referral | Review):
            for memory in event.memories:
                self.waiting.pop(memory, None)
                if isinstance(event, Referral) and self.until[memory] != RETRACTED:
                    self.waiting[memory] = None
            return
        self.horizon = max(self.horizon, event.at)
        self.start[position] = event.at
        if not isinstance(event, Turn) and event.model and event.supersedes:
            self.judges[position] = event.model
        if isinstance(event, Restatement):
            self._restate(position, event)
        else:
            self._add(position, event)

    def erase(self, positions: Iterable[int]) -> None:
        """Leave the state as if it had been folded from a log where these are tombstones."""
        gone = {row: self.entry(row) for row in positions if self.entry(row).text}
        for position, entry in gone.items():
            self.entries[position], self.label[position] = tombstone(entry), self.labels[ERASED]
            if isinstance(entry, Fact) and entry.key is None and "_keyless" in vars(self):
                self._keyless[_wording(entry)].remove(position)
                if not self._keyless[_wording(entry)]:
                    del self._keyless[_wording(entry)]
            if tally := self.tallies.get(position):
                tally.runs.clear()
        self.erased += gone
        self.tied -= gone.keys()
        turns = {row: entry for row, entry in gone.items() if isinstance(entry, Turn)}
        self.conversations.remove(turns, {turn.session for turn in turns.values()})
        keyed = {e.slot: (e.scope, e.key) for e in gone.values() if isinstance(e, Fact) and e.key}
        for slot, name in keyed.items():
            left = (self.fact(row) for row in self.members[slot])
            self.slot_audiences[slot] = {fact.audience for fact in left if fact.text}
            if not self.slot_audiences[slot]:
                self.slots[name].remove(slot)
                if not self.slots[name]:
                    del self.slots[name]

    def _add(self, position: int, entry: Entry) -> None:
        self.subject[position] = position
        label = (entry.scope, entry.audience) if entry.text else ERASED
        self.label[position] = self.labels.setdefault(label, len(self.labels))
        self.by_kind[kind_of(entry)].append(position)
        if isinstance(entry, Turn):
            if entry.text:
                self.conversations.add(position, entry)
            return
        self._rest_on(position, entry.depends_on)
        for origin in origins_of(entry):
            self.made.setdefault(origin, []).append(position)
        if isinstance(entry, Summary):
            self._end(entry.supersedes, position, entry.at)
            return
        if entry.kind == "skill":
            shared = (self.tallies.get(old) for old in entry.supersedes if entry.model)
            self.tallies[position] = next(shared, None) or Tally()
        self.is_fact[position] = True
        if entry.constraint:
            self.constraints.append(position)
        if entry.about:
            self.tied.add(position)
        if entry.slot:
            if entry.slot not in self.timelines:
                self.timelines[entry.slot] = Timeline()
            self.members.setdefault(entry.slot, []).append(position)
        if entry.key is not None:
            self.slot_audiences.setdefault(entry.slot, set()).add(entry.audience)
            if entry.slot not in (slots := self.slots.setdefault((entry.scope, entry.key), [])):
                insort(slots, entry.slot)
        elif entry.text and "_keyless" in vars(self):
            self._keyless.setdefault(_wording(entry), []).append(position)
        self._assert(position, position, entry)

    def _restate(self, position: int, event: Restatement) -> None:
        old = self.fact(event.fact)
        self.subject[position], self.latest_claim[event.fact] = event.fact, position
        if not event.model and self.was_judged_away(event.fact):
            self._set_endings(event.fact, [])
        if not old.slot and event.fact not in self.timelines:
            timeline = self.timelines[event.fact] = Timeline()
            if event.fact not in self.outranked:
                self._record(timeline.insert(_claim(event.fact, event.fact, old), self.endings))
        if event.constraint and not old.constraint:
            self.constraints.append(event.fact)
        about = old.about if event.about is None or not old.text else event.about
        (self.tied.add if about else self.tied.discard)(event.fact)
        self.entries[event.fact] = replace(
            old,
            at=event.at,
            authority=event.authority,
            depends_on=event.depends_on,
            constraint=event.constraint or old.constraint,
            expires=event.expires,
            about=about,
            procedure=old.procedure and (event.procedure or old.procedure),
        )
        self._rest_on(event.fact, event.depends_on)
        self._assert(position, event.fact, event)

    def _rest_on(self, memory: int, premises: tuple[int, ...]) -> None:
        if self.premises.get(memory, ()) != premises:
            for premise in self.premises.pop(memory, ()):
                self.dependents[premise].remove(memory)
            self.premises[memory] = premises
            for premise in premises:
                self.dependents.setdefault(premise, []).append(memory)

    def _assert(self, position: int, fact: int, event: Fact | Restatement) -> None:
        claim, timeline = _claim(position, fact, event), self.timeline(fact)
        self.horizon = max(self.horizon, event.expires or 0)
        self.end[position] = claim.expires
        named = event.supersedes + event.shadows
        for other in named:
            self.kin.setdefault(fact, []).append(other)
            self.kin.setdefault(other, []).append(fact)
        if stronger := self.stronger(named, event.authority, event.at, self.recorded_at):
            self.outranked[position] = stronger
            self.end[position], self.successor[position] = event.at, stronger
            return
        if timeline and (obstacle := timeline.obstacle(claim, self.endings)):
            self.outranked[position] = obstacle.fact
        else:
            self._end(event.supersedes, position, event.at)
            if event.shadows:
                self.shadows.setdefault(fact, []).extend(event.shadows)
        if timeline:
            self._record(timeline.insert(claim, self.endings))

    def _retract(self, memory: int, position: int, *, revives: bool) -> None:
        """It revives only what it replaced on a model's word, or had yet to replace."""
        entry = self.entry(memory)
        self.waiting.pop(memory, None)
        if self.until[memory] == RETRACTED:
            return
        self._end([memory], position, RETRACTED)
        if isinstance(entry, Turn):
            return
        is_early = isinstance(entry, Fact) and entry.at > self.recorded_at
        is_void = is_early or (revives and entry.model is not None)
        for old in {*entry.supersedes, *self.kin.get(memory, ())}:
            endings = self.endings.get(old, [])
            own = (end for end in endings if self.subject[end.position] == memory)
            lifted = [
                end
                for end in own
                if (is_early and end.position == memory)
                or (revives and end.position in self.judges)
            ]
            if lifted:
                self._set_endings(old, [end for end in endings if end not in lifted])
        for affected in (memory, *entry.supersedes) if is_void else ():
            if timeline := self.timeline(affected):
                self._record(timeline.replay(self.endings, without=memory))

    def _end(self, memories: Iterable[int], position: int, at: int) -> None:
        for old in memories:
            self._set_endings(old, [*self.endings.get(old, ()), Ending(at, position)])

    def _set_endings(self, memory: int, endings: list[Ending]) -> None:
        self.endings[memory] = endings
        replacements = [ending for ending in endings if ending.at != RETRACTED]
        self.until[memory] = min(endings).at if endings else NEVER
        self.ended_by[memory] = min(replacements).position if replacements else 0

    def _record(self, tenures: Iterator[Tenure]) -> None:
        for position, end, successor in tenures:
            self.end[position], self.successor[position] = end, successor


def _claim(position: int, fact: int, event: Fact | Restatement) -> Claim:
    return Claim(event.at, position, fact, event.authority, expiry(event.expires))


def _wording(fact: Fact) -> object:
    return fact.text, fact.kind, fact.scope, fact.audience, fact.procedure and fact.procedure.steps
