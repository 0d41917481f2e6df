"""A checkout and its resident code graph."""

from __future__ import annotations

import threading
from collections import Counter
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from engrain.base.errors import CLOSED, EngrainError
from engrain.base.progress import Progress
from engrain.base.text import one_line
from engrain.code.anchors.locator import Locator
from engrain.code.cache import Cache, Index
from engrain.code.checkout import Checkout
from engrain.code.discovery import Listing, discover, stamp_of
from engrain.code.documents.library import Library
from engrain.code.evidence import Evidence
from engrain.code.graph import CodeGraph
from engrain.code.indexer import EMPTY, Indexer
from engrain.code.languages import language_of
from engrain.code.ledger import Ledger
from engrain.code.lookup import Lookup
from engrain.code.priors import Priors
from engrain.code.results import (
    SHORT_ROOT,
    Building,
    BuildingError,
    Changes,
    CodeStatus,
    GraphState,
    Problem,
    Update,
)
from engrain.code.uses import Uses
from engrain.code.workers import Workers

LEAST_PIN = 8

QUICK_FILES = 200
"""This many files are indexed in about a second, which a write that merely names code may wait."""

_BROKEN = "syntax error at line {}, so symbols after it may be missing"
_UNLINKED = "the linker failed, so it has no edges"


@dataclass(frozen=True)
class Snapshot:
    """One whole state of the code. A reader keeps the one that it started with."""

    index: Index
    graph: CodeGraph
    lookup: Lookup
    uses: Uses
    locator: Locator
    documents: Library

    @classmethod
    def of(
        cls,
        index: Index,
        root: Path,
        before: Snapshot | None = None,
        edited: list[str] | None = None,
    ) -> Snapshot:
        """`edited` has every path whose entry is not as before, if no file has come or gone."""
        graph = CodeGraph(index, before.graph if before else None, edited)
        lookup = Lookup(graph, root, index.summary.skipped)
        locator = Locator(index, graph, lookup.names, before.locator if before else None)
        uses = Uses(graph)
        documents = Library(index, uses, lookup, before.documents if before else None, edited)
        return cls(index, graph, lookup, uses, locator, documents)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.graph)

    @cached_property
    def priors(self) -> Priors:
        return Priors.of(self.graph)

    def warm(self) -> None:
        """Derive now what the first questions would."""
        _ = self.graph.words, self.graph.in_tests, self.graph.popularity, self.graph.adjacency
        self.lookup.names.warm()
        self.uses.warm()
        _ = self.evidence, self.priors, self.documents.words, self.documents.weights
        self.locator.warm()


class CodeView(NamedTuple):
    snapshot: Snapshot | None
    building: Building | None

    @property
    def state(self) -> GraphState:
        return "ready" if self.snapshot else "building" if self.building else "unindexed"

    def required(self) -> Snapshot:
        if self.building:
            raise BuildingError(self.building)
        if self.snapshot is None:
            raise EngrainError("No code is indexed yet. Run `engrain index`.")
        return self.snapshot


