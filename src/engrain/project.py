"""Opening a store: the one that was named, or the one that belongs to a checkout."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from engrain.base.errors import EngrainError
from engrain.base.files import path_of
from engrain.code.checkout import FOLDER, Checkout
from engrain.store.log import Log
from engrain.store.sqlite import SqliteLog, move_if_idle

Store = str | os.PathLike[str]
_FILE = "memory.db"


def open_store(store: Store | None) -> Log:
    if store is None or store == ":memory:":
        return SqliteLog(None)
    if isinstance(store, str) and "://" in store:  # the rest of a URL may hold a password
        raise EngrainError(
            f"A {store.partition('://')[0]}:// store is not supported. Name a SQLite file."
        )
    return SqliteLog(path_of("store", store))


def open_project_store(checkout: Checkout) -> Log:
    """In git's common directory, where worktrees share it and `git clean` does not reach."""
    if checkout.repository is None:
        return SqliteLog(checkout.derived / _FILE, checkout.prepare)
    shared = checkout.repository.common_folder / "engrain" / _FILE
    earlier = checkout.root / FOLDER / _FILE
    if os.path.lexists(earlier) and not checkout.is_planted:
        return _adopted(earlier, shared)
    return _in_git(shared)


def _adopted(earlier: Path, shared: Path) -> Log:
    """A store from before `git init` moves into git's directory, or stays in use where it is."""
    from filelock import FileLock

    try:
        shared.parent.mkdir(exist_ok=True)
        with FileLock(shared.with_suffix(".lock")):
            if earlier.exists() and (shared.exists() or not move_if_idle(earlier, shared)):
                return SqliteLog(earlier)
            return _in_git(shared)
    except OSError:  # git's directory is read-only
        return SqliteLog(earlier)


def _in_git(path: Path) -> Log:
    return SqliteLog(path, partial(path.parent.mkdir, exist_ok=True))
