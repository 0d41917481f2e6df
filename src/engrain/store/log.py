"""The protocol that every back end of the event log stands behind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from engrain.base.errors import EngrainError

FORMAT = 1
"""The version of the tables and of the events in them. A newer store is refused, not touched."""

WRITER_PATIENCE_SECONDS = 60
DERIVED_PATIENCE_SECONDS = 0.5  # a read should not queue behind another process's batch
UNDONE = "An earlier error undid this batch. Run the whole batch again."


class Record(NamedTuple):
    position: int  # from 1 in each namespace, with no gaps
    uuid: bytes
    recorded_at: int
    body: str  # the event, as JSON
    erased: bool = False


class Log(Protocol):
    """Totally ordered events for each namespace, and the vectors derived from them.

    A log serves one thread at a time; its caller holds the lock. Failures are `EngrainError`s.
    """

    @property
    def location(self) -> str:
        """Where the log is, for people."""

    @property
    def is_replaced(self) -> bool:
        """Whether what it has open is no longer what stands at its location."""

    def verify(self) -> None:
        """Raise if the storage is damaged."""

    def read(self, namespace: str, after: int, last: int | None = None) -> list[Record]:
        """The records past a position, in order: those committed, and this transaction's own."""

    def bodies(self, namespace: str, last: int) -> list[str]:
        """Those of the records up to a position, in order."""

    def follow(self, namespace: str, position: int, identity: bytes) -> list[Record] | None:
        """As `read`, or None if the event at the position has another UUID, as after a restore."""

    def transaction(self, namespace: str, *, waits: bool = True) -> AbstractContextManager[None]:
        """Exclude the namespace's other writers. On a clean exit all is durable; else nothing is.

        Transactions nest: an inner one that fails undoes only its own appends. One for derived
        data has no reason to wait long for another writer, and fails instead.
        """

    def append(self, namespace: str, record: Record) -> None:
        """Add the record at the next position, inside a transaction."""

    def erase(self, namespace: str, tombstones: Mapping[int, str]) -> None:
        """Replace the bodies at these positions and drop their vectors, inside a transaction.

        The namespace's snapshots go and its receipts are emptied, as they may quote them. SQLite
        then removes the old bytes; with no positions, it finishes that after a crash.
        """

    def namespaces(self) -> list[str]: ...

    def vectors(
        self, namespace: str, embedder: str, after: int, last: int | None = None
    ) -> Iterator[tuple[int, bytes]]:
        """The positions and vectors that one embedder has stored past a position."""

    def embedders(self, namespace: str) -> list[str]:
        """Those that have stored a vector."""

    def embedded(self, namespace: str, embedder: str) -> list[int]:
        """The positions for which one has."""

    def save_vectors(
        self, namespace: str, embedder: str, vectors: Iterable[tuple[int, bytes]]
    ) -> None:
        """Keep vectors if that is possible without a long wait. They can always be made again.

        The vector of an erased event is never kept.
        """

    def snapshot(self, namespace: str, part: str) -> bytes:
        """What was last saved under this name, if anything."""

    def save_snapshot(self, namespace: str, part: str, data: bytes) -> None:
        """Inside a transaction."""

    def model_failure(self, model: str) -> str | None: ...

    def save_model_failure(self, model: str, failure: str | None) -> None:
        """Keep how a model last failed, or that it works, if that needs no long wait."""

    def receipt(self, namespace: str, key: str, now: int) -> str | None:
        """What a server answered to a write, if that has not expired."""

    def keep_receipt(self, namespace: str, key: str, value: str, expires: int) -> None:
        """In the transaction of that write."""

    def drop_receipts(self, namespace: str, now: int) -> None:
        """Those that have expired, inside a transaction."""

    def notes(self, prefix: str) -> dict[str, str]:
        """What the whole store keeps under the ASCII names that start so."""

    def keep_note(self, name: str, value: str) -> None:
        """In a transaction of its own."""

    def close(self) -> None: ...


def following(rows: Iterable[Any], position: int, identity: bytes) -> list[Record] | None:
    """For `follow`, from the rows at and past the position."""
    records = list(map(Record._make, rows))
    if not position:
        return records
    return records[1:] if records and records[0][:2] == (position, identity) else None


def pieces_of(data: bytes) -> Iterator[tuple[int, memoryview]]:
    """Numbered, and far below either database's limit on one value."""
    return enumerate(memoryview(data)[at : at + 2**24] for at in range(0, len(data), 2**24))


def too_new(location: str, version: int) -> EngrainError:
    return EngrainError(
        f"{location} is in format {version}, and this Engrain reads up to {FORMAT}. "
        "Upgrade Engrain."
    )
