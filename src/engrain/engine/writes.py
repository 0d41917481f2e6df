"""The methods that change memory. Each is durable when it returns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Self

from engrain.base import checks
from engrain.base.moments import When
from engrain.engine.core import Core
from engrain.memory import forgetting, summaries
from engrain.memory.results import (
    Compacted,
    Flushed,
    Forgotten,
    Retracted,
    Skill,
    Written,
)
from engrain.refining.refiner import unflushed
from engrain.skills import writing as skills
from engrain.skills.preparing import prepared, procedure_of
from engrain.ties.mentions import mentions_in
from engrain.ties.reading import marked, with_conflicts_marked
from engrain.ties.tying import tying_for_confirming, tying_for_fact


class Writes(Core):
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

    @contextmanager
    def batch(self) -> Iterator[Self]:
        """Make the block's writes one transaction: all are kept, or none. Other writers wait."""
        with self._writing():
            yield self
