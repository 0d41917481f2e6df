"""Writing skills into a folder, without harm to anything else that is there."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from engrain.base.errors import EngrainError
from engrain.base.files import path_of, write_atomically
from engrain.base.procedures import Procedure
from engrain.base.text import one_line
from engrain.transfer.skill_files.document import (
    FILE_NAME,
    MAX_BYTES,
    MAX_LINES,
    digest_of,
    written,
)
from engrain.transfer.skill_files.names import slugs_of
from engrain.transfer.skill_files.reading import is_skill_file, read_one

Exported = tuple[Procedure, Sequence[str], int, int]
"""A procedure, the ids of the symbols that it is about, its successes and its failures."""


def write_skill_files(skills: Iterable[Exported], folder: str | os.PathLike[str]) -> list[Path]:
    """Each skill's file, in order. Every place is checked before anything is written."""
    root, given = path_of("The folder for the skills", folder), list(skills)
    files: dict[Path, bytes] = {}
    try:
        for slug, skill in zip(slugs_of(own[0].name for own in given), given, strict=True):
            shown = one_line(str(Path(folder, slug)))
            _check_place(root / slug, shown, digest_of(skill[0], skill[1]))
            files[root / slug / FILE_NAME] = data = written(slug, *skill).encode()
            if len(data) > MAX_BYTES or data.count(b"\n") > MAX_LINES:
                raise EngrainError(
                    f"{shown} would be over {MAX_BYTES:,} bytes or {MAX_LINES:,} lines, too large "
                    "to import. Shorten or split that skill."
                )
        root.mkdir(parents=True, exist_ok=True)
        for file, data in files.items():
            file.parent.mkdir(exist_ok=True)
            write_atomically(file, [data])
    except OSError as error:
        where = one_line(str(folder))
        raise EngrainError(f"{where} cannot be written: {error.strerror}. Name another.") from None
    return list(files)


def _check_place(place: Path, shown: str, digest: str) -> None:
    if place.is_symlink() or (place.exists() and not place.is_dir()):
        raise _refusal(shown, "is a link or a file")
    for file in filter(is_skill_file, sorted(place.iterdir()) if place.exists() else ()):
        shown_file = f"{shown}{os.sep}{file.name}"
        if file.is_symlink():
            raise _refusal(shown_file, "is a link")
        try:
            there = read_one(file, shown_file)
        except EngrainError:
            there = None
        if not (there and there.digest):
            raise _refusal(shown_file, "was not written by Engrain, or is damaged")
        if digest_of(there.procedure, there.about) not in (there.digest, digest):
            raise _refusal(
                shown_file, "has been edited since it was exported", "Import it, move it"
            )


def _refusal(shown: str, cause: str, fix: str = "Move it") -> EngrainError:
    return EngrainError(f"{shown} {cause}, so nothing was exported. {fix}, or name another folder.")
