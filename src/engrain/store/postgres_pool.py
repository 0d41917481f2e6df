"""Connections to one PostgreSQL database, its tables, and what its failures are called."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolClosed

from engrain.base.errors import CLOSED, EngrainError, UnavailableError
from engrain.store.log import FORMAT, too_new

MOST_CONNECTIONS = 20
CONNECT_SECONDS = 5

STORE_WIDE = ""
"""The namespace of what belongs to the whole store. No caller can name it."""

Connection = psycopg.Connection[tuple[Any, ...]]

_NAME = 'text COLLATE "C" NOT NULL'
_SCHEMA = f"""
    CREATE TABLE engrain_events (
        namespace {_NAME}, position bigint NOT NULL, uuid bytea NOT NULL,
        recorded_at bigint NOT NULL, body text NOT NULL, erased boolean NOT NULL,
        PRIMARY KEY (namespace, position)
    );
    CREATE TABLE engrain_vectors (
        namespace {_NAME}, embedder {_NAME}, position bigint NOT NULL, vector bytea NOT NULL,
        PRIMARY KEY (namespace, embedder, position)
    );
    CREATE TABLE engrain_snapshots (
        namespace {_NAME}, part {_NAME}, piece integer NOT NULL, data bytea NOT NULL,
        PRIMARY KEY (namespace, part, piece)
    );
    ALTER TABLE engrain_snapshots ALTER data SET STORAGE EXTERNAL;
    CREATE TABLE engrain_receipts (
        namespace {_NAME}, key {_NAME}, value text NOT NULL, expires bigint NOT NULL,
        PRIMARY KEY (namespace, key)
    );
    CREATE TABLE engrain_notes (
        namespace {_NAME}, name {_NAME}, value text NOT NULL,
        PRIMARY KEY (namespace, name)
    );
    INSERT INTO engrain_notes VALUES ('{STORE_WIDE}', 'format', '{FORMAT}');
"""
_SETTING_UP = int.from_bytes(b"Engr")

_CAUSES: dict[type[Exception], str] = {
    errors.InsufficientPrivilege: "refused this role. Grant it the engrain_ tables, or CREATE.",
    errors.ReadOnlySqlTransaction: "is read-only, as a standby is. Name the primary.",
    errors.UndefinedTable: "has lost one of its engrain_ tables. Restore it from a backup.",
    errors.LockNotAvailable: "is locked by another writer. Try again once its batch has ended.",
    errors.DiskFull: "cannot grow because its disk is full. Free some space and try again.",
}

logging.getLogger("psycopg").addHandler(logging.NullHandler())  # each failure is raised as well


class Pool:
    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except (psycopg.Error, ValueError):  # its message may repeat the password
            raise EngrainError(
                "That is not a usable PostgreSQL URL. Write it like "
                "postgresql://user:password@host:5432/database, with special characters escaped."
            ) from None
        port = f":{given['port']}" if given.get("port") else ""
        self.location = f"postgresql://{given.get('host', '')}{port}/{given.get('dbname', '')}"
        if "@" in self.location:
            raise EngrainError("The PostgreSQL URL has a second @. In a password, write it as %40.")
        usual = {"connect_timeout": CONNECT_SECONDS, "application_name": "engrain"}
        usual |= {"keepalives_idle": 10, "tcp_user_timeout": 30_000}
        options = {name: value for name, value in usual.items() if name not in given}
        settings: dict[str, Any] = options | {"autocommit": True, "client_encoding": "utf8"}
        with self.explained(), psycopg.connect(url, **settings) as connection:
            self._set_up(connection)
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            url,
            kwargs=settings,
            min_size=1,
            max_size=MOST_CONNECTIONS,
            timeout=CONNECT_SECONDS,
            reconnect_timeout=1,  # so that the next call tries anew, and waits out no back-off
            open=True,
        )

    def started(self, sql: str, *values: object) -> tuple[Connection, psycopg.Cursor[Any]]:
        """A connection that has run a first statement, which must be safe to repeat."""
        with self.explained():
            for left in range(MOST_CONNECTIONS, -1, -1):
                connection = self._pool.getconn()
                try:
                    return connection, connection.execute(sql, values or None)
                except BaseException as error:
                    is_stale = connection.broken and isinstance(error, psycopg.Error)
                    self.give_back(connection)
                    if not (is_stale and left):  # after a restart, each idle one is dead
                        raise
        raise AssertionError

    def give_back(self, connection: Connection) -> None:
        self._pool.putconn(connection)

    def close(self) -> None:
        self._pool.close(timeout=1)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """What PostgreSQL adds below the first line may quote a row."""
        try:
            yield
        except PoolClosed:
            raise EngrainError(CLOSED) from None
        except (psycopg.DataError, errors.ProgramLimitExceeded) as error:
            raise EngrainError(
                f"PostgreSQL cannot hold that name ({type(error).__name__}). "
                "Use a shorter one, with no NUL character."
            ) from None
        except psycopg.Error as error:
            said = str(error).partition("\n")[0]
            fix = "Check that it is running, and that the URL is right."
            cause = _CAUSES.get(type(error), f"could not be used ({said}). {fix}")
            raise UnavailableError(f"{self.location} {cause}") from None

    def _set_up(self, connection: Connection) -> None:
        def one(sql: str) -> Any:
            return next(iter(connection.execute(sql)), [None])[0]

        if (encoding := one("SHOW server_encoding")) not in ("UTF8", "SQL_ASCII"):
            raise EngrainError(f"{self.location} is in {encoding}. Create a database in UTF8.")
        has_tables = "SELECT to_regclass('engrain_notes')"
        if not one(has_tables):
            connection.execute("SELECT pg_advisory_lock(%s, 0)", [_SETTING_UP])  # until it closes
            if not one(has_tables):
                connection.execute(_SCHEMA)
        version = one(
            f"SELECT value FROM engrain_notes WHERE namespace = '{STORE_WIDE}' AND name = 'format'"
        )
        if int(version or 0) > FORMAT:
            raise too_new(self.location, int(version))
