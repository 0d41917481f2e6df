"""Files that a caller names: reading within a limit, and writing whole or not at all."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO

from engrain.base.errors import EngrainError
from engrain.base.text import decode

_DATABASE = re.compile(r".*\.(?:db|sqlite3?)(?:-wal|-shm)?", re.IGNORECASE)
_SQLITE = b"SQLite format 3\0"
_COMPANION = re.compile(r"-(?:wal|shm|journal)$")

CALLERS_FOLDER: ContextVar[str] = ContextVar("callers_folder", default="")
"""Where relative paths start, while this thread works for another process."""


def as_called(given: str | os.PathLike[str]) -> Path:
    return Path(CALLERS_FOLDER.get(), Path(given).expanduser())


def path_of(what: str, given: str | os.PathLike[str]) -> Path:
    """An absolute path without links, so that a later change of directory cannot move it."""
    try:
        if not os.fspath(given):
            raise ValueError("it is empty")
        return as_called(given).resolve()
    except (TypeError, ValueError, OSError, RuntimeError) as error:
        raise EngrainError(f"{what} is not a usable path ({error}). Check its spelling.") from None


def read_bytes(given: str | os.PathLike[str], limit: int) -> bytes:
    """A file's bytes, or for "-" those of standard input."""
    try:
        if given == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise EngrainError("There is no text to read. Name a file, or pipe one in.")
            data = b"".join(_chunks(sys.stdin.buffer, limit))
        elif is_database(path_of("The file", given)):
            raise EngrainError(f"{given} is a database, not a text. Export its log, and name that.")
        elif (path := as_called(given)).stat().st_size > limit:
            data = None
        else:
            with path.open("rb") as stream:
                data = b"".join(_chunks(stream, limit))
    except OSError as error:
        raise EngrainError(f"{given} cannot be read: {error.strerror}. Check the path.") from None
    if data is None or len(data) > limit:
        raise EngrainError(f"{given} is over the limit of {limit:,} bytes. Split it.")
    return data


def _chunks(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    while limit >= 0 and (chunk := stream.read(2**22)):
        limit -= len(chunk)
        yield chunk


def read_text(given: str | os.PathLike[str], limit: int) -> str:
    return text_of(given, read_bytes(given, limit))


def text_of(given: str | os.PathLike[str], data: bytes) -> str:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise EngrainError(f"{given} is a workbook or an archive. Save it as CSV, or unpack it.")
    return decode(data)


def write_atomically(path: Path, chunks: Iterable[bytes], *, durable: bool = False) -> None:
    scratch = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with scratch.open("xb") as file:
            file.writelines(chunks)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_output(given: str | os.PathLike[str], chunks: Iterable[bytes], spare: str = "") -> None:
    path = checked_output(given, spare)
    with _writing(given):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, chunks, durable=True)


def checked_output(given: str | os.PathLike[str], *spared: str, opening: bytes = b"") -> Path:
    """A place to write: no database, no device, none of `spared`, no file that opens otherwise."""
    path = path_of("The output", given)
    with _writing(given):
        if given == "-" or (path.exists() and not path.is_file()):
            found = "is not a plain file"
        elif _COMPANION.sub("", str(path)) in spared or (
            path.exists() and (is_database(path) or not _may_open_with(path, opening))
        ):
            found = "holds data that would be lost"
        else:
            return path
    raise EngrainError(f"{given} {found}, so it was not written. Name another file.")


@contextmanager
def _writing(given: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise EngrainError(f"{given} cannot be written: {error.strerror}. Name another.") from None


def is_database(path: Path) -> bool:
    # One that is in use must not be opened: closing it would drop this process's locks on it.
    if _DATABASE.fullmatch(path.name) or os.path.lexists(f"{_COMPANION.sub('', str(path))}-wal"):
        return True
    return path.is_file() and _head(path, len(_SQLITE)) == _SQLITE


def _may_open_with(path: Path, opening: bytes) -> bool:
    """Whether it is empty or starts so, white space aside."""
    head = b"".join(_head(path, 100).split())
    return head.startswith(opening) or not path.stat().st_size


def _head(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)
