"""The facade: it wires memory, code and context together, and holds no algorithm."""

from __future__ import annotations

import copy
import os
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.files import write_output
from engrain.base.moments import When
from engrain.base.version import VERSION
from engrain.code.checkout import Checkout
from engrain.code.codebase import Codebase, CodeView, Snapshot
from engrain.code.results import Update
from engrain.config import Config
from engrain.context.briefing import Briefing, reminders
from engrain.context.builder import build_context
from engrain.context.cache import LayerCache
from engrain.context.recalling import recalling
from engrain.context.recollection import Recollection
from engrain.context.request import Request
from engrain.context.results import Context
from engrain.enrichment import ingesting, planning, running
from engrain.enrichment.results import Enriched, Plan
from engrain.enrichment.standings import Standings, enrichment_status
from engrain.export.files import export_graph, refresh_exports
from engrain.export.formats import FORMATS
from engrain.memory import forgetting, search, summaries
from engrain.memory.census import census
from engrain.memory.journal import SharedLog
from engrain.memory.results import (
    Compacted,
    Distilled,
    Flushed,
    Forgotten,
    Hit,
    Imported,
    Memory,
    Page,
    Retracted,
    Skill,
    Written,
)
from engrain.memory.space import Spaces
from engrain.memory.vantage import Vantage
from engrain.memory.writer import Writer, writing
from engrain.project import SERVED, Store, open_project_store, open_store, scheme_of
from engrain.questions.explain import explain
from engrain.questions.impact import impact
from engrain.questions.path import call_path
from engrain.questions.query import query
from engrain.questions.remembered import Source, held_by
from engrain.questions.reply import Reply
from engrain.questions.results import CallPath, Explanation, Impact, Matches
from engrain.refining.refiner import Refiner, unflushed
from engrain.skills import writing as skills
from engrain.skills.finding import find_skills
from engrain.skills.preparing import prepared, procedure_of
from engrain.status import Status
from engrain.ties.mentions import mentions_in
from engrain.ties.reading import marked, stale_among, tied_facts, with_conflicts_marked
from engrain.ties.tying import Tying, tying_for_confirming, tying_for_fact
from engrain.transfer import importing, learning, logs, skill_folders, stores

MAX_HITS = 10_000