class Codebase:
    def __init__(self, checkout: Checkout, progress: Progress, auto_update: bool) -> None:
        self.checkout, self._progress = checkout, progress
        self._cache = Cache(checkout)
        self._updating = threading.RLock()
        self._snapshot: Snapshot | None = None
        self._ledger: Ledger | None = None  # that of the snapshot
        self._loaded = False
        self._needs_update = self._auto_update = auto_update
        self.updated: CodeGraph | None = None
        """The graph as this process last brought it up to date."""
        self.rebuilt = False
        """Whether it began with no cache or was asked to rescan, so trusts no derived file."""
        self._closed = False

    @property
    def building(self) -> Building | None:
        """Set while another thread is making the first graph."""
        return None

    def current(self) -> Snapshot | None:
        """The graph as it stands, without indexing anything."""
        return self._stored()

    def snapshot(self) -> Snapshot | None:
        """The graph to answer from, or None if there is none and none may be built now."""
        if self._needs_update:
            with self._updating:
                if self._needs_update:
                    self.update(rescan=False)
        return self._stored()

    def view(self, pinned: str | None = None) -> CodeView:
        """The graph for one question, which may insist on a content root."""
        building, snapshot = self.building, self.snapshot()
        view = CodeView(snapshot, None if snapshot else self.building or building)
        if pinned is not None:
            _check_pin(pinned, view.required().graph.content_root)
        return view

    def refresh(self) -> None:
        """Have the next question see the files as they are now, where updating is allowed."""
        self._needs_update |= self._auto_update

    def fresh_if_quick(self) -> Snapshot | None:
        """The graph of the files as they are now, or None if that would be a long wait."""
        if not self._auto_update:
            return self._stored()
        with self._updating:
            listing, before = discover(self.checkout), self._stored()
            known = before.index.entries if before else {}
            unread = sum(
                path not in known or known[path].stamp not in (None, stamp)
                for path, stamp in listing.sources.items()
            )
            if unread > QUICK_FILES:
                return None
            self._fold(listing, rescan=False)
            return self._stored()

    def is_as_indexed(self, snapshot: Snapshot, path: str) -> bool:
        stamp = snapshot.index.entries[path].stamp
        try:
            return stamp == stamp_of((self.checkout.root / path).lstat())
        except OSError:
            return False

    def update(self, *, rescan: bool) -> Update:
        with self._updating:
            changes = self._fold(discover(self.checkout), rescan)
            return Update(code=self.status(), changes=changes)

    def _fold(self, listing: Listing, rescan: bool, hinted: set[str] | None = None) -> Changes:
        before = self._stored()
        self.rebuilt |= rescan or before is None
        with self._at_hand() as workers:
            known, root = before.index if before else EMPTY, self.checkout.root
            indexer = Indexer(root, listing, known, self._cache, workers, self._progress)
            outcome = indexer.run(self._ledger, hinted, rescan=rescan)
        index, self._ledger = outcome.index, None  # in case the next lines are interrupted
        if before and before.index.summary == index.summary:
            self._publish(replace(before, index=index))
        else:
            self._publish(Snapshot.of(index, root, before, outcome.edited))
        self._ledger = outcome.ledger
        if outcome.touched or index.summary != known.summary or not self._cache.is_in_step():
            self._cache.save(index, before.index if before else None, outcome.touched)
        return outcome.changes

    def _publish(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.updated, self._needs_update = snapshot.graph, False

    def _at_hand(self) -> AbstractContextManager[Workers]:
        return closing(Workers())

    def status(self) -> CodeStatus:
        """What is indexed, without indexing anything."""
        snapshot = self.current()
        index, graph = (snapshot.index, snapshot.graph) if snapshot else (EMPTY, CodeGraph(EMPTY))
        symbols = len(graph) - len(graph.paths)
        return CodeStatus(
            root=str(self.checkout.root),
            content_root=graph.content_root if snapshot else None,
            files=len(graph.paths),
            symbols=symbols,
            edges=symbols + sum(len(links.relations) for links in graph.file_links),
            documents=len(snapshot.documents.paths) if snapshot else 0,
            sections=len(snapshot.documents) - len(snapshot.documents.paths) if snapshot else 0,
            languages=dict(
                Counter(own.name for own in map(language_of, graph.paths) if own).most_common()
            ),
            other_languages=dict(Counter(index.summary.unread).most_common()),
            skipped=tuple(Problem(*entry) for entry in index.summary.skipped.items()),
            partial=tuple(
                Problem(path, _UNLINKED if links.failed else _BROKEN.format(own.error_line))
                for path, own, links in zip(
                    graph.paths, graph.extractions, graph.file_links, strict=True
                )
                if own.error_line or links.failed
            ),
        )

    def close(self) -> None:
        with self._updating:
            self._cache.close()
            self._snapshot = self.updated = self._ledger = None
            self._closed = True

    def _stored(self) -> Snapshot | None:
        if self._closed:
            raise EngrainError(CLOSED)
        if not self._loaded:
            with self._updating:
                if not self._loaded and (index := self._cache.load()):
                    self._snapshot = Snapshot.of(index, self.checkout.root)
                self._loaded = True
        return self._snapshot


def _check_pin(pinned: str, content_root: str) -> None:
    if not isinstance(pinned, str) or len(pinned) < LEAST_PIN:
        raise EngrainError(
            f"content_root must be at least the first {LEAST_PIN} digits of one from a reply."
        )
    if not content_root.startswith(pinned.lower()):
        raise EngrainError(
            f"The code has moved on: its content_root is now {content_root[:SHORT_ROOT]}, not "
            f"{one_line(pinned[:SHORT_ROOT])}. Ask again with that one, or with none."
        )
