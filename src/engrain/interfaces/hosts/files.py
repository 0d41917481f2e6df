"""Settings files: read and written back in the form that they have, all of them or none."""

from __future__ import annotations

import difflib
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engrain.base.errors import EngrainError
from engrain.base.files import path_of
from engrain.base.text import sniff

if TYPE_CHECKING:
    from engrain.interfaces.hosts.operation import Action

_MAX_BYTES = 10_000_000


class ContentError(EngrainError):
    """Its message continues the file's name."""


class SettingsFile(NamedTuple):
    path: Path
    target: Path  # where any links lead
    root: Path | None  # of the project that it belongs to
    text: str = ""
    mode: int | None = None  # None if there is no file yet
    mark: bytes = b""
    encoding: str = "utf-8"
    newline: str = "\n"

    @property
    def is_link(self) -> bool:
        return self.path.is_symlink()

    def encoded(self, text: str) -> bytes:
        text = text.replace("\n", self.newline)
        return self.mark + text.encode(self.encoding, "surrogateescape")

    def require_trusted(self) -> None:
        """A clone could bring a link that aims the write at any file of the user's."""
        if self.root is None:
            return
        if not self.target.is_relative_to(self.root):
            where = "outside the project"
        elif ".git" in map(str.casefold, self.target.relative_to(self.root).parts):
            where = "in git's own folder"
        else:
            return
        raise ContentError(f"leads by a link to {self.target}, {where}. Replace the link")


class Edit(NamedTuple):
    file: SettingsFile
    text: str | None  # None deletes the file

    @property
    def action(self) -> Action:
        if self.text is None:
            return "delete"
        if self.text == self.file.text:
            return "keep"
        return "create" if self.file.mode is None else "update"

    def diff(self) -> str:
        name = str(self.file.path)
        lines = difflib.unified_diff(
            self.file.text.splitlines(),
            (self.text or "").splitlines(),
            "/dev/null" if self.action == "create" else name,
            "/dev/null" if self.action == "delete" else name,
            lineterm="",
        )
        return "".join(f"{line}\n" for line in lines)


@contextmanager
def naming(path: Path, outcome: str = "Nothing was changed.") -> Iterator[None]:
    try:
        yield
    except ContentError as error:
        problem = str(error)
    except OSError as error:
        problem = f"cannot be used: {error.strerror}. Check it and its folder"
    except UnicodeError:
        problem = "is not valid text, or a path cannot be written in it. Save it as UTF-8"
    except RecursionError:
        problem = "is nested too deep. Mend it"
    else:
        return
    raise EngrainError(f"{path} {problem}. {outcome}")


def read(path: Path, root: Path | None) -> SettingsFile:
    target = path_of(str(path), path)
    with naming(path):
        try:
            status = target.stat()
        except FileNotFoundError:
            return SettingsFile(path, target, root)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_BYTES:
            raise ContentError("is not a plain file of settings. Move it away")
        data = target.read_bytes()
        sniffed, size = sniff(data)
        encoding = sniffed or "utf-8"
        text = data[size:].decode(encoding, "surrogateescape")  # so that stray bytes survive
    newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
    text, mode = text.replace(newline, "\n"), stat.S_IMODE(status.st_mode)
    return SettingsFile(path, target, root, text, mode, data[:size], encoding, newline)


def apply(edits: list[Edit]) -> None:
    """All that is likely to fail comes before the first file is replaced."""
    edits = [edit for edit in edits if edit.action != "keep"]
    if len({edit.file.target for edit in edits}) < len(edits):
        names = " and ".join(str(edit.file.path) for edit in edits)
        raise EngrainError(f"{names} are one file. Replace the link. Nothing was changed.")
    with ExitStack() as tidying:
        staged = [_staged(edit, tidying) for edit in edits]
        for (file, _), scratch in zip(edits, staged, strict=True):
            with naming(file.path, "Then run this again."):
                if scratch:
                    scratch.replace(file.target)
                else:
                    file.target.unlink()


def _staged(edit: Edit, tidying: ExitStack) -> Path | None:
    file, folder = edit.file, edit.file.target.parent
    with naming(file.path):
        if file.mode is not None and not all(os.access(p, os.W_OK) for p in (file.target, folder)):
            raise ContentError("or its folder is read-only. Make it writable")
        emptied = (
            edit.text is None and folder == file.path.parent and file.root not in (None, folder)
        )
        if emptied or not folder.exists():
            tidying.callback(_remove_if_empty, folder)
        if edit.text is None:
            return None
        folder.mkdir(parents=True, exist_ok=True)
        scratch = folder / f".{file.target.name}.{os.urandom(6).hex()}.tmp"
        # Private from the start, as settings often hold other servers' keys.
        scratch.touch(0o666 if file.mode is None else 0o600, exist_ok=False)
        tidying.callback(scratch.unlink, missing_ok=True)
        with scratch.open("wb") as stream:
            stream.write(file.encoded(edit.text))
            stream.flush()
            os.fsync(stream.fileno())
        if file.mode is not None:
            scratch.chmod(file.mode)
    return scratch


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
