"""The optional `engrain.toml`. It may be committed, so it names no place outside the root."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from engrain.base.errors import EngrainError
from engrain.base.text import decode, one_line

FILE = "engrain.toml"
_MAX_BYTES = 1_000_000


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    exports: tuple[str, ...] = ()
    max_file_bytes: Annotated[int, msgspec.Meta(ge=1, le=50_000_000)] = 2_000_000

    def path_filter(self) -> Callable[[str], bool]:
        if not self.include and not self.exclude:
            return lambda path: True
        included, excluded = _matcher(self.include or ["*"]), _matcher(self.exclude)
        return lambda path: included(path) and not excluded(path)


def read_settings(root: Path) -> Settings:
    path = root / FILE
    if not os.path.lexists(path):
        return Settings()
    import tomllib

    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _MAX_BYTES:
            raise ValueError("it is not a plain file of at most 1 MB")
        return msgspec.convert(tomllib.loads(decode(path.read_bytes())), Settings)
    except (OSError, ValueError, RecursionError) as error:
        raise EngrainError(
            f"{path} cannot be read: {one_line(str(error))}. It may set include and exclude "
            "(lists of patterns, as in .gitignore), exports (a list of formats) and max_file_bytes."
        ) from None


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(p.removeprefix("./") for p in patterns).match_file
    except ValueError as error:
        raise EngrainError(f"{FILE} has a bad pattern: {one_line(str(error))}. Fix it.") from None
