"""Finding the `SKILL.md` files under a path, and reading them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from engrain.base.errors import EngrainError
from engrain.base.files import path_of, read_bytes
from engrain.base.text import decode, escaped, one_line
from engrain.transfer.skill_files import document
from engrain.transfer.skill_files.document import FILE_NAME, MAX_BYTES, SkillFile

MAX_DEPTH = 3
"""How many folders deep skills are looked for, as some collections sort theirs into groups."""


def read_skill_files(path: str | os.PathLike[str]) -> list[SkillFile]:
    """From a file, a skill's folder or a folder of skills, in the order of their folders' names."""
    root = path_of("The path of the skills", path)
    try:
        if not root.is_dir():
            return [_with_surroundings(root, one_line(str(path)), root.parent.parent)]
        found = list(_files_under(root, MAX_DEPTH))
        base = root.parent if found[:1] and found[0].parent == root else root
        skills = [
            _with_surroundings(file, one_line(str(Path(path, file.relative_to(root)))), base)
            for file in found
        ]
    except OSError as error:
        where = one_line(str(error.filename or path))
        raise EngrainError(f"{where} cannot be read: {error.strerror}. Check the path.") from None
    if not skills:
        raise EngrainError(
            f"{one_line(str(path))} holds no {FILE_NAME}. Name that file, a skill's folder, "
            "or a folder of skills such as .claude/skills."
        )
    return skills


def read_one(file: Path, shown: str) -> SkillFile:
    # A cloned repository must not be able to pass off any file of the user's as a skill.
    if file.is_symlink() and not is_skill_file(Path(os.path.realpath(file))):
        raise EngrainError(f"{shown} is a link to another kind of file. Replace it with a copy.")
    if file.exists() and not file.is_file():
        raise EngrainError(f"{shown} is not a plain file. Name a {FILE_NAME} or its folder.")
    text = decode(read_bytes(file, MAX_BYTES))
    if "\0" in text:
        raise EngrainError(f"{shown} is not text. If it is an archive, unpack it first.")
    folder = file.parent.name if is_skill_file(file) else file.stem
    return document.read(text, shown, escaped(folder))


def is_skill_file(path: Path) -> bool:
    return path.name.casefold() == FILE_NAME.casefold()


def _files_under(folder: Path, depth: int) -> Iterator[Path]:
    entries = sorted(folder.iterdir())
    if own := next(filter(is_skill_file, entries), None):
        yield own
    elif depth:
        for entry in entries:
            if entry.is_dir() and entry.name[0] != "." and entry.name != "node_modules":
                yield from _files_under(entry, depth - 1)


def _with_surroundings(file: Path, shown: str, base: Path) -> SkillFile:
    skill = read_one(file, shown)
    entries = sorted(file.parent.iterdir()) if is_skill_file(file) else []
    beside = [
        own.name + "/" * own.is_dir() for own in entries if own != file and own.name[0] != "."
    ]
    notes = [f"Files beside it that were not imported: {document.listed(beside)}."] * bool(beside)
    source = one_line(file.relative_to(base).as_posix())
    return replace(skill, source=source, notes=(*skill.notes, *notes))
