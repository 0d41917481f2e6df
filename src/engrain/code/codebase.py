"""A checkout and its resident code graph."""

from __future__ import annotations

import threading
from collections import Counter
from dataclasses import dataclass, replace

from engrain.base.errors import CLOSED, EngrainError
from engrain.base.progress import Progress
from engrain.code.cache import Cache, Index
from engrain.code.checkout import Checkout
from engrain.code.discovery import discover
from engrain.code.graph import CodeGraph
from engrain.code.indexer import EMPTY, Indexer
from engrain.code.languages import language_of
from engrain.code.lookup import Lookup
from engrain.code.results import CodeStatus, Problem, Update
from engrain.code.uses import Uses


@dataclass(frozen=True)
class Snapshot:
    """One whole state of the code. A reader keeps the one that it started with."""

    index: Index
    graph: CodeGraph
    lookup: Lookup
    uses: Uses


class Codebase:
    def __init__(self, checkout: Checkout, progress: Progress, auto_update: bool) -> None:
        self.checkout, self._progress = checkout, progress
        self._cache = Cache(checkout)
        self._updating = threading.RLock()
        self._snapshot: Snapshot | None = None
        self._loaded = False
        self._needs_update = self._auto_update = auto_update
        self.updated: CodeGraph | None = None
        """The graph as this process last brought it up to date."""
        self.rebuilt = False
        """Whether it began with no cache or was asked to rescan, so trusts no derived file."""
        self._closed = False

    def snapshot(self) -> Snapshot | None:
        """The graph to answer from, or None if there is none and none may be built."""
        if self._needs_update:
            with self._updating:
                if self._needs_update:
                    self.update(rescan=False)
        return self._stored()

    def required(self, *, fresh: bool = False) -> Snapshot:
        """The graph, or an error. If `fresh`, it is updated again where that is allowed."""
        self._needs_update |= fresh and self._auto_update
        if (snapshot := self.snapshot()) is None:
            raise EngrainError("No code is indexed yet. Run `engrain index`.")
        return snapshot

    def update(self, *, rescan: bool) -> Update:
        with self._updating:
            before = self._stored()
            self.rebuilt |= rescan or before is None
            indexer = Indexer(
                self.checkout.root,
                discover(self.checkout),
                before.index if before else EMPTY,
                self._cache,
                self._progress,
            )
            index, changes = indexer.run(rescan=rescan)
            if before is None or index != before.index or not self._cache.is_in_step():
                self._cache.save(index, before.index if before else None)
            if before and before.index.summary == index.summary:
                self._snapshot = replace(before, index=index)
            else:
                self._snapshot = self._snapshot_of(index)
            self.updated, self._needs_update = self._snapshot.graph, False
            return Update(code=self.status(), changes=changes)

    def status(self) -> CodeStatus:
        """What is indexed, without indexing anything."""
        snapshot = self._stored()
        index, graph = (snapshot.index, snapshot.graph) if snapshot else (EMPTY, CodeGraph(EMPTY))
        symbols = len(graph) - len(graph.paths)
        return CodeStatus(
            root=str(self.checkout.root),
            content_root=graph.content_root if snapshot else None,
            files=len(graph.paths),
            symbols=symbols,
            edges=symbols + sum(len(links.relations) for links in graph.file_links),
            languages=dict(
                Counter(own.name for own in map(language_of, graph.paths) if own).most_common()
            ),
            other_languages=dict(Counter(index.summary.unread).most_common()),
            skipped=tuple(Problem(*entry) for entry in index.summary.skipped.items()),
            partial=tuple(
                Problem(path, f"syntax error at line {extraction.error_line}")
                for path, extraction in zip(graph.paths, graph.extractions, strict=True)
                if extraction.error_line
            ),
        )

    def close(self) -> None:
        with self._updating:
            self._cache.close()
            self._snapshot = self.updated = None
            self._closed = True

    def _stored(self) -> Snapshot | None:
        if self._closed:
            raise EngrainError(CLOSED)
        if not self._loaded:
            with self._updating:
                if not self._loaded and (index := self._cache.load()):
                    self._snapshot = self._snapshot_of(index)
                self._loaded = True
        return self._snapshot

    def _snapshot_of(self, index: Index) -> Snapshot:
        graph = CodeGraph(index)
        lookup = Lookup(graph, self.checkout.root, index.summary.skipped)
        return Snapshot(index, graph, lookup, Uses(graph))
