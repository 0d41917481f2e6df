"""The protocol that every back end of the event log stands behind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

FORMAT = 1
"""The version of the tables and of the events in them. A newer store is refused, not touched."""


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

    def transaction(self, namespace: str) -> AbstractContextManager[None]:
        """Exclude the namespace's other writers. On a clean exit all is durable; else nothing is.

        Transactions nest: an inner one that fails undoes only its own appends.
        """

    def append(self, namespace: str, record: Record) -> None:
        """Add the record at the next position, inside a transaction."""

    def erase(self, namespace: str, tombstones: Mapping[int, str]) -> None:
        """Replace the bodies at these positions and drop their vectors, inside a transaction.

        By the time that the outermost transaction has ended, the old bytes are gone from storage.
        With no positions, it finishes any such work that a crash interrupted.
        """

    def namespaces(self) -> list[str]: ...

    def vectors(self, namespace: str, embedder: str, after: int) -> Iterator[tuple[int, bytes]]:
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

    def model_failure(self, model: str) -> str | None: ...

    def save_model_failure(self, model: str, failure: str | None) -> None:
        """Keep how a model last failed, or that it works, if that needs no long wait."""

    def close(self) -> None: ...
