"""Paths as callers give them, and writing a file whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from engrain.base.errors import EngrainError


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    scratch = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with scratch.open("xb") as file:
            file.writelines(chunks)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def path_of(what: str, given: str | os.PathLike[str]) -> Path:
    """An absolute path without links, so that a later change of directory cannot move it."""
    try:
        if not os.fspath(given):
            raise ValueError("it is empty")
        return Path(given).expanduser().resolve()
    except (TypeError, ValueError, OSError, RuntimeError) as error:
        raise EngrainError(f"{what} is not a usable path ({error}). Check its spelling.") from None
