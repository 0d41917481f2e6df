"""Hearing from the operating system which paths of a checkout may have changed."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

# `watchfiles.watch` cannot say when its watches are in place. Its documented back end can.
from watchfiles._rust_notify import RustNotify, WatchfilesRustInternalError

STEP_MILLISECONDS, DOZING_MILLISECONDS, DOZE_AFTER_MILLISECONDS = 25, 250, 60_000
"""How often events are collected: the delay of an edit, against wake-ups when idle."""

GATHERING_MILLISECONDS = 300  # the longest that a stream of events is left to run

POLL_SECONDS = 1.0
POLL_SHARE = 0.2
"""Where looking is slow, polls are spaced out so as to take no more of the time than this."""

_MODIFIED = 2
_RECURSIVE = sys.platform != "linux"  # elsewhere a whole tree costs one watch


class Watcher:
    """Events are only hints. One thread calls `cover` and `changes`, and any may call `wake`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._notify: RustNotify | None = None
        self._woken = threading.Event()
        self.folders: set[str] = set()
        self.why_polling = "ENGRAIN_POLL is set" if os.environ.get("ENGRAIN_POLL") else None

    @property
    def mode(self) -> Literal["events", "polling"]:
        return "polling" if self.why_polling else "events"

    def cover(self, folders: set[str]) -> bool:
        """Watch just these. True if the watches were placed anew, so that events may be lost."""
        if self.why_polling or (self._notify and (_RECURSIVE or folders == self.folders)):
            self.folders = set() if self.why_polling else folders
            return False
        self.close()
        paths = [str(self._root / folder) for folder in ([""] if _RECURSIVE else sorted(folders))]
        try:
            self._notify = RustNotify(paths, False, False, 0, _RECURSIVE, False)
            self.folders = folders
        except (FileNotFoundError, PermissionError):
            pass  # it was there a moment ago, so the caller will look again
        except (OSError, WatchfilesRustInternalError) as error:
            self.why_polling = " ".join(str(error).partition(" about [")[0].split())[:200]
        return True

    def changes(self, matters: Callable[[str], bool], look_seconds: float) -> set[str] | None:
        """Wait for paths that matter to change. None means that anything may have."""
        paths: set[str] | None = set()
        if self._notify is None:
            self._woken.wait(max(POLL_SECONDS, look_seconds / POLL_SHARE))
            paths = None
        dozes_at = time.monotonic() + DOZE_AFTER_MILLISECONDS / 1000
        while paths is not None and not paths:
            if time.monotonic() < dozes_at:
                paths = self._collected(matters, DOZE_AFTER_MILLISECONDS)
            else:
                paths = self._collected(matters, 0, DOZING_MILLISECONDS)
        if paths is None:
            self._woken.clear()
        return paths

    def wake(self) -> None:
        self._woken.set()

    def close(self) -> None:
        if self._notify:
            self._notify.close()
        self._notify, self.folders = None, set()

    def _collected(
        self, matters: Callable[[str], bool], timeout: int, step: int = STEP_MILLISECONDS
    ) -> set[str] | None:
        assert self._notify
        try:
            events = self._notify.watch(GATHERING_MILLISECONDS, step, timeout, self._woken)
        except WatchfilesRustInternalError:  # as for a name that is not UTF-8; it never recovers
            self.close()
            return None
        if isinstance(events, str):
            return set() if events == "timeout" else None
        start, found = len(str(self._root)) + 1, set()
        for change, whole in events:
            path = whole[start:].replace(os.sep, "/")
            if path in self.folders:
                if change != _MODIFIED:  # one made again under the same name has no watch
                    self.folders.discard(path)
                    found.add(path)
            elif path.rpartition("/")[0] in self.folders and matters(path):
                found.add(path)
        return found
