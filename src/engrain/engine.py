"""The facade: it wires memory, code and context together, and holds no algorithm."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

from engrain.base import checks, moments
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.base.version import VERSION
from engrain.code.checkout import Checkout
from engrain.code.codebase import Codebase
from engrain.code.results import Update
from engrain.config import Config
from engrain.context.builder import build_context
from engrain.context.request import Request
from engrain.context.results import Context, GraphState
from engrain.export.files import export_graph, refresh_graph_json
from engrain.inference.embedder import GuardedEmbedder
from engrain.memory import writes
from engrain.memory.census import census
from engrain.memory.journal import Journal
from engrain.memory.meanings import Meanings
from engrain.memory.results import Hit, Written
from engrain.memory.search import MemorySearch
from engrain.memory.view import Reader
from engrain.project import Store, open_project_store, open_store
from engrain.status import Status
from engrain.store.log import Log

MAX_HITS = 10_000


class Engine:
    """An agent's memory, and optionally a project's code. Safe to share between threads."""

    def __init__(
        self,
        store: Store | None = None,
        *,
        namespace: str = "default",
        config: Config | None = None,
    ) -> None:
        """Memory alone: in the SQLite file `store`, or with no store in this process only."""
        self._configure(namespace, config)
        self._attach(open_store(store))

    @classmethod
    def for_project(
        cls,
        root: str | os.PathLike[str],
        *,
        store: Store | None = None,
        namespace: str = "default",
        config: Config | None = None,
    ) -> Self:
        """Memory and the code under `root`. With no `store`, the project's own is used."""
        engine = cls.__new__(cls)
        engine._configure(namespace, config)
        checkout, chosen = Checkout(root), engine._config
        engine._codebase = Codebase(checkout, chosen.progress, auto_update=chosen.auto_update)
        engine._attach(open_project_store(checkout) if store is None else open_store(store))
        return engine

    def _configure(self, namespace: str, config: Config | None) -> None:
        if config is not None and not isinstance(config, Config):
            raise EngrainError(f"config must be an engrain.Config, not {type(config).__name__}.")
        self._namespace, self._config = checks.name("namespace", namespace), config or Config()
        self._codebase: Codebase | None = None

    def _attach(self, log: Log) -> None:
        embedder, progress = self._config.embedder, self._config.progress
        self._journal = Journal(log, self._namespace)
        self._embedder = None if embedder is None else GuardedEmbedder(embedder)
        meanings = Meanings(self._journal, self._embedder, progress) if self._embedder else None
        self._search = MemorySearch(self._journal, meanings)

    def ingest_fact(
        self,
        text: str,
        kind: str = "fact",
        *,
        key: str | None = None,
        supersedes: Iterable[str] = (),
        depends_on: Iterable[str] = (),
        authority: int | str = "user",
        scope: str = "global",
        audience: Iterable[str] = (),
        constraint: bool = False,
        at: When | None = None,
        expires: When | None = None,
        source: str | None = None,
    ) -> Written:
        """Remember a fact, durably. It replaces those in `supersedes`, and any with its `key`."""
        return writes.write_fact(
            self._journal,
            text,
            kind,
            key=key,
            supersedes=supersedes,
            depends_on=depends_on,
            authority=authority,
            scope=scope,
            audience=audience,
            constraint=constraint,
            at=at,
            expires=expires,
            source=source,
        )

    def ingest_turn(
        self,
        text: str,
        *,
        speaker: str,
        session: str = "default",
        at: When | None = None,
        scope: str = "global",
        audience: Iterable[str] = (),
    ) -> Written:
        """Remember one turn of a conversation, durably."""
        return writes.write_turn(
            self._journal,
            text,
            speaker=speaker,
            session=session,
            at=at,
            scope=scope,
            audience=audience,
        )

    @contextmanager
    def batch(self) -> Iterator[Self]:
        """Make the block's writes one transaction: all are kept, or none. Other writers wait."""
        with self._journal.writing():
            yield self

    def retrieve(
        self,
        query: str,
        k: int = 5,
        *,
        scopes: Iterable[str] = (),
        roles: Iterable[str] = (),
        now: When | None = None,
    ) -> list[Hit]:
        """The `k` current memories that bear most on the query, best first."""
        return self._search.retrieve(
            checks.query(query),
            checks.number("k", k, 1, MAX_HITS),
            Reader.checked(scopes, roles),
            moments.parse("now", now),
        )

    def build_context(
        self,
        query: str | None = None,
        *,
        focus: str | Iterable[str] | None = None,
        budget: int = 4000,
        gather: str = "adaptive",
        packing: str = "knapsack",
        depth: int | None = None,
        session: str | None = None,
        scopes: Iterable[str] = (),
        roles: Iterable[str] = (),
        now: When | None = None,
    ) -> Context:
        """The memories and source that matter to the query and the focus, in `budget` tokens."""
        request = Request.checked(
            query, focus, budget, gather, packing, depth, session, self._config.count_tokens
        )
        codebase = self._project("focus") if request.focus else self._codebase
        reader, moment = Reader.checked(scopes, roles), moments.parse("now", now)
        return build_context(request, self._search, codebase, reader, moment)

    def update(self, *, rescan: bool = False) -> Update:
        """Bring the code graph up to date. `rescan` also reads files that look unchanged."""
        return self._project("update").update(rescan=rescan)

    def export(self, format: str, path: str | os.PathLike[str]) -> None:
        """Write the code graph to a file. The format is "json"."""
        export_graph(self._project("export"), format, path)

    def status(self) -> Status:
        """What is remembered and indexed. It indexes nothing and loads no model."""
        memory = census(self._journal, self._embedder)
        code = self._codebase.status() if self._codebase else None
        state: GraphState = "unindexed" if code and code.content_root is None else "ready"
        return Status(version=VERSION, graph_state=state, memory=memory, code=code)

    @property
    def frontier(self) -> int:
        """The number of events in this namespace's log."""
        with self._journal.reading() as state:
            return state.frontier

    def close(self) -> None:
        """Write `graph.json` if the code has changed, and let go of the store."""
        self._journal.close()
        if self._codebase:
            refresh_graph_json(self._codebase)
            self._codebase.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _project(self, need: str) -> Codebase:
        if self._codebase is None:
            raise EngrainError(f"{need} needs code. Open the engine with Engine.for_project(root).")
        return self._codebase
