"""The layer cache: what the components of a context made, by component and by inputs."""

from __future__ import annotations

import os
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import apsw
from msgspec.msgpack import encode

from engrain.base.errors import EngrainError, logger
from engrain.base.sources import source_hash
from engrain.code.checkout import Checkout
from engrain.context.request import Request
from engrain.context.results import CacheStatus
from engrain.graph.findings import Findings
from engrain.graph.ranking import Ranking, rank

MAX_BYTES = 32_000_000
"""On disk, and again in memory. The least recently used go first."""

_FILE = "layers.db"
_SCHEMA = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA trusted_schema = OFF;
    CREATE TABLE IF NOT EXISTS outputs (
        key BLOB PRIMARY KEY, used INTEGER NOT NULL, size INTEGER NOT NULL, packed BLOB NOT NULL
    );
    CREATE INDEX IF NOT EXISTS by_use ON outputs (used, size);
    CREATE TABLE IF NOT EXISTS tally (one INTEGER PRIMARY KEY, hits INTEGER, misses INTEGER);
"""
_NEXT_USE = "(SELECT coalesce(max(used), 0) + 1 FROM outputs)"


class Component(NamedTuple):
    name: str
    folders: tuple[str, ...]
    """The packages whose source decides its output. Their hash is the component's."""
    durable: bool
    """Whether its outputs go to disk. Nothing made from a memory does, so forgetting is whole."""


class LayerCache:
    """Derived: if its file cannot be used it carries on in memory, and if damaged starts afresh."""

    def __init__(self, checkout: Checkout | None) -> None:
        self._checkout = checkout
        self._lock = threading.Lock()
        self._recent: OrderedDict[bytes, bytes] = OrderedDict()
        self._recent_bytes = 0
        self._connection: apsw.Connection | None = None
        self._mark = b""
        self._hits = self._misses = 0  # since they were last added to the file's

    def output(self, component: Component, inputs: object, make: Callable[[], bytes]) -> bytes:
        key = sha256(encode((component.name, source_hash(component.folders), inputs))).digest()
        with self._lock:
            found = self._recent.get(key) or (self._load(key) if component.durable else None)
            self._hits, self._misses = self._hits + bool(found), self._misses + (not found)
        made = found or make()
        with self._lock:
            self._remember(key, made)
            if component.durable and not found:
                self._save(key, made)
        return made

    def status(self) -> CacheStatus:
        with self._lock:
            hits, misses, size = self._hits, self._misses, 0
            with self._database(create=False) as connection:
                if connection:
                    before = connection.execute("SELECT hits, misses FROM tally").get or (0, 0)
                    hits, misses = hits + before[0], misses + before[1]
                    size = int(connection.execute("SELECT total(size) FROM outputs").get)
        rate = round(hits / (hits + misses), 3) if hits + misses else None
        return CacheStatus(hits=hits, misses=misses, hit_rate=rate, stored_bytes=size)

    def close(self) -> None:
        with self._lock:
            with self._database(create=False) as connection:
                if connection and self._hits + self._misses:
                    connection.execute(
                        "INSERT INTO tally VALUES (1, ?, ?) ON CONFLICT DO UPDATE"
                        " SET hits = hits + excluded.hits, misses = misses + excluded.misses",
                        (self._hits, self._misses),
                    )
            self._disconnect()
            self._checkout = None
            self._recent.clear()

    def _remember(self, key: bytes, output: bytes) -> None:
        self._recent_bytes += len(output) - len(self._recent.pop(key, b""))
        self._recent[key] = output
        while self._recent and self._recent_bytes + 200 * len(self._recent) > MAX_BYTES:
            self._recent_bytes -= len(self._recent.popitem(last=False)[1])

    def _load(self, key: bytes) -> bytes | None:
        with self._database(create=False) as connection:
            query = f"UPDATE outputs SET used = {_NEXT_USE} WHERE key = ? RETURNING packed"
            if connection and (packed := connection.execute(query, (self._own(key),)).get):
                return zlib.decompress(packed)  # which checks a checksum
        return None

    def _save(self, key: bytes, output: bytes) -> None:
        with self._database(create=True) as connection:
            if connection:
                packed = zlib.compress(output, 0)  # for the checksum: packing would cost more time
                connection.execute(
                    f"INSERT OR REPLACE INTO outputs VALUES (?, {_NEXT_USE}, ?, ?)",
                    (self._own(key), len(packed) + 200, packed),
                )
                if connection.execute("SELECT total(size) FROM outputs").get > MAX_BYTES:
                    connection.execute(
                        "DELETE FROM outputs WHERE used <= (SELECT max(used) FROM"
                        " (SELECT used, sum(size) OVER (ORDER BY used DESC) AS kept FROM outputs)"
                        " WHERE kept > ?)",
                        (MAX_BYTES * 0.8,),
                    )

    def _own(self, key: bytes) -> bytes:
        """A key that a file brought along by a copy or an archive cannot hold."""
        return sha256(self._mark + key).digest()

    @contextmanager
    def _database(self, *, create: bool) -> Iterator[apsw.Connection | None]:
        path = self._checkout.derived / _FILE if self._checkout else None
        with self._forgiving(path):
            if self._connection and path and not path.exists():  # as after `git clean`
                self._disconnect()
            if self._checkout and path and not self._connection and (create or path.is_file()):
                self._mark = self._checkout.prepare().encode()
                self._connection = apsw.Connection(os.fspath(path))
                self._connection.set_busy_timeout(200)
                self._connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
                self._connection.config(apsw.SQLITE_DBCONFIG_ENABLE_VIEW, 0)
                self._connection.execute(_SCHEMA).fetchall()
        with self._forgiving(path):
            yield self._connection

    @contextmanager
    def _forgiving(self, path: Path | None) -> Iterator[None]:
        try:
            yield
        except (apsw.Error, OSError, EngrainError, zlib.error, TypeError) as error:
            logger.debug("The layer cache was passed over: %s", error)
            self._disconnect()
            if not isinstance(error, apsw.BusyError | OSError):
                for suffix in ("", "-wal", "-shm"):
                    with suppress(OSError):
                        Path(f"{path}{suffix}").unlink()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close(force=True)
        self._connection = None


def cached_ranking(
    layers: LayerCache | None,
    component: Component,
    request: Request,
    found: Findings,
    *more: object,
) -> Ranking:
    def make() -> bytes:
        return rank(found, request.depth, adaptive=request.gather == "adaptive").packed()

    inputs = found.inputs, request.depth, request.gather, *more
    return Ranking.unpacked(layers.output(component, inputs, make) if layers else make())
