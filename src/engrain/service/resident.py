"""What a long-lived process keeps for one checkout: a live code graph, and an engine a store."""

from __future__ import annotations

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

from msgspec.structs import replace as changed

from engrain.base.errors import EngrainError
from engrain.base.files import path_of
from engrain.base.progress import Progress
from engrain.code.checkout import Checkout
from engrain.code.codebase import CodeView, Snapshot
from engrain.code.graph import CodeGraph
from engrain.code.live import LiveCodebase
from engrain.config import Config
from engrain.context.briefing import Briefing
from engrain.context.request import Request
from engrain.context.results import Context
from engrain.engine import Engine
from engrain.export import graph_json
from engrain.export.files import refresh_exports
from engrain.memory.records import Records
from engrain.memory.results import Page
from engrain.questions.results import Explanation
from engrain.status import DaemonStatus, Status
from engrain.ties.reading import marked

OPEN_STORES = 16

SAVE_AFTER_SECONDS, SAVE_WITHIN_SECONDS = 1.5, 30
"""`graph.json` is written when edits pause, and now and then if they do not."""

SAVE_SHARE = 0.2
"""Where writing it is slow, it is put off so as to take no more of the time than this."""


class HostedEngine(Engine):
    """An engine whose code graph belongs to a `Resident`."""

    def __init__(self, resident: Resident, store: str | None, config: Config, token: str) -> None:
        self._resident = resident
        self._fit(store)._open(resident.code, store, "default", config, token)

    def for_caller(self, *, redact: bool, patience: float | None) -> Self:
        vantage = replace(self._vantage, patience=patience, is_hosted=True)
        return self._view(vantage, None if redact else replace(self._config, redact=False))

    def status(self) -> Status:
        return changed(super().status(), daemon=self._resident.status())

    def build_context(self, *arguments: Any, **options: Any) -> Context:
        context = super().build_context(*arguments, **options)
        self._warn_of_edits(item.path for item in context.items if item.path)
        return context

    def explain(self, *arguments: Any, **options: Any) -> Explanation:
        explanation = super().explain(*arguments, **options)
        self._warn_of_edits([explanation.symbol.path])
        return explanation

    def opening(self, budget: int) -> Context:
        """What holds whatever is asked, and the latest facts."""
        request, view = self._request(None, budget, None), CodeView(self._ready, None)
        return self._context(request, view)

    def reminders(self, prompt: str, budget: int, session: str, given: set[str]) -> Briefing:
        return self._reminders(self._request(prompt, budget, session), given, self._ready)

    def code_graph(self) -> CodeGraph:
        return self._code("The map", None).graph

    def listed(self, read: Callable[[Records], Page]) -> Page:
        """What `read` takes from this namespace, with its ties as they stand in the code."""
        with self._vantage.records() as records:
            page = read(records)
        return changed(page, items=tuple(marked(page.items, self._vantage, self._codebase)))

    @property
    def has_lost_its_store(self) -> bool:
        return self._vantage.spaces.shared.is_replaced

    def close(self) -> None:
        if not self._is_view:
            self._close_memory()

    @property
    def _ready(self) -> Snapshot | None:
        """A hook has no time to wait for the graph."""
        return self._codebase.current() if self._codebase else None

    def _warn_of_edits(self, paths: Iterable[str]) -> None:
        if self._resident.code:
            self._resident.code.warn_of_edits(paths)

    def _request(self, query: str | None, budget: int, session: str | None) -> Request:
        reader, count = self._vantage.access.reader((), ()), self._config.count_tokens
        return Request.checked(
            query, (), budget, "fixed", "greedy", 2, session, reader, None, count
        )


class Resident:
    def __init__(
        self,
        root: str | None,
        progress: Progress,
        socket: str | None = None,
        first: Callable[[CodeGraph], object] | None = None,
    ) -> None:
        """With no root it holds memory alone. `socket` is where it is served, if it is.

        `first` gets the first graph before that is warmed, which would compete with it.
        """
        self.root, self._socket, self._first = root, socket, first
        self.code = LiveCodebase(Checkout(root), progress, self._changed) if root else None
        self._footing = self._footing_now()
        self._engines: OrderedDict[tuple[str | None, Config, str], HostedEngine] = OrderedDict()
        self._opening, self._saving = threading.Lock(), threading.Lock()
        self._timer: threading.Timer | None = None
        self._unsaved_since: float | None = None
        self._save_seconds = 0.0

    def engine(self, store: str | None, config: Config, token: str = "") -> HostedEngine:
        """Callers who name the same store, models and token share an engine."""
        if store is not None and store != ":memory:" and "://" not in store:
            store = str(path_of("store", store))
        with self._opening:
            engine = self._engines.pop((store, config, token), None)
            if engine and engine.has_lost_its_store:  # writes to a deleted file would vanish
                engine.close()
                engine = None
            if engine is None:
                engine = HostedEngine(self, store, config, token)
            self._engines[store, config, token] = engine
            if len(self._engines) > OPEN_STORES:
                self._engines.popitem(last=False)[1].close()
            return engine

    def status(self) -> DaemonStatus | None:
        if self._socket is None or self.code is None:
            return None
        watcher = self.code.watcher
        return DaemonStatus(
            pid=os.getpid(),
            socket=self._socket,
            watching=watcher.mode if watcher else "off",
            watches=len(watcher.folders) if watcher else 0,
            why_polling=watcher.why_polling if watcher else None,
            incremental_updates=self.code.incremental_updates,
            rescans=self.code.rescans,
            failure=self.code.failure,
        )

    @property
    def is_displaced(self) -> bool:
        """Whether the root has gone, or has become or ceased to be a git checkout."""
        return self._footing != self._footing_now()

    def save(self, pause: Callable[[], None] = lambda: None) -> None:
        with self._saving:
            self._unsaved_since = None
            if self.code and not self.is_displaced:
                start = time.thread_time()
                refresh_exports(self.code, pause)
                self._save_seconds = max(self._save_seconds, time.thread_time() - start)

    def close(self, drained: Callable[[], object] = lambda: None) -> None:
        """`drained` waits for the requests under way, once indexing has been told to stop."""
        if self.code:
            self.code.stop()
        drained()
        if self._timer:
            self._timer.cancel()
        with self._saving:  # for a save that is under way
            is_gone = self.code and not (self.code.checkout.derived / graph_json.FILE).exists()
        if is_gone or self._unsaved_since is not None:  # else the file may be another's, and newer
            self.save()
        with self._opening:
            for engine in self._engines.values():
                with suppress(EngrainError):
                    engine.close()
        if self.code:
            self.code.close()

    def _changed(self) -> None:
        first, self._first = self._first, None
        if first and self.code and self.code.updated is not None:
            first(self.code.updated)
        self._save_soon()

    def _save_soon(self) -> None:
        since = self._unsaved_since
        if since is not None and time.monotonic() - since > SAVE_WITHIN_SECONDS:
            return
        if self._timer:
            self._timer.cancel()
        self._unsaved_since = since or time.monotonic()
        delay = max(SAVE_AFTER_SECONDS, self._save_seconds * (1 / SAVE_SHARE - 1))
        self._timer = threading.Timer(delay, self.save, [self.code.give_way] if self.code else [])
        self._timer.daemon = True
        self._timer.start()

    def _footing_now(self) -> tuple[int, bool] | None:
        try:
            root = self.root or "/"
            return os.lstat(root).st_ino, os.path.lexists(f"{root}/.git")
        except OSError:
            return None
