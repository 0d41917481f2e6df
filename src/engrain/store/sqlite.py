"""The event log in a SQLite file, or in memory."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import apsw

from engrain.base.errors import EngrainError, UnavailableError, logger
from engrain.store.log import (
    DERIVED_PATIENCE_SECONDS,
    FORMAT,
    UNDONE,
    WRITER_PATIENCE_SECONDS,
    Record,
    following,
    pieces_of,
    too_new,
)

APPLICATION_ID = int.from_bytes(b"Engr")
_SMALLEST_DATABASE = 512
_UNSCRUBBED = "unscrubbed"

_SCHEMA = f"""
    CREATE TABLE events (
        namespace TEXT NOT NULL, position INTEGER NOT NULL, uuid BLOB NOT NULL,
        recorded_at INTEGER NOT NULL, body TEXT NOT NULL, erased INTEGER NOT NULL,
        PRIMARY KEY (namespace, position)
    ) STRICT, WITHOUT ROWID;
    CREATE TABLE vectors (
        namespace TEXT NOT NULL, embedder TEXT NOT NULL, position INTEGER NOT NULL,
        vector BLOB NOT NULL,
        PRIMARY KEY (namespace, embedder, position)
    ) STRICT;
    CREATE TABLE snapshots (
        namespace TEXT NOT NULL, part TEXT NOT NULL, piece INTEGER NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (namespace, part, piece)
    ) STRICT;
    CREATE TABLE receipts (
        namespace TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, expires INTEGER NOT NULL,
        PRIMARY KEY (namespace, key)
    ) STRICT;
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
"""

_FOREIGN = "is not an Engrain store, and was left as it is. Name another file as the store."
_CAUSES: dict[type[Exception], str] = {
    apsw.NotADBError: _FOREIGN,
    apsw.CorruptError: "is damaged. Restore it from a backup, or move it aside to start afresh.",
    apsw.BusyError: "is locked by another writer. Try again once its batch has ended.",
    apsw.FullError: "cannot grow because the disk is full. Free some space and try again.",
    apsw.ReadOnlyError: "is read-only. Make the file and its folder writable.",
    apsw.CantOpenError: "cannot be opened. Make the file and its folder readable and writable.",
}


class SqliteLog:
    """A `Log` whose file is made by the first write, so that reading leaves nothing behind."""

    def __init__(self, path: Path | None, prepare: Callable[[], object] | None = None) -> None:
        """`prepare` makes the file's folder, just before the file is created."""
        self._path, self._prepare = path, prepare
        self._connection: apsw.Connection | None = None
        self._inode: int | None = None
        self._depth = 0
        self._must_scrub = False
        with self._explained():
            if path is not None and path.is_dir():
                raise EngrainError(
                    f"{path} is a folder. Name a file, such as {path / 'memory.db'}."
                )
            if path is not None and prepare is None and not path.parent.is_dir():
                raise EngrainError(
                    f"The folder {path.parent} does not exist. Create it, or name another store."
                )
            self._existing()
        if self._note(_UNSCRUBBED):  # a process died between forgetting and scrubbing
            try:
                self._scrub()
            except EngrainError as error:
                logger.warning("%s", error)

    @property
    def location(self) -> str:
        return str(self._path or "in memory")

    @property
    def is_replaced(self) -> bool:
        return bool(self._connection and self._path) and self._inode != _inode_of(self._path)

    def verify(self) -> None:
        if self._column("PRAGMA integrity_check(1)") not in ([], ["ok"]):
            raise EngrainError(f"{self.location} {_CAUSES[apsw.CorruptError]}")

    def read(self, namespace: str, after: int, last: int | None = None) -> list[Record]:
        with self._explained():
            rows = self._select(
                "SELECT position, uuid, recorded_at, body, erased FROM events"
                " WHERE namespace = ? AND position > ? AND position <= ? ORDER BY position",
                namespace,
                after,
                2**62 if last is None else last,
            )
            return list(map(Record._make, rows))

    def bodies(self, namespace: str, last: int) -> list[str]:
        query = "SELECT body FROM events WHERE namespace = ? AND position <= ? ORDER BY position"
        return self._column(query, namespace, last)

    def follow(self, namespace: str, position: int, identity: bytes) -> list[Record] | None:
        with self._explained():
            rows = self._select(
                "SELECT position, uuid, recorded_at, iif(position > ?2, body, ''), erased"
                " FROM events WHERE namespace = ?1 AND position >= ?2 ORDER BY position",
                namespace,
                position,
            )
            return following(rows, position, identity)

    @contextmanager
    def transaction(self, namespace: str, *, waits: bool = True) -> Iterator[None]:
        with self._explained():
            connection = self._connection or self._created()
            nested = self._depth > 0
            if nested:
                self._require_transaction(connection)
            # Taking the write lock first: a transaction that reads and then asks for it can fail.
            patience = WRITER_PATIENCE_SECONDS if waits else DERIVED_PATIENCE_SECONDS
            connection.set_busy_timeout(int(1000 * patience))
            try:
                connection.execute("SAVEPOINT inner" if nested else "BEGIN IMMEDIATE")
            finally:
                connection.set_busy_timeout(1000 * WRITER_PATIENCE_SECONDS)
        self._depth += 1
        try:
            yield
            with self._explained():
                self._require_transaction(connection)
                connection.execute("RELEASE inner" if nested else "COMMIT")
        except BaseException:
            with suppress(apsw.Error):  # after some errors SQLite has rolled back by itself
                connection.execute("ROLLBACK TO inner; RELEASE inner" if nested else "ROLLBACK")
            raise
        finally:
            self._depth -= 1
        if self._must_scrub and not nested:
            self._scrub()

    def append(self, namespace: str, record: Record) -> None:
        assert self._connection is not None and self._depth
        with self._explained():
            self._connection.execute(
                "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", (namespace, *record)
            )

    def erase(self, namespace: str, tombstones: Mapping[int, str]) -> None:
        assert self._connection is not None and self._depth
        with self._explained():
            self._connection.executemany(
                "UPDATE events SET body = ?, erased = 1 WHERE namespace = ? AND position = ?",
                ((body, namespace, position) for position, body in tombstones.items()),
            )
            for embedder in self.embedders(namespace):
                self._connection.executemany(
                    "DELETE FROM vectors WHERE namespace = ? AND embedder = ? AND position = ?",
                    ((namespace, embedder, position) for position in tombstones),
                )
            if tombstones:  # an embedder's complaint may quote the text that it failed on
                self._connection.execute(
                    "DELETE FROM notes WHERE name GLOB 'model *';"
                    "INSERT OR REPLACE INTO notes VALUES (?, ?);"
                    "UPDATE receipts SET value = '' WHERE namespace = ?;"
                    "DELETE FROM snapshots WHERE namespace = ?",
                    (_UNSCRUBBED, os.urandom(8).hex(), namespace, namespace),
                )
        self._must_scrub = True

    def namespaces(self) -> list[str]:
        return self._column("SELECT DISTINCT namespace FROM events")

    def vectors(
        self, namespace: str, embedder: str, after: int, last: int | None = None
    ) -> Iterator[tuple[int, bytes]]:
        with self._explained():
            yield from self._select(
                "SELECT position, vector FROM vectors"
                " WHERE namespace = ? AND embedder = ? AND position > ? AND position <= ?",
                namespace,
                embedder,
                after,
                2**62 if last is None else last,
            )

    def embedders(self, namespace: str) -> list[str]:
        return self._column("SELECT DISTINCT embedder FROM vectors WHERE namespace = ?", namespace)

    def embedded(self, namespace: str, embedder: str) -> list[int]:
        query = "SELECT position FROM vectors WHERE namespace = ? AND embedder = ?"
        return self._column(query, namespace, embedder)

    def save_vectors(
        self, namespace: str, embedder: str, vectors: Iterable[tuple[int, bytes]]
    ) -> None:
        self._write_if_free(
            "INSERT OR REPLACE INTO vectors SELECT namespace, ?, position, ? FROM events"
            " WHERE namespace = ? AND position = ? AND NOT erased",
            ((embedder, vector, namespace, position) for position, vector in vectors),
        )

    def snapshot(self, namespace: str, part: str) -> bytes:
        query = "SELECT data FROM snapshots WHERE namespace = ? AND part = ? ORDER BY piece"
        return b"".join(self._column(query, namespace, part))

    def save_snapshot(self, namespace: str, part: str, data: bytes) -> None:
        assert self._connection is not None and self._depth
        self._column("DELETE FROM snapshots WHERE namespace = ? AND part = ?", namespace, part)
        with self._explained():
            rows = ((namespace, part, *piece) for piece in pieces_of(data))
            self._connection.executemany("INSERT INTO snapshots VALUES (?, ?, ?, ?)", rows)

    def model_failure(self, model: str) -> str | None:
        return self._note(f"model {model}") or None

    def save_model_failure(self, model: str, failure: str | None) -> None:
        if self.model_failure(model) != failure:
            note = f"model {model}", failure or ""
            self._write_if_free("INSERT OR REPLACE INTO notes VALUES (?, ?)", [note])

    def receipt(self, namespace: str, key: str, now: int) -> str | None:
        query = "SELECT value FROM receipts WHERE namespace = ? AND key = ? AND expires > ?"
        return next(iter(self._column(query, namespace, key, now)), None)

    def keep_receipt(self, namespace: str, key: str, value: str, expires: int) -> None:
        self._column(
            "INSERT OR REPLACE INTO receipts VALUES (?, ?, ?, ?)", namespace, key, value, expires
        )

    def drop_receipts(self, namespace: str, now: int) -> None:
        self._column("DELETE FROM receipts WHERE namespace = ? AND expires <= ?", namespace, now)

    def notes(self, prefix: str) -> dict[str, str]:
        query = "SELECT name, value FROM notes WHERE name >= ? AND name < ?"
        with self._explained():
            return dict(self._select(query, prefix, f"{prefix}\x7f"))

    def keep_note(self, name: str, value: str) -> None:
        with self.transaction(""):
            self._column("INSERT OR REPLACE INTO notes VALUES (?, ?)", name, value)

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close(force=True)

    def _write_if_free(self, sql: str, rows: Iterable[tuple[str | int | bytes, ...]]) -> None:
        if self._connection is None:
            return
        try:
            with self.transaction("", waits=False), self._explained():
                self._connection.executemany(sql, rows)
        except EngrainError as error:
            logger.debug("Derived data was not stored: %s", error)

    def _note(self, name: str) -> str | None:
        return next(iter(self._column("SELECT value FROM notes WHERE name = ?", name)), None)

    def _column(self, sql: str, *arguments: str | int) -> list[Any]:
        with self._explained():
            return [row[0] for row in self._select(sql, *arguments)]

    def _scrub(self) -> None:
        """Rewrite the file and empty the WAL.

        `secure_delete` already zeroes freed bytes. VACUUM is kept as the documented guarantee.
        """
        self._must_scrub = False
        if self._connection is None or self._path is None or not (mark := self._note(_UNSCRUBBED)):
            return
        try:
            with self._explained():
                self._connection.execute("VACUUM")
                _persist(self._connection.wal_checkpoint, None, apsw.SQLITE_CHECKPOINT_TRUNCATE)
                self._connection.execute(
                    "DELETE FROM notes WHERE name = ? AND value = ?", (_UNSCRUBBED, mark)
                )
        except EngrainError as error:
            raise EngrainError(
                f"The memories are forgotten, but their bytes may still be on disk: {error} "
                "The next process to open the store will remove them."
            ) from error

    def _select(self, sql: str, *arguments: str | int) -> apsw.Cursor | tuple[()]:
        connection = self._connection or self._existing()
        return connection.execute(sql, arguments) if connection else ()

    def _existing(self) -> apsw.Connection | None:
        """Connect if someone has made the store by now."""
        if self._path is None or not self._path.exists():
            return None
        connection = self._connect()
        try:
            if self._has_tables(connection):
                self._connection = connection
        finally:
            if self._connection is None:
                connection.close()
        return self._connection

    def _created(self) -> apsw.Connection:
        if existing := self._existing():
            return existing
        if self._prepare:
            self._prepare()
        connection = self._connect()
        try:
            _use_wal(connection)
            connection.execute("BEGIN IMMEDIATE")
            if not self._has_tables(connection):
                connection.execute(_SCHEMA)
            connection.execute("COMMIT")
        except BaseException:
            connection.close(force=True)
            raise
        self._connection = connection
        return connection

    def _connect(self) -> apsw.Connection:
        path = self._path
        # SQLite takes a very short file for an empty database, and would overwrite it.
        size = path.stat().st_size if path and path.exists() else None
        if path and size is not None and (not path.is_file() or 0 < size < _SMALLEST_DATABASE):
            raise EngrainError(f"{path} {_FOREIGN}")
        connection = apsw.Connection(os.fspath(path or ":memory:"))
        self._inode = _inode_of(path)
        connection.set_busy_timeout(1000 * WRITER_PATIENCE_SECONDS)
        connection.execute(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF"
        ).fetchall()
        return connection

    def _has_tables(self, connection: apsw.Connection) -> bool:
        """True for our store and False for an empty database. Anything else is refused."""
        owner, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
            " FROM pragma_application_id, pragma_user_version"
        ).get
        if not (owner or version or tables):
            return False
        if owner != APPLICATION_ID:
            raise EngrainError(f"{self.location} {_FOREIGN}")
        if version > FORMAT:
            raise too_new(self.location, version)
        return True

    def _require_transaction(self, connection: apsw.Connection) -> None:
        if not connection.in_transaction:
            raise UnavailableError(UNDONE)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError, UnicodeError) as error:
            cause = _CAUSES.get(
                type(error), f"could not be used ({error}). Check the disk and the permissions."
            )
            raise UnavailableError(f"{self.location} {cause}") from error


def move_if_idle(old: Path, new: Path) -> bool:
    """Move a store that no process has open. The caller keeps others from opening it meanwhile."""
    SqliteLog(old).close()  # refuses a file that is not ours
    try:
        with closing(apsw.Connection(os.fspath(old))) as connection:
            # Leaving WAL mode folds the WAL into the file, and fails while another has it open.
            if connection.pragma("journal_mode", "delete") != "delete":
                return False
        try:
            old.rename(new)
        finally:
            with closing(apsw.Connection(os.fspath(old if old.exists() else new))) as connection:
                _use_wal(connection)
    except (apsw.Error, OSError):
        pass
    return not old.exists()


def _inode_of(path: Path | None) -> int | None:
    with suppress(OSError):
        return path.stat().st_ino if path else None
    return None


def _use_wal(connection: apsw.Connection) -> None:
    _persist(connection.pragma, "journal_mode", "wal")


def _persist(attempt: Callable[..., object], *arguments: object) -> None:
    """Retry a step that does not wait for the busy timeout when two processes race."""
    deadline = time.monotonic() + WRITER_PATIENCE_SECONDS
    while True:
        try:
            attempt(*arguments)
            return
        except apsw.BusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)
