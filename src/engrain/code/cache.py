"""The code cache on disk. It is derived: whatever is wrong with it, it is dropped and rebuilt."""

from __future__ import annotations

import os
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

import apsw
import Stemmer
from msgspec import Struct
from msgspec.msgpack import Decoder, encode

from engrain.base.errors import logger
from engrain.base.sources import source_hash
from engrain.code.checkout import Checkout
from engrain.code.discovery import Stamp
from engrain.code.extraction import Extraction
from engrain.code.linker import Links

SPARE_EXTRACTIONS, SPARE_BYTES = 2000, 32_000_000
"""The most that is kept of files no longer present, for the next change of branch."""

_FILE = "cache.db"
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS extractions (digest BLOB PRIMARY KEY, packed BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, digest BLOB, packed BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value BLOB NOT NULL);
"""
_DAMAGE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, ValueError, TypeError, KeyError)

Packed = TypeVar("Packed")


class Entry(Struct, array_like=True, frozen=True, gc=False):
    """One source file as it was last read."""

    stamp: Stamp | None  # None if it was too fresh for an equal stamp to prove anything
    digest: bytes  # of its language and its bytes
    links: Links | None = None  # a document has none: its links are worked out on demand
    failure: str | None = None  # why it has no extraction


class Summary(Struct, frozen=True):
    content_root: str
    entries: int
    manifests: bytes  # a hash of their paths and texts
    skipped: dict[str, str]
    unread: dict[str, int]  # the number of files in each language that is not indexed


class Index(Struct, frozen=True):
    """Everything that is known of a checkout. An update makes a new one."""

    summary: Summary
    entries: dict[str, Entry]  # sorted by path
    extractions: dict[bytes, Extraction]  # by digest


_entry, _summary, _extraction = Decoder(Entry), Decoder(Summary), Decoder(Extraction)


@cache
def extractor_version() -> str:
    """A hash of all that decides an extraction or a link, so that no upgrade meets stale ones."""
    from importlib.util import find_spec

    digest = sha256(f"{unicodedata.unidata_version} {Stemmer.version()}".encode())
    digest.update(source_hash(("base", "code", "graph", "search")))
    if (parser := find_spec("tree_sitter")) and parser.origin:  # a grammar's version is in its name
        installed = Path(parser.origin).parents[1].glob("tree_sitter*.dist-info")
        digest.update(" ".join(sorted(path.name for path in installed)).encode())
    return digest.hexdigest()[:16]


class Cache:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._connection: apsw.Connection | None = None
        self._revision: bytes | None = None  # of the rows that this process last read or wrote
        self._warned = False
        self._untrimmed = SPARE_BYTES  # about how much source has been added since the last trim

    def load(self) -> Index | None:
        with self._forgiving():
            if connection := self._open(create=False):
                with connection:  # one snapshot, whoever else is writing
                    return self._read(connection)
        return None

    def verify(self) -> bool:
        """Whether every page of the file is sound, not only those that `load` reads."""
        with self._forgiving():
            if connection := self._open(create=False):
                if (verdict := connection.execute("PRAGMA integrity_check(1)").get) != "ok":
                    raise ValueError(verdict)
                return True
        return False

    def extraction(self, digest: bytes) -> Extraction | None:
        with self._forgiving():
            if self._connection:
                query = "SELECT packed FROM extractions WHERE digest = ?"
                if packed := self._connection.execute(query, (digest,)).get:
                    return _unpacked(_extraction, packed)
        return None

    def is_in_step(self) -> bool:
        """Whether the file still holds what this process last loaded or saved."""
        with self._forgiving():
            connection = self._open(create=False)
            if connection and self._revision:
                return self._revision == _meta(connection, "revision")
        return False

    def save(self, index: Index, before: Index | None, touched: Collection[str]) -> None:
        """`before` was last loaded or saved, and differs in the entries of the touched paths."""
        for _ in range(2):  # once more if the file turns out to be damaged
            with self._forgiving():
                connection = self._open(create=True)
                assert connection
                connection.execute("BEGIN IMMEDIATE")
                in_step = self._revision and self._revision == _meta(connection, "revision")
                if before and in_step:
                    self._write(connection, index, before.entries, touched)
                else:
                    connection.execute("DELETE FROM files")
                    self._write(connection, index, {}, index.entries)
                connection.execute("COMMIT")
                return

    def close(self) -> None:
        if self._connection:
            self._connection.close(force=True)
        self._connection = self._revision = None

    def _read(self, connection: apsw.Connection) -> Index | None:
        if (packed := _meta(connection, "summary")) is None:
            return None
        summary, entries, extractions = _unpacked(_summary, packed), {}, {}
        rows = connection.execute(
            "SELECT path, files.packed, extractions.packed"
            " FROM files LEFT JOIN extractions USING (digest)"
        )
        for path, packed_entry, packed_extraction in rows:
            entry = entries[path] = _unpacked(_entry, packed_entry, path)
            if not entry.failure and entry.digest not in extractions:
                extractions[entry.digest] = _unpacked(_extraction, packed_extraction)
        if len(entries) != summary.entries:
            raise ValueError("files are missing")
        self._revision = _meta(connection, "revision")
        return Index(summary, dict(sorted(entries.items())), extractions)

    def _write(
        self,
        connection: apsw.Connection,
        index: Index,
        stored: Mapping[str, Entry],
        touched: Collection[str],
    ) -> None:
        changed = {path: index.entries[path] for path in touched if path in index.entries}
        gone = [path for path in touched if path not in changed]
        connection.executemany("DELETE FROM files WHERE path = ?", ((path,) for path in gone))
        connection.executemany(
            "INSERT OR REPLACE INTO files VALUES (?, ?, ?)",
            ((path, entry.digest, _packed(entry, path)) for path, entry in changed.items()),
        )
        fresh = {
            entry.digest
            for path, entry in changed.items()
            if not entry.failure
            and (path not in stored or stored[path].digest != entry.digest or stored[path].failure)
        }
        connection.executemany(
            "INSERT OR REPLACE INTO extractions VALUES (?, ?)",
            ((digest, _packed(index.extractions[digest])) for digest in fresh),
        )
        self._untrimmed += sum(len(index.extractions[own].packed_source) + 1000 for own in fresh)
        if self._untrimmed >= SPARE_BYTES // 100:  # it reads every row, so not after each edit
            self._untrimmed = 0
            connection.execute(
                "DELETE FROM extractions WHERE rowid IN (SELECT id FROM (SELECT rowid AS id,"
                " count(*) OVER newer AS kept, sum(length(packed)) OVER newer AS size"
                " FROM extractions WHERE digest NOT IN (SELECT digest FROM files)"
                " WINDOW newer AS (ORDER BY rowid DESC)) WHERE kept > ? OR size > ?)",
                (SPARE_EXTRACTIONS, SPARE_BYTES),
            )
        self._revision = os.urandom(8)
        connection.executemany(
            "INSERT OR REPLACE INTO meta VALUES (?, ?)",
            [("summary", _packed(index.summary)), ("revision", self._revision)],
        )

    def _open(self, *, create: bool) -> apsw.Connection | None:
        path = self._checkout.derived / _FILE
        if self._connection and not path.exists():  # as after `git clean`
            self.close()
        if self._connection is None and (create or path.is_file()):
            owner = f"{extractor_version()} {self._checkout.prepare()}".encode()
            connection = self._connection = apsw.Connection(os.fspath(path))
            connection.set_busy_timeout(30_000)
            connection.config(apsw.SQLITE_DBCONFIG_ENABLE_TRIGGER, 0)
            connection.config(apsw.SQLITE_DBCONFIG_ENABLE_VIEW, 0)
            connection.execute(f"PRAGMA synchronous = OFF; {_SCHEMA}")
            if _meta(connection, "owner") != owner:  # another version's, or not made here
                connection.execute(
                    "BEGIN IMMEDIATE; DROP TABLE extractions; DROP TABLE files; DROP TABLE meta;"
                    f"{_SCHEMA} INSERT INTO meta VALUES ('owner', ?); COMMIT",
                    (owner,),
                )
        return self._connection

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except _DAMAGE as error:
            self.close()
            logger.warning("The code cache was damaged (%s), and is being rebuilt.", error)
            for suffix in ("", "-journal"):
                with suppress(OSError):
                    (self._checkout.derived / (_FILE + suffix)).unlink()
        except (apsw.Error, OSError) as error:
            self.close()
            if not self._warned:
                logger.warning(
                    "The code cache cannot be used (%s), so each run starts cold.", error
                )
            self._warned = True
        except BaseException:
            self.close()
            raise


def _meta(connection: apsw.Connection, name: str) -> bytes | None:
    value: bytes | None = connection.execute("SELECT value FROM meta WHERE name = ?", (name,)).get
    return value


def _packed(value: Struct, name: str = "") -> bytes:
    body = encode(value)
    return _checksum(body, name) + body


def _unpacked(decoder: Decoder[Packed], packed: bytes, name: str = "") -> Packed:
    body = memoryview(packed)[4:]
    if packed[:4] != _checksum(body, name):
        raise ValueError("a checksum does not match")
    return decoder.decode(body)


def _checksum(body: bytes | memoryview, name: str) -> bytes:
    return zlib.crc32(body, zlib.crc32(name.encode())).to_bytes(4)
