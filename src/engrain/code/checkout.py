"""A folder of code: how it stands to git, and where its derived files may safely go."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from engrain.base.errors import EngrainError, logger
from engrain.base.files import path_of
from engrain.code.git import NoRepositoryError, git, listed

FOLDER = ".engrain"


@dataclass(frozen=True)
class Repository:
    top: Path
    own_folder: Path  # this worktree's git directory
    common_folder: Path  # the one that all worktrees share


class Checkout:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = path_of("root", root)
        if not os.path.isdir(self.root):  # noqa: PTH112  (Path.is_dir raises if access is denied)
            found = "is not a folder" if os.path.lexists(self.root) else "does not exist"
            raise EngrainError(f"The root {self.root} {found}. Name the project's folder.")
        self._enclosing = _enclosing_repository(self.root)
        self.repository = None if self._is_ignored() else self._enclosing

    @cached_property
    def is_planted(self) -> bool:
        """Whether `.engrain` is something that a clone or an archive could have brought along."""
        folder = self.root / FOLDER
        if not os.path.lexists(folder):
            return False
        if folder.is_symlink() or not folder.is_dir():
            return True
        with suppress(OSError), os.scandir(folder) as entries:
            if any(entry.is_symlink() for entry in entries):
                return True
        return bool(self._enclosing and listed(self.root, "--", f":(icase){FOLDER}"))

    @cached_property
    def derived(self) -> Path:
        """The folder for the cache and the exports. It may not exist yet."""
        if not self.is_planted:
            return self.root / FOLDER
        problem = f"{self.root / FOLDER} is tracked by git, holds a link or is not a plain folder"
        if self.repository is None:
            raise EngrainError(f"{problem}, so it cannot be trusted. Move it away.")
        instead = self.repository.own_folder / "engrain" / "derived"
        instead /= self.root.relative_to(self.repository.top)
        logger.warning("%s, so it is left alone and %s is used instead.", problem, instead)
        return instead

    def prepare(self) -> str:
        """Make the derived folder, and return a mark of it that no copy or archive can carry."""
        self.root.stat()  # one that has been deleted is not made again
        self.derived.mkdir(parents=True, exist_ok=True)
        ignore = self.derived / ".gitignore"
        with suppress(FileExistsError), ignore.open("x") as file:
            file.write("*\n")
        with suppress(OSError):  # a kill or a full disk may have left it empty
            if ignore.is_file() and b"*" not in _head(ignore).splitlines():
                ignore.write_text("*\n")
        status = ignore.stat()
        return f"{status.st_ino}:{status.st_ctime_ns}"

    def _is_ignored(self) -> bool:
        if self._enclosing is None or self._enclosing.top == self.root:
            return False
        inside = f"./{self.root.relative_to(self._enclosing.top).as_posix()}"
        return bool(git(self._enclosing.top, "check-ignore", "--", inside))


def default_root(start: Path) -> Path:
    """The checkout around a folder; outside git, the nearest that Engrain knows, or the folder."""
    if repository := Checkout(start).repository:
        root = repository.top
    else:
        folders = (folder for folder in (start, *start.parents) if not _is_too_wide(folder))
        root = next((folder for folder in folders if (folder / FOLDER).is_dir()), start)
    if _is_too_wide(root):
        raise EngrainError(
            f"{root} is a home directory or lies above one, which is too much to take for a "
            "project. Run this in the project's folder, or name that folder with --root."
        )
    return root


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


def _is_too_wide(folder: Path) -> bool:
    home = Path(os.path.expanduser("~")).resolve()  # noqa: PTH111  (Path.home may raise)
    return folder == folder.parent or home.is_relative_to(folder)


def _enclosing_repository(folder: Path) -> Repository | None:
    if not any(os.path.lexists(above / ".git") for above in (folder, *folder.parents)):
        return None
    try:
        output = git(folder, "rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
    except NoRepositoryError:
        return None
    lines = os.fsdecode(output).removesuffix("\n").split("\n")
    if len(lines) != 3:
        raise EngrainError(f"The path of {str(folder)!r} holds a line break. Rename the folder.")
    repository = Repository(*((folder / line).resolve() for line in lines))
    return repository if folder.is_relative_to(repository.top) else None
