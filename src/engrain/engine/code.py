"""The methods on a project's code: updating it, asking about it and enriching it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

from engrain.base.errors import EngrainError
from engrain.code.codebase import Snapshot
from engrain.code.results import Update
from engrain.engine.core import Core
from engrain.enrichment import ingesting, planning, running
from engrain.enrichment.results import Enriched, Plan
from engrain.enrichment.standings import Standings
from engrain.questions.explain import explain
from engrain.questions.impact import impact
from engrain.questions.path import call_path
from engrain.questions.query import query
from engrain.questions.remembered import Source, held_by
from engrain.questions.reply import Reply
from engrain.questions.results import CallPath, Explanation, Impact, Matches


class Code(Core):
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

    def _remembering(self) -> Source:
        return partial(held_by, self._vantage)

    def _fresh_code(self, need: str) -> Snapshot:
        self._project(need).refresh()
        return self._code(need, None)

    def _code(self, need: str, pinned: str | None) -> Snapshot:
        return self._project(need).view(pinned).required()

    def _reply(self, budget: int) -> Reply:
        return Reply(budget, self._config.count_tokens)
