"""One namespace's log and its resident fold, kept in step with every other writer."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from engrain.base import moments
from engrain.base.errors import CLOSED, EngrainError
from engrain.memory import events
from engrain.memory.state import State
from engrain.store.log import Log, Record


class Journal:
    def __init__(self, log: Log, namespace: str) -> None:
        self.log, self.namespace = log, namespace
        self._lock = threading.RLock()
        self._state = State()
        self._seen = 0
        self._closed = False

    @contextmanager
    def holding(self) -> Iterator[State]:
        """The state as it is, and the use of the log, with no other thread for the block."""
        with self._lock:
            if self._closed:
                raise EngrainError(CLOSED)
            yield self._state

    @contextmanager
    def reading(self) -> Iterator[State]:
        """The same, with every acknowledged write folded in."""
        with self.holding():
            yield self._caught_up()

    @contextmanager
    def writing(self) -> Iterator[State]:
        """The same with no other writer, in any process. The block is one transaction."""
        # Catching up first keeps a long fold out of the time that other writers must wait.
        with self.reading() as state:
            frontier = None
            try:
                with self.log.transaction(self.namespace):
                    frontier = self._caught_up().frontier
                    yield state
            except BaseException:
                if frontier is not None and self._state.frontier != frontier:
                    self._state = State()  # it holds undone writes; the next call folds afresh
                raise

    def append(self, event: events.Event, recorded_at: int) -> int:
        """Log an event inside `writing`, and return its position."""
        position = self._state.frontier + 1
        record = Record(position, uuid.uuid4().bytes, recorded_at, events.encode(event))
        self._state.reserve(1)
        self._state.apply(event, recorded_at)
        self.log.append(self.namespace, record)
        return position

    def frontier_without_waiting(self) -> int:
        """While another thread holds the journal, the frontier that it last saw."""
        if self._lock.acquire(blocking=False):
            try:
                with self.reading():
                    pass
            finally:
                self._lock.release()
        return self._seen

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._closed, self._state = True, State()
                self.log.close()

    def _caught_up(self) -> State:
        state = self._state
        if records := self.log.read(self.namespace, state.frontier):
            try:
                state.reserve(len(records))
                for record in records:
                    self._fold(record)
            except BaseException:
                self._state = State()
                raise
        self._seen = state.frontier
        return state

    def _fold(self, record: Record) -> None:
        expected = self._state.frontier + 1
        try:
            if record.position != expected:
                raise LookupError("it is missing")
            self._state.apply(events.decode(record.body), record.recorded_at)
        except (msgspec.DecodeError, LookupError, AssertionError) as error:
            raise EngrainError(
                f"Event {expected} in {self.log.location} cannot be read ({error}). "
                "If a newer Engrain wrote it, upgrade; otherwise restore the store from a backup."
            ) from error


def present(state: State) -> int:
    """The time now. It never runs behind the log, though a clock may."""
    return max(moments.clock(), state.recorded_at)
