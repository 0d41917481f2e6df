"""Every namespace of a store in one file: their logs, one after another."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from typing import IO

import msgspec

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.files import is_database, path_of
from engrain.base.progress import Progress, unreported
from engrain.memory.journal import SharedLog
from engrain.memory.results import Imported
from engrain.memory.writer import Writer
from engrain.store.log import FORMAT
from engrain.transfer import logs
from engrain.transfer.ledger import Ledger
from engrain.transfer.rows import LineError, Row

MARK = "engrain_store"
_OPENING = re.compile(rf'\s*\{{(?:\s*"namespaces"\s*:\s*\d+\s*,)?\s*"{MARK}"')


class _Header(msgspec.Struct):
    engrain_store: int
    namespaces: int


class _Start(msgspec.Struct):
    engrain_log: int
    namespace: str
    events: int


def lines(shared: SharedLog) -> Iterator[bytes]:
    """Each namespace is as it was at one moment, though not all at the same one."""
    with shared.held() as log:
        names = log.namespaces()
    yield msgspec.json.encode(_Header(FORMAT, len(names))) + b"\n"
    for name in sorted(names):
        with shared.held() as log:
            records = log.read(name, 0)
        yield from logs.lines(name, records)


def holds_a_store(path: str | os.PathLike[str]) -> bool:
    try:
        if not (found := path_of("path", path)).is_file() or is_database(found):
            return False
        with _opened(path) as file:
            return bool(_OPENING.match(file.read(100)))
    except (OSError, ValueError):
        return False


def import_store(
    writing: Callable[[str], AbstractContextManager[Writer]],
    path: str | os.PathLike[str],
    progress: Progress,
) -> Imported:
    """A namespace at a time, so the file may be of any size."""
    added = known = redacted = done = 0
    try:
        with _opened(path) as file:
            rows = _rows(file)
            header = msgspec.convert(next(rows).value, _Header)
            if header.engrain_store > FORMAT:
                raise LineError("line 1: this store is in a newer format. Upgrade Engrain.")
            for first in rows:
                progress("Importing", done, header.namespaces)
                start = msgspec.convert(first.value, _Start)
                with writing(checks.name("namespace", start.namespace)) as writer:
                    writer.access.require_owner("import a store")
                    events = islice(rows, checks.number("events", start.events, 0, 2**62))
                    logs.import_log(ledger := Ledger(writer, unreported), [first, *events])
                added, known, done = added + ledger.added, known + ledger.known, done + 1
                redacted += ledger.redacted
            progress("Importing", done, done)
            if done != header.namespaces:
                raise LineError(
                    f"line 1: it promises {header.namespaces} namespaces. Export it again."
                )
    except (LineError, OSError, ValueError) as error:
        said = error if isinstance(error, LineError) else f"it is damaged ({error})."
        raise EngrainError(
            f"{path}, {said} The first {done:,} namespaces were imported. It is safe to repeat."
        ) from None
    return Imported(format="log", added=added, known=known, skipped={}, redacted=redacted)


def _opened(path: str | os.PathLike[str]) -> IO[str]:
    with (found := path_of("path", path)).open("rb") as file:
        encoding = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}.get(file.read(2), "utf-8-sig")
    return found.open(encoding=encoding)


def _rows(file: IO[str]) -> Iterator[Row]:
    for number, line in enumerate(file, 1):
        try:
            if line.strip():
                yield Row(number, msgspec.json.decode(line))
        except (ValueError, RecursionError):
            raise LineError(f"line {number}: it is not JSON. Export the store again.") from None
