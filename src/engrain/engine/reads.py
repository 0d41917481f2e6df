"""The methods that read memory, and build contexts."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import AbstractContextManager

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.moments import When
from engrain.base.version import VERSION
from engrain.code.codebase import CodeView, Snapshot
from engrain.context.briefing import Briefing, reminders
from engrain.context.builder import build_context
from engrain.context.cache import LayerCache
from engrain.context.recalling import recalling
from engrain.context.recollection import Recollection
from engrain.context.request import Request
from engrain.context.results import Context
from engrain.engine.core import Core
from engrain.enrichment.standings import enrichment_status
from engrain.memory import search
from engrain.memory.census import census
from engrain.memory.results import (
    Hit,
    Memory,
    Page,
    Skill,
)
from engrain.skills.finding import find_skills
from engrain.status import Status
from engrain.ties.reading import marked, stale_among, tied_facts

MAX_HITS = 10_000


class Reads(Core):
    def retrieve(
        self,
        query: str | None = None,
        k: int = 5,
        *,
        stale: bool = False,
        scopes: Iterable[str] = (),
        roles: Iterable[str] = (),
        now: When | None = None,
    ) -> list[Hit]:
        """The `k` current memories that bear most on the query, best first.

        With `stale`, only those whose code has changed or gone, and the query is optional.
        """
        vantage, k = self._vantage, checks.number("k", k, 1, MAX_HITS)
        reader, when = vantage.access.reader(scopes, roles), vantage.now(now)
        if stale:
            codebase = self._project("stale")
            return stale_among(tied_facts(vantage, query, reader, when), codebase, k)
        if query is None:
            raise EngrainError("Say what to recall: give a query, or ask for the stale memories.")
        hits = search.retrieve(vantage, checks.query(query), k, reader, when)
        return marked(hits, vantage, self._codebase)

    def find_skills(
        self,
        task: str | None = None,
        k: int = 3,
        *,
        scopes: Iterable[str] = (),
        roles: Iterable[str] = (),
        now: When | None = None,
    ) -> list[Skill]:
        """The `k` skills that best fit the task; with no task, those with the best records."""
        vantage, k = self._vantage, checks.number("k", k, 1, MAX_HITS)
        found = find_skills(
            vantage, task, k, vantage.access.reader(scopes, roles), vantage.now(now)
        )
        return marked(found, vantage, self._codebase)

    def build_context(
        self,
        query: str | None = None,
        *,
        focus: str | Iterable[str] | None = None,
        path: str | Iterable[str] | None = None,
        budget: int = 4000,
        gather: str = "adaptive",
        packing: str = "knapsack",
        depth: int | None = None,
        session: str | None = None,
        scopes: Iterable[str] = (),
        roles: Iterable[str] = (),
        now: When | None = None,
        content_root: str | None = None,
    ) -> Context:
        """The memories and source that matter to the query and the focus, in `budget` tokens."""
        vantage, config = self._vantage, self._config
        who, when = vantage.access.reader(scopes, roles), vantage.now(now)
        count = config.count_tokens
        request = Request.checked(
            query, focus, budget, gather, packing, depth, session, who, when, count, path
        )
        needs = {"focus": request.focus, "path": request.paths, "content_root": content_root}
        need = next((name for name, value in needs.items() if value not in (None, ())), "")
        view = self._project(need).view(content_root) if need or self._codebase else None
        return self._context(request, view)

    def get(self, id: str) -> Memory:
        """One memory, current or not."""
        space, own_id = self._vantage.locate(id)
        with self._vantage.records(space) as records:
            memory = records.get(own_id)
        return marked([memory], self._vantage, self._codebase)[0]

    def history(self, id_or_key: str, *, scope: str = "global") -> list[Memory]:
        """Every value that a key, or a fact and those it replaced or lost to, has had, in order."""
        space, name = self._vantage.locate(id_or_key)
        with self._vantage.records(space) as records:
            values = records.history(name, scope)
        return marked(values, self._vantage, self._codebase)

    def memories(
        self,
        *,
        kind: str | None = None,
        key: str | None = None,
        source: str | None = None,
        session: str | None = None,
        since: When | None = None,
        before: When | None = None,
        past: bool = False,
        scopes: Iterable[str] = (),
        after: str | None = None,
        limit: int = 100,
    ) -> Page:
        """A page of the current memories in the order written; with `past`, of all of them."""
        fields = {"key": key, "source": source, "session": session}
        with self._vantage.records() as records:
            page = records.page(kind, fields, since, before, past, scopes, after, limit)
        return Page(items=tuple(marked(page.items, self._vantage, self._codebase)), next=page.next)

    @property
    def frontier(self) -> int:
        """The number of events in this namespace's log."""
        with self._vantage.own.journal.reading() as state:
            return state.frontier

    def status(self) -> Status:
        """What is remembered and indexed. It indexes nothing and loads no model."""
        memory = census(self._vantage, self._config.llm.name if self._config.llm else None)
        building = self._codebase.building if self._codebase else None
        code = self._codebase.status() if self._codebase else None
        is_ready = code is None or code.content_root is not None
        return Status(
            version=VERSION,
            graph_state="ready" if is_ready else "building" if building else "unindexed",
            progress=None if is_ready else building,
            content_root=code.content_root if code else None,
            memory=memory,
            code=code,
            enrichment=enrichment_status(self._vantage, self._codebase),
            layer_cache=self._layers.status(),
        )

    def _context(self, request: Request, view: CodeView | None) -> Context:
        return build_context(request, self._recalling, view, self._cache)

    def _recalling(
        self, request: Request, code: Snapshot | None
    ) -> AbstractContextManager[Recollection]:
        return recalling(request, self._vantage, self._cache, code)

    def _reminders(self, request: Request, given: set[str], code: Snapshot | None) -> Briefing:
        return reminders(request, self._vantage, given, code)

    @property
    def _cache(self) -> LayerCache | None:
        return self._layers if self._config.layer_cache else None

    def _frontier_without_waiting(self) -> int:
        return self._vantage.own.journal.frontier_without_waiting()