class Engine:
    """An agent's memory, and optionally a project's code. Safe to share between threads."""

    def __init__(
        self,
        store: Store | None = None,
        *,
        namespace: str = "default",
        config: Config | None = None,
        token: str | None = None,
    ) -> None:
        """Memory alone: in a SQLite file, a PostgreSQL database, a server, or just this process.

        A server needs a `token`, which is ENGRAIN_TOKEN by default.
        """
        self._fit(store)._open(None, store, namespace, config, token)

    @classmethod
    def for_project(
        cls,
        root: str | os.PathLike[str],
        *,
        store: Store | None = None,
        namespace: str = "default",
        config: Config | None = None,
        token: str | None = None,
    ) -> Self:
        """Memory and the code under `root`. With no `store`, the project's own is used."""
        engine = cls.__new__(cls)
        checkout, config = Checkout(root), _checked(config) or Config()
        code = Codebase(checkout, config.progress, config.auto_update)
        engine._fit(store)._open(code, store, namespace, config, token)
        return engine

    def _fit(self, store: Store | None) -> Self:
        if scheme_of(store) in SERVED:
            self.__class__ = _for_a_server(type(self))
        return self

    def _open(
        self,
        code: Codebase | None,
        store: Store | None,
        namespace: str,
        config: Config | None,
        token: str | None = None,
    ) -> None:
        namespace, config = checks.name("namespace", namespace), _checked(config) or Config()
        log = open_project_store(code.checkout) if code and store is None else open_store(store)
        self._begin(
            Spaces(SharedLog(log), config.embedder, config.progress), namespace, code, config
        )

    def _begin(self, spaces: Spaces, namespace: str, code: Codebase | None, config: Config) -> None:
        self._config, self._vantage = config, Vantage(spaces, spaces.get(namespace))
        self._codebase, self._is_view = code, False
        self._layers = LayerCache(code.checkout if code else None)
        self._refiner = Refiner(config.llm, redacts=config.redact) if config.llm else None
        self._relayed: Tying | None = None  # on a server, from a caller who has the code

    # Views. Each shares this engine's connection, models and code, and ends when it is closed.

    def namespace(self, name: str, include: Iterable[str] = ()) -> Self:
        """A view of another namespace, which also reads those in `include`."""
        return self._view(self._vantage.in_namespace(name, include))

    def acting_as(self, authority: int | str = "agent", roles: Iterable[str] = ()) -> Self:
        """A view that sees only what these roles may, and changes nothing above this authority."""
        access = self._vantage.access.narrowed(authority, roles)
        return self._view(replace(self._vantage, access=access))

    def fold_at(self, point: int | When, *, config: Config | None = None) -> Self:
        """A read-only view of memory as it was at a frontier or a time, maybe configured anew."""
        spaces = self._vantage.spaces
        if config := _checked(config):
            spaces = Spaces(spaces.shared, config.embedder, config.progress)
        return self._view(self._vantage.folded_at(point, spaces), config)

    def _view(self, vantage: Vantage, config: Config | None = None) -> Self:
        view = copy.copy(self)
        view._vantage, view._config, view._is_view = vantage, config or self._config, True
        return view

    # Writing. Each call is durable when it returns.

    def ingest_fact(
        self,
        text: str,
        kind: str = "fact",
        *,
        key: str | None = None,
        supersedes: Iterable[str] = (),
        depends_on: Iterable[str] = (),
        about: Iterable[str] = (),
        authority: int | str | None = None,
        scope: str = "global",
        audience: Iterable[str] = (),
        constraint: bool = False,
        at: When | None = None,
        expires: When | None = None,
        source: str | None = None,
    ) -> Written:
        """Remember a fact. The authority is "user" by default, or that of an `acting_as` view."""
        vantage, supersedes = self._vantage, checks.names("supersedes", supersedes)
        mentions = mentions_in(checks.text("text", text)) if self._codebase else []
        tying = tying_for_fact(vantage, self._codebase, mentions, about, key, scope, supersedes)
        tying = self._relayed or tying
        with self._writing() as writer:
            written = writer.fact(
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
                tying=tying,
            )
        return with_conflicts_marked(written, vantage, tying.code)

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
        """Remember one turn of a conversation."""
        with self._writing() as writer:
            return writer.turn(
                text, speaker=speaker, session=session, at=at, scope=scope, audience=audience
            )

    def ingest_skill(
        self,
        name: str,
        steps: str | Iterable[str],
        *,
        description: str = "",
        triggers: Iterable[str] = (),
        tools: Iterable[str] = (),
        about: Iterable[str] = (),
        authority: int | str | None = None,
        scope: str = "global",
        audience: Iterable[str] = (),
        source: str | None = None,
    ) -> Written:
        """Remember how to do something. Other steps under the same name make a revision."""
        procedure = procedure_of(name, steps, description, triggers, tools)
        procedure, tying = prepared(self._vantage, self._codebase, procedure, about, scope)
        with self._writing() as writer:
            return skills.write_skill(
                writer,
                procedure,
                authority=authority,
                scope=scope,
                audience=audience,
                source=source,
                tying=self._relayed or tying,
            )

    def report_outcome(self, id: str, success: bool) -> Skill:
        """Say whether following a skill worked. `id` may also be its name."""
        with self._writing() as writer:
            skill = skills.report_outcome(writer, id, success)
        return marked([skill], self._vantage, self._codebase)[0]

    def distill(
        self,
        path_or_runs: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
        *,
        scope: str = "global",
        audience: Iterable[str] = (),
    ) -> Distilled:
        """Learn skills from an agent's runs. A run that was distilled before adds nothing."""
        self._vantage.access.require_writable()
        return learning.distill(self._writing, path_or_runs, scope, audience, self._config.progress)

    def flush(self) -> Flushed:
        """Put all that waits in this namespace to the language model, and wait for it."""
        vantage = self._vantage
        vantage.access.require_writable()
        if self._refiner is None:
            return unflushed(vantage)
        return self._refiner.flush(vantage.own, vantage.access, self._config.progress)

    def retract(self, id: str) -> Retracted:
        """Withdraw a memory as wrong. It stays in history, and no earlier value comes back."""
        with self._writing() as writer:
            return writer.retract(id)

    def confirm(
        self, id: str, *, about: Iterable[str] = (), authority: int | str | None = None
    ) -> Written:
        """Vouch for a fact as of now, and for the code as it is. `about` replaces its ties."""
        tying = tying_for_confirming(self._vantage, self._codebase, id, about)
        with self._writing() as writer:
            return writer.confirm(id, authority, self._relayed or tying)

    def forget(
        self,
        id: str | Iterable[str] | None = None,
        *,
        key: str | None = None,
        session: str | None = None,
        before: When | None = None,
        everything: bool = False,
    ) -> Forgotten:
        """Erase memories for good: by id, key, conversation or date, or the whole namespace."""
        with self._writing() as writer:
            return forgetting.forget(writer, id, key, session, before, everything)

    def compact(
        self, *, session: str | None = None, before: When | None = None, keep: int = 20
    ) -> Compacted:
        """Summarise the turns from `before`, or else all but each session's latest `keep`."""
        with self._writing() as writer:
            return summaries.compact(writer, session, before, keep)

    def import_file(
        self,
        path: str | os.PathLike[str],
        *,
        session: str | None = None,
        date_order: str | None = None,
    ) -> Imported:
        """Add an exported log, facts as JSON or CSV, chats or skills: all of it, or none."""
        progress = self._config.progress
        if skill_folders.holds_skills(path):
            return skill_folders.import_skills(self._writing, self._vantage, self._codebase, path)
        if stores.holds_a_store(path):
            return stores.import_store(lambda name: self.namespace(name)._writing(), path, progress)
        return importing.import_file(self._writing, path, session, date_order, progress)

    @contextmanager
    def batch(self) -> Iterator[Self]:
        """Make the block's writes one transaction: all are kept, or none. Other writers wait."""
        with self._writing():
            yield self

    def _writing(self) -> AbstractContextManager[Writer]:
        vantage, refer = self._vantage, self._refiner.notice if self._refiner else None
        return writing(vantage.own, vantage.access, redacts=self._config.redact, refer=refer)

    # Reading.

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

    def _context(self, request: Request, view: CodeView | None) -> Context:
        return build_context(request, self._recalling, view, self._cache)

    def _recalling(
        self, request: Request, code: Snapshot | None
    ) -> AbstractContextManager[Recollection]:
        return recalling(request, self._vantage, self._cache, code)

    def _reminders(self, request: Request, given: set[str], code: Snapshot | None) -> Briefing:
        return reminders(request, self._vantage, given, code)

    def _remembering(self) -> Source:
        return partial(held_by, self._vantage)

    @property
    def _cache(self) -> LayerCache | None:
        return self._layers if self._config.layer_cache else None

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

    def _frontier_without_waiting(self) -> int:
        return self._vantage.own.journal.frontier_without_waiting()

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

    def export(
        self,
        format: str,
        path: str | os.PathLike[str],
        *,
        memories: bool = False,
        symbol: str | None = None,
        depth: int | None = None,
    ) -> None:
        """Write the graph in one of its formats, the "log", the whole "store", or "skills".

        `symbol` and `depth` say where a "mermaid" call flow starts, and how far it goes.
        """
        vantage, format = (
            self._vantage,
            checks.choice("format", format, [*FORMATS, "log", "store", "skills"]),
        )
        if format != "mermaid" and (symbol, depth) != (None, None):
            raise EngrainError("Only a mermaid export has a symbol and a depth. Leave them out.")
        if format == "skills":
            return skill_folders.export_skills(vantage, self._codebase, path)
        if format in FORMATS:
            code, pages = self._project("A graph export"), self.memories if memories else None
            return export_graph(code, vantage, format, path, pages, symbol, depth)
        vantage.access.require_owner("export the log")
        journal = vantage.own.journal
        if format == "store":
            chunks = stores.lines(journal.shared)
        else:
            chunks = logs.lines(journal.namespace, journal.records())
        return write_output(path, chunks, spare=journal.shared.location)

    # The code.

    def update(self, *, rescan: bool = False) -> Update:
        """Bring the code graph up to date. `rescan` also reads files that look unchanged."""
        return self._project("update").update(rescan=rescan)

    def query(
        self,
        text: str,
        k: int = 20,
        *,
        kind: str | None = None,
        path: str | None = None,
        budget: int = 4000,
        content_root: str | None = None,
    ) -> Matches:
        """The symbols that have this name, or else those that best match these words."""
        return query(self._code("query", content_root), text, k, kind, path, self._reply(budget))

    def explain(
        self, symbol: str, *, budget: int = 4000, content_root: str | None = None
    ) -> Explanation:
        """A symbol's source, its certain and possible callers, its callees and its relatives."""
        code = self._code("explain", content_root)
        return explain(code, self._vantage, self._remembering(), symbol, self._reply(budget))

    def impact(
        self,
        symbol: str | Iterable[str] | None = None,
        *,
        diff: str | None = None,
        depth: int | None = None,
        budget: int = 4000,
        content_root: str | None = None,
    ) -> Impact:
        """What depends on these symbols, or on all that differs from the git ref `diff`."""
        code, reply = self._project("impact"), self._reply(budget)
        return impact(code, self._remembering(), symbol, diff, depth, content_root, reply)

    def path(
        self, a: str, b: str, *, budget: int = 4000, content_root: str | None = None
    ) -> CallPath:
        """A chain of calls from one symbol to another, or else where the chain breaks."""
        return call_path(self._code("path", content_root), a, b, self._reply(budget))

    # Enrichment. Each call first brings the graph up to date.

    def plan_enrichment(
        self, *, path: str | Iterable[str] = (), budget: int = 20_000, limit: int | None = None
    ) -> Plan:
        """The files that lack a valid enrichment, in chunks of about `budget` tokens."""
        code = self._fresh_code("Enrichment")
        with self._vantage.own.journal.reading() as state:
            return planning.plan(Standings(code, state.enrichments), path, budget, limit)

    def ingest_enrichment(self, fragment: ingesting.Fragment) -> Enriched:
        """Store a fragment, given as a JSON file or a mapping: all of it, or none."""
        return ingesting.ingest(self._writing, self._fresh_code("Enrichment"), fragment)

    def run_enrichment(
        self, *, path: str | Iterable[str] = (), limit: int | None = None, retry: bool = False
    ) -> Enriched:
        """Have the language model enrich the files of the plan, and with `retry` the failed too."""
        self._vantage.access.require_writable()
        if (model := self._config.llm) is None:
            raise EngrainError(
                "No language model is set. Name one in ENGRAIN_LLM or Config(llm=...), or have "
                "your agent follow `engrain enrich plan`."
            )
        code, progress = self._fresh_code("Enrichment"), self._config.progress
        return running.run(self._writing, self._vantage, code, model, path, limit, retry, progress)

    def _fresh_code(self, need: str) -> Snapshot:
        self._project(need).refresh()
        return self._code(need, None)

    def _code(self, need: str, pinned: str | None) -> Snapshot:
        return self._project(need).view(pinned).required()

    def _reply(self, budget: int) -> Reply:
        return Reply(budget, self._config.count_tokens)

    def _project(self, need: str) -> Codebase:
        if self._codebase is None:
            raise EngrainError(f"{need} needs code. Open the engine with Engine.for_project(root).")
        return self._codebase

    def close(self) -> None:
        """Write the exports if the code has changed, and let go. A view has nothing to close."""
        if not self._is_view:
            self._close_memory()
            if self._codebase:
                refresh_exports(self._codebase)
                self._codebase.close()

    def _close_memory(self) -> None:
        self._vantage.spaces.close()
        self._layers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _for_a_server(cls: type[Engine]) -> type[Any]:
    """The class with its memory methods replaced. Those build on this module, so come by name."""
    remote: type[Engine] = pkgutil.resolve_name("engrain.remote.engine:RemoteEngine")
    return remote if cls is Engine else type(cls.__name__, (cls, remote), {})


def _checked(config: Config | None) -> Config | None:
    if config is not None and not isinstance(config, Config):
        raise EngrainError(f"config must be an engrain.Config, not {type(config).__name__}.")
    return config
