"""Finding the source files of a checkout as git would, and reading them safely."""

from __future__ import annotations

import os
import posixpath
import re
import stat
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engrain.base.text import decode, escaped
from engrain.code.checkout import FOLDER, Checkout
from engrain.code.documents.markups import reader_of
from engrain.code.git import listed
from engrain.code.languages import LANGUAGES, unread_language_of
from engrain.code.project_view import manifests_of, resolver_of
from engrain.code.settings import read_settings

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

PRIVATE_FOLDERS = {".git", ".hg", ".svn", FOLDER}
INSTALLED_FOLDERS = {"node_modules", "site-packages"}
ENVIRONMENT_MARKER = "pyvenv.cfg"
_VENDOR_MARKERS = ("modules.txt", "autoload.php")  # Go's and Composer's, in a folder named vendor
_INSTALLED = "installed packages"
_MAX_SETTINGS_BYTES = 1_000_000
MANIFEST = re.compile("|".join(translate(p) for own in LANGUAGES.values() for p in own.manifests))

Stamp = tuple[int, int, int, int]
"""Size, inode, modification time and change time: if these are the same, so are the bytes."""


@dataclass
class Listing:
    max_file_bytes: int
    sources: dict[str, Stamp] = field(default_factory=dict)  # sorted by path
    manifests: dict[str, str] = field(default_factory=dict)  # the text of each, for the resolvers
    unread: Counter[str] = field(default_factory=Counter)  # files, by a language not indexed
    skipped: dict[str, str] = field(default_factory=dict)  # each path and the reason
    folders: set[str] = field(default_factory=set)  # those that are known not to be ignored


def discover(checkout: Checkout) -> Listing:
    root, settings = checkout.root, read_settings(checkout.root)
    listing, wanted = Listing(settings.max_file_bytes), settings.path_filter()
    if checkout.repository:
        found = list(listed(root, "--cached", "--others", "--exclude-standard"))
    else:
        found = list(_walk(root, listing))
    paths = dict.fromkeys(sorted(found))  # they come nearly in order, which a set would undo

    @cache
    def is_closed(folder: str) -> bool:
        if not folder:
            return False
        parent, name = folder.rpartition("/")[::2]
        if name in PRIVATE_FOLDERS or is_closed(parent):
            return True
        listing.folders.add(folder)
        if name == "vendor":
            is_marked = any(f"{folder}/{marker}" in paths for marker in _VENDOR_MARKERS)
        else:
            is_marked = f"{folder}/{ENVIRONMENT_MARKER}" in paths
        if is_marked or name in INSTALLED_FOLDERS:
            listing.skipped[escaped(folder)] = _INSTALLED
            return True
        # Git lists such a link by itself too, and a walk never follows one.
        return bool(checkout.repository) and os.path.islink(f"{root}/{folder}")  # noqa: PTH114

    for path in paths:
        folder, _, name = path.rstrip("/").rpartition("/")
        is_manifest = MANIFEST.match(name)  # even if it is not wanted, it says how code is found
        if name in PRIVATE_FOLDERS or not (is_manifest or wanted(path)) or is_closed(folder):
            continue
        if is_manifest:
            _read_manifest(root, path, listing)
        if not wanted(path):
            continue
        if (reader := reader_of(path)) or "." not in name or path.endswith("/"):
            _admit(root, path.rstrip("/"), listing, is_read=bool(reader))
        elif other := unread_language_of(name):
            listing.unread[other] += 1
    _read_included(root, paths, is_closed, listing)
    return listing


def _read_manifest(root: Path, path: str, listing: Listing) -> None:
    if path == escaped(path):
        try:
            listing.manifests[path] = decode(read_file(root / path, _MAX_SETTINGS_BYTES))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError:
            listing.skipped[path] = "a manifest that is not a readable plain file of at most 1 MB"


