"""What to watch in a checkout, and what an event there means for its listing."""

from __future__ import annotations

import os
import posixpath
import stat
from dataclasses import replace
from pathlib import Path

from engrain.base.text import escaped
from engrain.code import settings
from engrain.code.checkout import Checkout
from engrain.code.discovery import (
    ENVIRONMENT_MARKER,
    INSTALLED_FOLDERS,
    MANIFEST,
    PRIVATE_FOLDERS,
    Listing,
    stamp_of,
)
from engrain.code.documents.markups import reader_of
from engrain.code.git import git
from engrain.code.languages import unread_language_of

_RULES = (".gitignore", ".git", settings.FILE, ENVIRONMENT_MARKER)


def folders_to_watch(checkout: Checkout, listing: Listing) -> set[str]:
    """Each folder in which a new source file would be indexed, the empty ones too."""
    found, level = set[str](), [""]
    while level:
        inner = []
        for folder in level:
            try:
                with os.scandir(checkout.root / folder) as scan:
                    names = [entry.name for entry in scan if entry.is_dir(follow_symlinks=False)]
            except OSError:
                continue
            found.add(folder)
            inner += [
                path
                for name in set(names) - PRIVATE_FOLDERS - INSTALLED_FOLDERS
                if (path := posixpath.join(folder, name)) == escaped(path)
                and path not in listing.skipped
            ]
        unlisted = [path for path in inner if path not in listing.folders]
        ignored = _ignored(checkout, unlisted)
        level = [path for path in inner if path not in ignored]
    return found


def _ignored(checkout: Checkout, folders: list[str]) -> set[str]:
    """Outside git, the listing has every folder that is not ignored. Git lists no empty one."""
    if not (checkout.repository and folders):
        return set(folders)
    asked = b"".join(b"./%b\0" % os.fsencode(folder) for folder in folders)
    said = os.fsdecode(git(checkout.root, "check-ignore", "-z", "--stdin", given=asked))
    return {path.removeprefix("./") for path in said.split("\0")}


def matters(root: Path, listing: Listing, path: str) -> bool:
    """Whether a change to this path could change the listing."""
    name = path.rpartition("/")[2]
    if name in _RULES or path in listing.manifests or path in listing.skipped:
        return True
    if reader_of(path) or unread_language_of(name) or MANIFEST.match(name):
        return True
    return name not in PRIVATE_FOLDERS and (root / path).is_dir()


def restamped(root: Path, listing: Listing, paths: set[str]) -> Listing | None:
    """The listing after these paths changed, or None if they are more than edits of its sources."""
    stamps = {}
    for path in paths:
        if path not in listing.sources or path in listing.manifests:
            return None
        try:
            status = os.lstat(root / path)
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode) or status.st_size > listing.max_file_bytes:
            return None
        stamps[path] = stamp_of(status)
    return replace(listing, sources=listing.sources | stamps)


def is_edited(root: Path, listing: Listing, path: str) -> bool:
    try:
        return stamp_of(os.lstat(f"{root}/{path}")) != listing.sources.get(path)
    except OSError:
        return True


def differences(earlier: Listing, later: Listing) -> int:
    return len({path for path, _ in earlier.sources.items() ^ later.sources.items()})


def is_git_at_work(checkout: Checkout) -> bool:
    """It holds this lock for as long as it is writing files, however slowly."""
    return bool(checkout.repository and (checkout.repository.own_folder / "index.lock").exists())
