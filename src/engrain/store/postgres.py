"""The event log in PostgreSQL. Each table is keyed by namespace, and a transaction has one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import blake2b
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from engrain.base.errors import EngrainError, UnavailableError, logger
from engrain.store.log import (
    DERIVED_PATIENCE_SECONDS,
    UNDONE,
    WRITER_PATIENCE_SECONDS,
    Record,
    following,
    pieces_of,
)
from engrain.store.postgres_pool import STORE_WIDE, Connection, Pool

_LAST = 2**62
_VECTORS_AT_ONCE = 4096

# A writer holds the lock from before it reads the frontier until it has committed. Positions thus
# become visible in order, which those of a sequence would not.
_BEGIN = """
    BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL lock_timeout = '{seconds}s';
    SELECT set_config('synchronous_commit', 'on', true)
        WHERE current_setting('synchronous_commit') = 'off';
    SELECT pg_advisory_xact_lock({key})
"""
_NAMESPACES = """
    WITH RECURSIVE names AS (
        SELECT min(namespace) AS name FROM engrain_events
        UNION ALL
        SELECT (SELECT min(namespace) FROM engrain_events WHERE namespace > name)
        FROM names WHERE name IS NOT NULL
    ) SELECT name FROM names WHERE name IS NOT NULL
"""
# The row lock keeps a forget from passing between the look at the event and the insert.
_SAVE_VECTORS = """
    INSERT INTO engrain_vectors
    SELECT namespace, %s, position, made.vector
    FROM unnest(%s::bigint[], %b::bytea[]) AS made (position, vector)
    JOIN engrain_events USING (position)
    WHERE namespace = %s AND NOT erased ORDER BY position FOR SHARE OF engrain_events SKIP LOCKED
    ON CONFLICT (namespace, embedder, position) DO UPDATE SET vector = excluded.vector
