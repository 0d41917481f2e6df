"""One namespace's log and its resident fold, kept in step with every other writer."""

from __future__ import annotations

import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import msgspec
import numpy as np

from engrain.base import moments
from engrain.base.errors import CLOSED, EngrainError, UnavailableError
from engrain.memory import events, snapshots
from engrain.memory.saved_state import restored, saved
from engrain.memory.snapshots import Kept
from engrain.memory.state import State
from engrain.store.log import Log, Record

_STATE = "state"


class SharedLog:
    """A log, and the lock under which all the journals of one engine use it."""

    def __init__(self, log: Log) -> None:
        self._log, self.location = log, log.location
        self.lock = threading.RLock()
        self.undone: Counter[str] = Counter()  # by namespace: transactions that were rolled back
        self.appended = 0
        self.writing: str | None = None  # the namespace of the open transaction
        self._closed = False

    @property
    def is_replaced(self) -> bool:
        return self._log.is_replaced

    @contextmanager
    def held(self) -> Iterator[Log]:
        with self.lock:
            if self._closed:
                raise EngrainError(CLOSED)
            yield self._log

    def close(self) -> None:
        with self.lock:
            if not self._closed:
                self._closed = True
                self._log.close()


class Journal:
    def __init__(self, shared: SharedLog, namespace: str, limit: int | None = None) -> None:
        """With a `limit`, it folds no further than that, though it still forgets."""
        self.shared, self.namespace, self._limit = shared, namespace, limit
        self._state, self._read_to = State(), 0
        self._undone = shared.undone[namespace]
        self._kept_at: dict[str, int] = {}  # the position of each snapshot, as far as is known
        self.characters = 0
        """Of the events that have been folded."""
        self.latest_uuid = b""
        """Of the last event read. With the frontier, it names this state for the layer cache."""

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The state with every acknowledged write in it, held still for the block."""
        with self.shared.held() as log:
            state = self._caught_up(log)
            if not state.erased:  # else it may still know a forgotten speaker, session or scope
                self.keep(_STATE, partial(saved, state))
            yield state

    def keep(self, part: str, value: Callable[[], object]) -> None:
        """Save a snapshot of what is up to date with the state, if one is due. The log is held."""
        is_free = self._limit is None and self.shared.writing is None
        if is_free and snapshots.is_due(self._kept_at.get(part, 0), self._read_to):
            self._kept_at[part] = self._read_to
            with self.shared.held() as log:
                snapshots.save(log, self.namespace, part, self._read_to, self.latest_uuid, value())

    def kept(self, part: str, read: Callable[[Any], Kept]) -> Kept | None:
        """A snapshot that is no further on than the state."""

        def noting(data: Any, position: int, identity: bytes) -> Kept:
            found, self._kept_at[part] = read(data), position
            return found

        if self._state.frontier < snapshots.LEAST_EVENTS:
            return None
        with self.shared.held() as log:
            return snapshots.load(log, self.namespace, part, self._state.frontier, noting)

    @contextmanager
    def writing(self) -> Iterator[State]:
        """The same with no other writer, in any process. The block is one transaction."""
        shared = self.shared
        with shared.held() as log:
            outer, appended = shared.writing, shared.appended
            if outer not in (None, self.namespace):
                raise EngrainError(
                    f"A batch writes to one namespace, here {outer!r}. Write to others outside it."
                )
            if outer is None and not self._read_to:
                with self.reading():  # so that other writers need not wait for a long fold
                    pass
            shared.writing = self.namespace
            try:
                with log.transaction(self.namespace):
                    yield self._caught_up(log)
            except BaseException:
                if shared.appended != appended:
                    shared.undone[self.namespace] += 1
                raise
            finally:
                shared.writing = outer

    def append(self, event: events.Event, recorded_at: int, identity: bytes | None = None) -> int:
        """Log an event inside `writing`, and return its position."""
        position, self.latest_uuid = self._state.frontier + 1, identity or uuid.uuid4().bytes
        erased = getattr(event, "text", None) == ""
        record = Record(position, self.latest_uuid, recorded_at, events.encode(event), erased)
        with self.shared.held() as log:
            self.shared.appended += 1
            if isinstance(event, events.Forgetting):
                log.erase(self.namespace, self._tombstones(log, event.memories + event.enrichments))
            self._state.reserve(1)
            self._state.apply(event, recorded_at)
            self._read_to = position
            self.characters += len(record.body)
            log.append(self.namespace, record)
        return position

    @property
    def folded(self) -> int:
        return self._state.frontier

    def still_has(self, state: State) -> bool:
        """False once a transaction whose writes the state may hold has been undone."""
        return state is self._state and self._undone == self.shared.undone[self.namespace]

    def records(self) -> list[Record]:
        with self.shared.held() as log:
            return log.read(self.namespace, 0, self._limit)

    def frontier_without_waiting(self) -> int:
        """While another thread holds the log, the frontier as this journal last saw it."""
        if self.shared.lock.acquire(blocking=False):
            try:
                with self.reading() as state:
                    return state.frontier
            finally:
                self.shared.lock.release()
        return self._state.frontier

    def _tombstones(self, log: Log, positions: Sequence[int]) -> dict[int, str]:
        """From the events as they were written: the state's entries have since been restated."""
        restating = np.flatnonzero(np.isin(self._state.subject.values, positions)).tolist()
        wanted, found = {*positions, *restating}, {}
        for record in log.read(self.namespace, min(wanted) - 1, max(wanted)):
            if record.position in wanted:
                event = events.decode(record.body)
                if isinstance(event, events.Entry):
                    found[record.position] = events.encode(events.tombstone(event))
                elif isinstance(event, events.Enrichment):
                    found[record.position] = events.encode(events.Enrichment())
                elif isinstance(event, events.Restatement | events.Outcome):
                    found[record.position] = events.encode(events.without_words(event))
        return found

    def _caught_up(self, log: Log) -> State:
        if self._undone != self.shared.undone[self.namespace]:  # it may hold undone writes
            self._restart()
        if not self._read_to:
            snapshots.load(log, self.namespace, _STATE, self._limit, partial(self._resume, log))
        records = log.follow(self.namespace, self._read_to, self.latest_uuid)
        if records is None:  # the store has been put back to an earlier state
            self.shared.undone[self.namespace] += 1
            return self._caught_up(log)
        if records:
            try:
                last = records[-1].position if self._limit is None else self._limit
                self._state.reserve(min(len(records), last - self._state.frontier))
                for record in records:
                    self._fold(record, log)
            except BaseException:
                self._restart()
                raise
        return self._state

    def _resume(self, log: Log, data: Any, position: int, identity: bytes) -> None:
        bodies = log.bodies(self.namespace, position)
        state = restored(data, bodies)
        # A forget that came between the two reads has left tombstones which the state knows not of.
        if not any(map(snapshots.forgets, log.read(self.namespace, position))):
            self._state, self._read_to, self.latest_uuid = state, position, identity
            self.characters, self._kept_at[_STATE] = sum(map(len, bodies)), position

    def _restart(self) -> None:
        self._kept_at.clear()
        self._state, self._read_to, self.latest_uuid = State(), 0, b""
        self.characters = 0
        self._undone = self.shared.undone[self.namespace]

    def _fold(self, record: Record, log: Log) -> None:
        expected = self._read_to + 1
        try:
            if record.position != expected:
                raise LookupError("it is missing")
            event = events.decode(record.body)
            if self._limit is None or expected <= self._limit:
                self._state.apply(event, record.recorded_at)
            elif isinstance(event, events.Forgetting):
                self._state.erase(memory for memory in event.memories if memory <= self._limit)
                self._state.enrichments.erase(event.enrichments)
        except (msgspec.DecodeError, LookupError, AssertionError) as error:
            raise UnavailableError(
                f"Event {expected} in {log.location} cannot be read ({error}). "
                "If a newer Engrain wrote it, upgrade; otherwise restore the store from a backup."
            ) from error
        self._read_to, self.latest_uuid = expected, record.uuid
        self.characters += len(record.body)


def present(state: State) -> int:
    """The time now. It never runs behind the log, though a clock may."""
    return max(moments.clock(), state.recorded_at)
