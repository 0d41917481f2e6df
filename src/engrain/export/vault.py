"""Writing notes into a folder that may hold a person's own, and removing those that are outdated.

Each note is sealed with a hash of its path and text. Only a note whose seal holds is ever replaced
or removed, so there is no list to keep in step with the folder.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from engrain.base.errors import EngrainError
from engrain.base.files import path_of, write_atomically
from engrain.base.text import one_line

_OPENING = b"---\nengrain: "


def write_vault(given: str | os.PathLike[str], notes: Iterable[tuple[str, str]]) -> None:
    root = path_of("The vault", given)
    wanted = {name: _sealed(name, text.encode()) for name, text in notes}
    try:
        own = _own_notes(root)
        for name in wanted.keys() - own.keys():
            if os.path.lexists(root / name) or (root / name).resolve() != root / name:
                raise EngrainError(
                    f"{one_line(str(Path(given, name)))} has been edited, was not written by "
                    "Engrain or is behind a link, so nothing was exported. Move it, or name "
                    "another folder."
                )
        root.mkdir(parents=True, exist_ok=True)
        for name in own.keys() - wanted.keys():
            (root / name).unlink()
            with suppress(OSError):  # a folder that is not empty stays
                for folder in Path(name).parents[:-1]:
                    (root / folder).rmdir()
        for name, data in wanted.items():
            if own.get(name) != data:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                write_atomically(root / name, [data])
    except OSError as error:
        where = one_line(str(given))
        raise EngrainError(f"{where} cannot be written: {error.strerror}. Name another.") from None


def _sealed(name: str, body: bytes) -> bytes:
    seal = sha256(os.fsencode(name) + b"\0" + body).hexdigest()[:16]
    return b"%bnote-%b\n---\n%b" % (_OPENING, seal.encode(), body)


def _own_notes(root: Path) -> dict[str, bytes]:
    notes = {}
    for folder, _, names in os.walk(root):
        for path in (Path(folder, name) for name in names if name.endswith(".md")):
            if path.is_file() and not path.is_symlink():
                name, data = path.relative_to(root).as_posix(), path.read_bytes()
                if data == _sealed(name, data.partition(b"\n---\n")[2]):
                    notes[name] = data
    return notes