"""


class PostgresLog:
    """A `Log` that holds a connection only for a statement or a transaction."""

    def __init__(
        self, pool: Pool, *, owns_pool: bool, patience: float = WRITER_PATIENCE_SECONDS
    ) -> None:
        self._pool, self._owns_pool, self._patience = pool, owns_pool, patience
        self._open: Connection | None = None
        self._namespace: str | None = None
        self._failures: dict[str, str | None] = {}  # each server has models of its own

    @property
    def location(self) -> str:
        return self._pool.location

    @property
    def is_replaced(self) -> bool:
        return False

    def verify(self) -> None:
        query = "SELECT 1 FROM engrain_events GROUP BY namespace HAVING count(*) <> max(position)"
        if self._run(query):
            raise EngrainError(f"{self.location} has lost events. Restore it from a backup.")

    def read(self, namespace: str, after: int, last: int | None = None) -> list[Record]:
        rows = self._run(
            "SELECT position, uuid, recorded_at, body, erased FROM engrain_events"
            " WHERE namespace = %s AND position > %s AND position <= %s ORDER BY position",
            namespace,
            after,
            _LAST if last is None else last,
        )
        return list(map(Record._make, rows))

    def bodies(self, namespace: str, last: int) -> list[str]:
        query = "SELECT body FROM engrain_events WHERE namespace = %s AND position <= %s"
        return self._column(f"{query} ORDER BY position", namespace, last)

    def follow(self, namespace: str, position: int, identity: bytes) -> list[Record] | None:
        rows = self._run(
            "SELECT position, uuid, recorded_at, CASE WHEN position > %s THEN body END, erased"
            " FROM engrain_events WHERE namespace = %s AND position >= %s ORDER BY position",
            position,
            namespace,
            position,
        )
        return following(rows, position, identity)

    @contextmanager
    def transaction(self, namespace: str, *, waits: bool = True) -> Iterator[None]:
        if self._open:
            assert namespace == self._namespace
            with self._nested():
                yield
            return
        key = int.from_bytes(blake2b(namespace.encode(), digest_size=8).digest()) >> 1
        seconds = self._patience if waits else DERIVED_PATIENCE_SECONDS
        connection = self._open = self._pool.started(_BEGIN.format(key=key, seconds=seconds))[0]
        self._namespace = namespace
        try:
            yield
            self._require_transaction()
            try:
                self._run("COMMIT")
            except UnavailableError as error:
                raise UnavailableError(
                    f"{error} The write may or may not have been made."
                ) from None
        except BaseException:
            with suppress(psycopg.Error):
                connection.rollback()
            raise
        finally:
            self._open = None
            self._pool.give_back(connection)

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self._require_transaction()
        self._run("SAVEPOINT nested")
        try:
            yield
            self._require_transaction()
        except BaseException:
            with suppress(EngrainError):
                self._run("ROLLBACK TO nested; RELEASE nested")
            raise
        self._run("RELEASE nested")

    def append(self, namespace: str, record: Record) -> None:
        assert self._open
        self._run("INSERT INTO engrain_events VALUES (%s, %s, %s, %s, %s, %s)", namespace, *record)

    def erase(self, namespace: str, tombstones: Mapping[int, str]) -> None:
        """The old rows stay in PostgreSQL's files until it reuses their room."""
        assert self._open
        if not tombstones:
            return
        self._run(
            "UPDATE engrain_events SET body = left_over.body, erased = true"
            " FROM unnest(%s::bigint[], %s::text[]) AS left_over (position, body)"
            " WHERE namespace = %s AND engrain_events.position = left_over.position",
            list(tombstones),
            list(tombstones.values()),
            namespace,
        )
        query = "DELETE FROM engrain_vectors WHERE namespace = %s AND position = ANY(%s::bigint[])"
        self._run(query, namespace, list(tombstones))
        query = "UPDATE engrain_receipts SET value = '' WHERE namespace = %s AND value <> ''"
        self._run(query, namespace)
        self._run("DELETE FROM engrain_snapshots WHERE namespace = %s", namespace)
        self._failures.clear()

    def namespaces(self) -> list[str]:
        return self._column(_NAMESPACES)

    def vectors(
        self, namespace: str, embedder: str, after: int, last: int | None = None
    ) -> Iterator[tuple[int, bytes]]:
        while True:
            rows = self._run(
                "SELECT position, vector FROM engrain_vectors WHERE namespace = %s AND"
                " embedder = %s AND position > %s AND position <= %s ORDER BY position LIMIT %s",
                namespace,
                embedder,
                after,
                _LAST if last is None else last,
                _VECTORS_AT_ONCE,
            )
            yield from rows
            if len(rows) < _VECTORS_AT_ONCE:
                return
            after = rows[-1][0]

    def embedders(self, namespace: str) -> list[str]:
        query = "SELECT DISTINCT embedder FROM engrain_vectors WHERE namespace = %s"
        return self._column(query, namespace)

    def embedded(self, namespace: str, embedder: str) -> list[int]:
        query = "SELECT position FROM engrain_vectors WHERE namespace = %s AND embedder = %s"
        return self._column(query, namespace, embedder)

    def save_vectors(
        self, namespace: str, embedder: str, vectors: Iterable[tuple[int, bytes]]
    ) -> None:
        # In a batch they could be another namespace's, and their locks would last as long as it.
        if (made := dict(vectors)) and not self._open:
            try:
                self._run(_SAVE_VECTORS, embedder, list(made), list(made.values()), namespace)
            except EngrainError as error:
                logger.debug("Derived data was not stored: %s", error)

    def snapshot(self, namespace: str, part: str) -> bytes:
        query = "SELECT data FROM engrain_snapshots WHERE namespace = %s AND part = %s"
        return b"".join(self._column(f"{query} ORDER BY piece", namespace, part))

    def save_snapshot(self, namespace: str, part: str, data: bytes) -> None:
        assert self._open
        self._run(
            "DELETE FROM engrain_snapshots WHERE namespace = %s AND part = %s", namespace, part
        )
        for piece in pieces_of(data):
            self._run(
                "INSERT INTO engrain_snapshots VALUES (%s, %s, %s, %b)", namespace, part, *piece
            )

    def model_failure(self, model: str) -> str | None:
        return self._failures.get(model)

    def save_model_failure(self, model: str, failure: str | None) -> None:
        self._failures[model] = failure

    def receipt(self, namespace: str, key: str, now: int) -> str | None:
        query = (
            "SELECT value FROM engrain_receipts WHERE namespace = %s AND key = %s AND expires > %s"
        )
        return next(iter(self._column(query, namespace, key, now)), None)

    def keep_receipt(self, namespace: str, key: str, value: str, expires: int) -> None:
        self._run(
            "INSERT INTO engrain_receipts VALUES (%s, %s, %s, %s) ON CONFLICT (namespace, key)"
            " DO UPDATE SET value = excluded.value, expires = excluded.expires",
            namespace,
            key,
            value,
            expires,
        )

    def drop_receipts(self, namespace: str, now: int) -> None:
        query = "DELETE FROM engrain_receipts WHERE namespace = %s AND expires <= %s"
        self._run(query, namespace, now)

    def notes(self, prefix: str) -> dict[str, str]:
        query = "SELECT name, value FROM engrain_notes WHERE namespace = %s"
        query += " AND name >= %s AND name < %s"
        return dict(self._run(query, STORE_WIDE, prefix, f"{prefix}\x7f"))

    def keep_note(self, name: str, value: str) -> None:
        with self.transaction(STORE_WIDE):
            self._run(
                "INSERT INTO engrain_notes VALUES (%s, %s, %s)"
                " ON CONFLICT (namespace, name) DO UPDATE SET value = excluded.value",
                STORE_WIDE,
                name,
                value,
            )

    def close(self) -> None:
        if self._owns_pool:
            self._pool.close()

    def _column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self._run(sql, *values)]

    def _run(self, sql: str, *values: object) -> list[Any]:
        if self._open:
            with self._pool.explained():
                return _rows(self._open.execute(sql, values or None))
        connection, cursor = self._pool.started(sql, *values)
        try:
            return _rows(cursor)
        finally:
            self._pool.give_back(connection)

    def _require_transaction(self) -> None:
        """A COMMIT after an error would roll back, and report no failure."""
        if not self._open or self._open.info.transaction_status != TransactionStatus.INTRANS:
            raise UnavailableError(UNDONE)


def _rows(cursor: psycopg.Cursor[Any]) -> list[Any]:
    return cursor.fetchall() if cursor.pgresult and cursor.pgresult.nfields else []
