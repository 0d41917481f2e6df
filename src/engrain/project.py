"""Opening a store: the one that was named, or the one that belongs to a checkout."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engrain.base.errors import EngrainError, logger
from engrain.base.files import path_of
from engrain.base.progress import unreported
from engrain.code.checkout import FOLDER, Checkout, Repository
from engrain.memory.access import Access
from engrain.memory.journal import SharedLog
from engrain.memory.space import Spaces
from engrain.memory.writer import writing
from engrain.store.log import Log
from engrain.store.sqlite import SqliteLog, move_if_idle
from engrain.transfer.ledger import Ledger
from engrain.transfer.logs import merge_records

if TYPE_CHECKING:
    from engrain.store.postgres_pool import Pool

POSTGRESQL, SERVED = ("postgresql", "postgres"), ("http", "https")

Store = str | os.PathLike[str]
_FILE = "memory.db"
_MERGING = "merging.db"


def open_store(store: Store | None) -> Log:
    if store is None or store == ":memory:":
        return SqliteLog(None)
    if scheme_of(store) in POSTGRESQL:
        pool = open_pool(str(store))
        from engrain.store.postgres import PostgresLog

        return PostgresLog(pool, owns_pool=True)
    if scheme_of(store) in SERVED:
        raise EngrainError("This needs the store itself. Name its file or database, not a server.")
    if scheme := scheme_of(store):  # the rest of a URL may hold a password
        raise EngrainError(
            f"A {scheme}:// store is not supported. Name a SQLite file, a postgresql:// database "
            "or an https:// server."
        )
    return SqliteLog(path_of("store", store))


def scheme_of(store: Store | None) -> str:
    return store.partition("://")[0] if isinstance(store, str) and "://" in store else ""


def open_pool(url: str) -> Pool:
    try:
        from engrain.store.postgres_pool import Pool
    except ImportError:
        raise EngrainError("PostgreSQL needs an extra: pip install 'engrain[postgres]'.") from None
    return Pool(url)


def open_project_store(checkout: Checkout) -> Log:
    """In git's common directory, where worktrees share it and `git clean` does not reach."""
    if checkout.repository is None:
        return SqliteLog(checkout.derived / _FILE, checkout.prepare)
    shared = checkout.repository.common_folder / "engrain" / _FILE
    earlier = list(_from_before_git(checkout.root, checkout.repository))
    if not earlier and not shared.with_name(_MERGING).exists():
        return _in_git(shared)
    from filelock import FileLock

    try:
        shared.parent.mkdir(exist_ok=True)
        with FileLock(shared.with_suffix(".lock")):
            return _adopting(earlier, shared)
    except OSError:  # git's directory is read-only
        return SqliteLog(earlier[0]) if earlier else _in_git(shared)


def _from_before_git(root: Path, repository: Repository) -> Iterator[Path]:
    """The stores that folders of this repository had before it was one."""
    starts = [root, repository.common_folder.parent]
    with suppress(OSError):
        starts.append(Path.cwd())
    folders = (folder for start in starts for folder in (start, *start.parents))
    for folder in dict.fromkeys(folders):
        inside = folder.is_relative_to(repository.top) or folder == repository.common_folder.parent
        if inside and os.path.lexists(folder / FOLDER / _FILE):
            other = Checkout(folder)
            same = other.repository and other.repository.common_folder == repository.common_folder
            if same and not other.is_planted:
                yield folder / FOLDER / _FILE


def _adopting(earlier: list[Path], shared: Path) -> Log:
    """The first store moves into git's directory, and any other is merged into it."""
    merging = shared.with_name(_MERGING)
    if merging.exists():  # a process died here, and a merge can safely be repeated
        _merge(merging, shared)
    for path in filter(Path.exists, earlier):
        if not shared.exists():
            if not move_if_idle(path, shared):
                return SqliteLog(path)  # until the process that has it open has ended
        elif move_if_idle(path, merging):
            _merge(merging, shared)
            logger.warning("Merged the memories of %s into %s, under new ids.", path, shared)
        else:
            logger.warning("%s will be merged into %s once no process has it open.", path, shared)
    return _in_git(shared)


def _merge(source: Path, target: Path) -> None:
    with closing(SqliteLog(source)) as old, closing(SharedLog(SqliteLog(target))) as shared:
        spaces = Spaces(shared, None, unreported)
        for namespace in old.namespaces():
            with writing(spaces.get(namespace), Access(), redacts=False) as writer:
                merge_records(Ledger(writer, unreported), old.read(namespace, 0))
    source.unlink()


def _in_git(path: Path) -> Log:
    return SqliteLog(path, partial(path.parent.mkdir, exist_ok=True))
