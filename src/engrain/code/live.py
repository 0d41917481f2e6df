"""A code graph that a background thread builds and keeps current, while readers never wait."""

from __future__ import annotations

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from typing import TYPE_CHECKING

from engrain.base.errors import EngrainError, logger
from engrain.base.progress import Progress
from engrain.base.text import one_line
from engrain.code import hints
from engrain.code.checkout import Checkout
from engrain.code.codebase import Codebase, Snapshot
from engrain.code.discovery import Listing, discover
from engrain.code.indexer import LINKED_IN_PROCESS
from engrain.code.languages import language_of
from engrain.code.results import Building, Changes, Update
from engrain.code.tasks import Extract
from engrain.code.workers import Workers

if TYPE_CHECKING:
    from engrain.code.watcher import Watcher

GRACE_SECONDS = 3
"""For this long after the start a reader waits for the graph, since most are ready by then."""

FEW_FILES, PAUSE_SECONDS, MOST_PAUSES = 8, 0.3, 20
"""More changes than a few may be the start of a batch, so the files are left to come to rest."""

MANY_FILES = 50
"""An update that changes more is counted as a rescan."""

RECONCILE_SECONDS = 60
"""Events can be lost, so a question that comes this long after a full look prompts another."""

_WARM_LANGUAGES = 3
_COVERING_ROUNDS = 5
_log = logging.getLogger("engrain.daemon")