def _read_included(
    root: Path, paths: Collection[str], is_closed: Callable[[str], bool], listing: Listing
) -> None:
    """The files that manifests include, such as the base of a tsconfig.json."""
    tried = set(listing.manifests)
    for language in {language.kin: language for language in LANGUAGES.values()}.values():
        while own := manifests_of(language, listing.manifests):
            more = {path for path in resolver_of(language).also_reads(own) if path in paths} - tried
            for path in sorted(more):
                if not is_closed(posixpath.dirname(path)):
                    _read_manifest(root, path, listing)
            if not more:
                break
            tried |= more
        for path, text in own.items():
            if not resolver_of(language).is_understood(path, text):
                listing.skipped[path] = "a manifest with a syntax error, so its paths are not known"


def read_file(path: Path, limit: int) -> bytes:
    """The bytes of a plain file, even if a link or a pipe has taken its place since it was seen."""
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(path, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
        status = os.fstat(file.fileno())
        if not stat.S_ISREG(status.st_mode) or status.st_size > limit:
            raise OSError(0, "it changed while it was being read")
        return file.read()


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_ino % 2**63, status.st_mtime_ns, status.st_ctime_ns


def unreadable(error: OSError) -> str:
    return f"unreadable: {error.strerror}"


def _admit(root: Path, path: str, listing: Listing, *, is_read: bool) -> None:
    """File a path under the sources, or under the skipped if someone might expect it there."""
    try:
        status = os.lstat(f"{root}/{path}")
    except (FileNotFoundError, NotADirectoryError):  # git still lists a deleted file
        return
    except OSError as error:
        listing.skipped[escaped(path)] = unreadable(error)
        return
    if stat.S_ISDIR(status.st_mode):
        if not os.path.lexists(root / path / ".git"):
            return
        reason = "a repository of its own"
    elif stat.S_ISLNK(status.st_mode):
        reason = "a symbolic link"
    elif not is_read:
        return
    elif not stat.S_ISREG(status.st_mode):
        reason = "not a plain file"
    elif status.st_size > listing.max_file_bytes:
        reason = f"larger than {listing.max_file_bytes:,} bytes (max_file_bytes in engrain.toml)"
    elif not path.isascii() and any("\ud800" <= letter <= "\udfff" for letter in path):
        reason = "its name is not UTF-8"
    else:
        listing.sources[path] = stamp_of(status)
        return
    listing.skipped[escaped(path)] = reason


def _walk(root: Path, listing: Listing) -> Iterator[str]:
    """What git would list if the root were a repository: all that no `.gitignore` excludes."""
    waiting: list[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = [("", [])]
    skipped = listing.skipped
    while waiting:
        prefix, rules = waiting.pop()
        try:
            with os.scandir(f"{root}/{prefix}") as scan:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in scan}
        except OSError as error:
            skipped[escaped(prefix.rstrip("/")) or "."] = unreadable(error)
            continue
        listing.folders.add(prefix.rstrip("/"))
        if ".gitignore" in entries:
            rules = [(prefix, _ignore_rules(root / prefix / ".gitignore")), *rules]
        if prefix and ENVIRONMENT_MARKER in entries:
            entries = {ENVIRONMENT_MARKER: False}  # enough to report it, without walking it
        for name, is_folder in entries.items():
            path = f"{prefix}{name}/" if is_folder else prefix + name
            if name in PRIVATE_FOLDERS or (rules and _is_ignored(path, rules)):
                continue
            if not is_folder:
                yield path
            elif name in INSTALLED_FOLDERS:
                skipped[escaped(path.rstrip("/"))] = _INSTALLED
            else:
                waiting.append((path, rules))


def _is_ignored(path: str, rules: list[tuple[str, GitIgnoreSpec]]) -> bool:
    verdicts = (spec.check_file(path[len(base) :]).include for base, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _ignore_rules(path: Path) -> GitIgnoreSpec:
    from pathspec import GitIgnoreSpec

    lines = []
    with suppress(OSError):
        for line in decode(read_file(path, _MAX_SETTINGS_BYTES)).split("\n"):
            with suppress(ValueError):  # git passes over a bad pattern too
                GitIgnoreSpec.from_lines([line])
                lines.append(line)
    return GitIgnoreSpec.from_lines(lines)