class LiveCodebase(Codebase):
    def __init__(self, checkout: Checkout, progress: Progress, changed: Callable[[], None]) -> None:
        """`changed` is called after each update that made a new snapshot."""
        super().__init__(checkout, self._report, auto_update=False)
        self._forward, self._changed = progress, changed
        self._workers = Workers()
        self._listing: Listing | None = None  # that of the snapshot
        self._next_listing: Listing | None = None
        self._building = Building(stage="Listing files", done=0, total=0)
        self._grace_ends = time.monotonic() + GRACE_SECONDS
        self._looked_at = self._look_seconds = 0.0
        self._settled, self._roused = threading.Event(), threading.Event()
        self._idle = threading.Event()
        self._idle.set()
        self._stopping = self._is_behind = False
        self._thread = threading.Thread(target=self._keep, name="keeper", daemon=True)
        self.watcher: Watcher | None = None
        self.failure: str | None = None
        """Why the latest update failed."""
        self.incremental_updates = self.rescans = 0

    def start(self) -> None:
        self._thread.start()

    def watch(self) -> None:
        from engrain.code.watcher import Watcher

        self.watcher = self.watcher or Watcher(self.checkout.root)
        self._roused.set()

    @property
    def building(self) -> Building | None:
        return None if self.updated or self.failure else self._building

    def current(self) -> Snapshot | None:
        """A cached graph is not shown until it has been checked against the files."""
        return self._snapshot if self.updated else None

    def snapshot(self) -> Snapshot | None:
        if not self.updated:
            self._settled.wait(self._grace_ends - time.monotonic())
        if self.failure and not self.updated:  # the cause may be mended; if not, the caller hears
            self.update(rescan=False)
        elif self.failure:
            logger.warning("The code graph may be out of date: %s", self.failure)
        elif self._is_behind:
            logger.warning("Files have just changed, and the graph is still catching up.")
        if self.watcher and time.monotonic() - self._looked_at > RECONCILE_SECONDS:
            self.watcher.wake()
        return self.current()

    def warn_of_edits(self, paths: Iterable[str]) -> None:
        """Source is shown as it was indexed, which for these may not be as it is on disk."""
        listing, root = self._listing, self.checkout.root
        if listing and (
            edited := [p for p in sorted({*paths}) if hints.is_edited(root, listing, p)]
        ):
            more = f" and {len(edited) - 1} more" if len(edited) > 1 else ""
            fix = "Ask again" if self.watcher else "Update the graph"
            said = "%s%s changed after it was indexed, and is shown as it was. %s."
            logger.warning(said, one_line(edited[0]), more, fix)

    def refresh(self) -> None:
        if self.updated or self.snapshot():
            self.update(rescan=False)

    def fresh_if_quick(self) -> Snapshot | None:
        if not (self.updated or self.snapshot()):
            return None
        if not self._updating.acquire(timeout=GRACE_SECONDS):
            return None
        try:
            self.update(rescan=False)
        finally:
            self._updating.release()
        return self.current()

    def update(self, *, rescan: bool) -> Update:
        while not self._updating.acquire(timeout=0.1):
            self._forward(self._building.stage, self._building.done, self._building.total)
        try:
            earlier = self._listing
            changes = self._look(None, rescan=rescan)
            if (
                self.watcher
                and earlier
                and self._listing
                and earlier.folders != self._listing.folders
            ):
                self.watcher.wake()  # to watch them
            return Update(code=self.status(), changes=changes)
        finally:
            self._updating.release()

    def give_way(self) -> None:
        """Wait while the thread is at work, which long work on another would slow many times."""
        self._idle.wait()

    def stop(self) -> None:
        """End the thread. An update that is under way is abandoned."""
        self._stopping = True
        self._roused.set()
        if self.watcher:
            self.watcher.wake()
        self._workers.interrupt()
        if self._thread.is_alive():
            self._thread.join()

    def close(self) -> None:
        super().close()
        self._workers.close()

    def _publish(self, snapshot: Snapshot) -> None:
        super()._publish(snapshot)
        self._listing, self._is_behind, self.failure = self._next_listing, False, None
        self._settled.set()

    def _at_hand(self) -> AbstractContextManager[Workers]:
        return nullcontext(self._workers)

    def _report(self, stage: str, done: int, total: int) -> None:
        if self._stopping:
            raise EngrainError("The daemon is stopping. Try again.")
        self._building = Building(stage=stage, done=done, total=total)
        self._forward(stage, done, total)

    def _keep(self) -> None:
        self._guarded(None)
        self._settled.set()
        while not (self._stopping or self.watcher):
            self._roused.wait()
        if not (watcher := self.watcher):
            return
        with closing(watcher):
            self._guarded(set(), watcher)
            while not self._stopping:
                self._guarded(watcher.changes(self._matters, self._look_seconds), watcher)

    def _matters(self, path: str) -> bool:
        return not self._listing or hints.matters(self.checkout.root, self._listing, path)

    def _guarded(self, paths: set[str] | None, watcher: Watcher | None = None) -> None:
        """Whatever goes wrong, the last good graph is still served, and the thread lives on."""
        self._idle.clear()
        try:
            looked_at = self._looked_at
            if paths != set() and not self._stopping:
                self._is_behind = bool(paths)
                self._look(paths)
            if watcher and (not paths or looked_at != self._looked_at):
                self._cover(watcher)
            self._warm()
        except Exception as error:
            if not (self._stopping or isinstance(error, EngrainError)):
                _log.exception("An update failed.")
            self.failure, self._is_behind = str(error) or type(error).__name__, False
        finally:
            self._idle.set()

    def _cover(self, watcher: Watcher) -> None:
        for _ in range(_COVERING_ROUNDS):
            if self._stopping or watcher.why_polling or not self._listing:
                return
            if not watcher.cover(hints.folders_to_watch(self.checkout, self._listing)):
                return
            self._look(None)  # for what happened before the watches were in place
        watcher.wake()

    def _look(self, paths: set[str] | None, *, rescan: bool = False) -> Changes:
        with self._updating:
            before, start = self.updated, time.monotonic()
            listing = None
            if paths and len(paths) <= FEW_FILES and self._listing and not self.failure:
                listing = hints.restamped(self.checkout.root, self._listing, paths)
            if listing is None:
                listing, paths = self._at_rest(), None
            self._next_listing = listing
            changes = self._fold(listing, rescan, paths)
            files = changes.added + changes.changed + changes.removed
            if before and (rescan or files > MANY_FILES):
                self.rescans += 1
            elif before and (files or changes.relinked):
                self.incremental_updates += 1
            if changes.relinked > LINKED_IN_PROCESS or changes.parsed > MANY_FILES:
                self._workers.close()  # they hold the whole project, and one is enough for edits
            if self.updated is not before:
                work = (
                    changes.parsed,
                    len(listing.sources),
                    changes.relinked,
                    time.monotonic() - start,
                )
                _log.info("Parsed %d of %d files and linked %d, in %.2f s.", *work)
                self._changed()
            return changes

    def _at_rest(self) -> Listing:
        """Events cannot show that a batch is over, as a new folder has no watch yet."""
        earlier = self._listing if threading.current_thread() is self._thread else None
        for pauses in range(MOST_PAUSES):
            is_held = pauses and hints.is_git_at_work(self.checkout)
            self._looked_at, listing = time.monotonic(), discover(self.checkout)
            self._look_seconds = time.monotonic() - self._looked_at
            if not earlier or self._stopping:
                break
            if hints.differences(earlier, listing) <= FEW_FILES and not is_held:
                break
            earlier, self._is_behind = listing, True
            time.sleep(PAUSE_SECONDS)
        return listing

    def _warm(self) -> None:
        """Do now what the next question and the next edit would otherwise wait for."""
        if (snapshot := self.current()) is None or self._stopping:
            return
        snapshot.warm()
        with self._updating:
            if self.watcher and not self._workers.are_running:
                counts = Counter(own.name for own in map(language_of, snapshot.graph.paths) if own)
                tasks = [(0, Extract(name, b"")) for name, _ in counts.most_common(_WARM_LANGUAGES)]
                list(self._workers.extract(tasks, len(tasks)))
