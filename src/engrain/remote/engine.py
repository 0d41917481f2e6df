"""The methods of an `Engine` that a server answers. The code, if there is any, stays here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, Self, TypeVar

from msgspec.structs import replace

from engrain.base import checks, moments
from engrain.base.errors import EngrainError, ForbiddenError, logger
from engrain.base.files import read_bytes
from engrain.base.moments import When
from engrain.code.codebase import Codebase, CodeView, Snapshot
from engrain.config import Config, estimate_tokens
from engrain.context.briefing import Briefing
from engrain.context.request import Request
from engrain.context.results import Context
from engrain.engine import Engine
from engrain.engine.reads import MAX_HITS
from engrain.memory import results
from engrain.memory.results import Hit, Memory, Page, Skill, Written
from engrain.project import Store
from engrain.questions.remembered import Source, among
from engrain.remote import skills, wire
from engrain.remote.connection import Connection
from engrain.remote.parcels import Parcel, Unpacked, marked
from engrain.remote.tying import written_with_ties
from engrain.skills.preparing import mentioned_in, procedure_of
from engrain.status import Status
from engrain.ties.mentions import mentions_in
from engrain.ties.reading import Shown, Tied, checkable, stale_among
from engrain.transfer.skill_folders import holds_skills
from engrain.transfer.stores import holds_a_store

Result = TypeVar("Result")

_LISTS = {"about", "audience", "depends_on", "roles", "scopes", "supersedes"}


class RemoteEngine(Engine):
    """Its own vantage is on an empty store, and serves to check and to keep a view's settings.

    A method takes its keywords as they come, and the server checks them.
    """

    def _open(
        self,
        code: Codebase | None,
        store: Store | None,
        namespace: str,
        config: Config | None,
        token: str | None = None,
    ) -> None:
        super()._open(code, ":memory:", namespace, config)
        self._connection = Connection(str(store), token)
        self._past: tuple[str, wire.Frontier] | None = None  # with the namespace that was folded
        if not self._config.redact:
            logger.warning("Whether secrets are redacted is the server's choice.")

    def fold_at(self, point: int | When, *, config: Config | None = None) -> Self:
        if isinstance(point, int):
            checks.number("The frontier", point, 0, self.frontier)
        else:
            if (moment := moments.parse("The time", point)) is None:
                raise EngrainError("fold_at needs a frontier or a time.")
            limit = self._past and moments.parse("The time", self._past[1].moment)
            point = moments.as_datetime(min(moment, limit or moment)).isoformat()
        address = replace(self._address(), at=str(point))
        past = self._connection.call("client frontier", address, {}, wire.Frontier)
        view = super().fold_at(0, config=config)
        view._past = (address.namespace or "") * isinstance(point, int), past
        return view

    def ingest_fact(self, text: str, kind: str = "fact", **given: Any) -> Written:
        mentions = mentions_in(checks.text("text", text)) if self._codebase else []
        given["constraint"] = bool(given.get("constraint"))
        return self._tied("remember", {"text": text, "kind": kind, **given}, mentions)

    def ingest_turn(self, text: str, **given: Any) -> Written:
        return self._call("turn", Written, text=text, **given)

    def ingest_skill(self, name: str, steps: str | Iterable[str], **given: Any) -> Written:
        lists = given.pop("triggers", ()), given.pop("tools", ())
        own = procedure_of(name, steps, given.pop("description", ""), *lists)
        fields = "name", "steps", "description", "triggers", "tools"
        given |= {field: getattr(own, field) for field in fields}
        return self._tied("skills add", given, mentioned_in(own) if self._codebase else [])

    def confirm(self, id: str, **given: Any) -> Written:
        return self._tied("confirm", {"id": id, **given}, [])

    def report_outcome(self, id: str, success: bool) -> Skill:
        if not isinstance(success, bool):
            raise EngrainError("success must be True or False.")
        outcome = "success" if success else "failure"
        return self._marked([self._call("skills report", Skill, id=id, outcome=outcome)])[0]

    def distill(
        self, path_or_runs: str | os.PathLike[str] | Iterable[Mapping[str, Any]], **given: Any
    ) -> results.Distilled:
        from engrain.transfer.traces import distillation_of

        found = distillation_of(path_or_runs, self._config.progress)
        return self._call("client learn", results.Distilled, found=found, **given)

    def flush(self) -> results.Flushed:
        return self._call("flush", results.Flushed)

    def retract(self, id: str) -> results.Retracted:
        return self._call("retract", results.Retracted, id=id)

    def forget(self, id: str | Iterable[str] | None = None, **given: Any) -> results.Forgotten:
        return self._call("forget", results.Forgotten, id=checks.names("id", id), **given)

    def compact(self, **given: Any) -> results.Compacted:
        return self._call("compact", results.Compacted, **given)

    def import_file(self, path: str | os.PathLike[str], **given: Any) -> results.Imported:
        if holds_skills(path):
            return skills.import_skills(self, self._codebase, path)
        if holds_a_store(path):
            raise ForbiddenError("A server does not take in a store. Name its database instead.")
        content = read_bytes(path, wire.MAX_BODY_BYTES * 2 // 3)
        return self._call(
            "client import", results.Imported, name=Path(path).name, content=content, **given
        )

    def batch(self) -> NoReturn:
        raise EngrainError("A server has no batches. Write one at a time, or use import_file.")

    def retrieve(
        self, query: str | None = None, k: int = 5, *, stale: bool = False, **given: Any
    ) -> list[Hit]:
        if not stale:
            return self._marked(self._asked("recall", list[Hit], query=query, k=k, **given))
        codebase, k = self._project("stale"), checks.number("k", k, 1, MAX_HITS)
        return stale_among(
            self._asked("client tied", list[Tied], query=query, **given), codebase, k
        )

    def find_skills(self, task: str | None = None, k: int = 3, **given: Any) -> list[Skill]:
        if task is not None:
            return self._marked(self._asked("skills find", list[Skill], task=task, k=k, **given))
        return self._marked(self._asked("skills list", list[Skill], k=k, **given))

    def get(self, id: str) -> Memory:
        return self._marked([self._call("get", Memory, id=id)])[0]

    def history(self, id_or_key: str, **given: Any) -> list[Memory]:
        return self._marked(self._call("history", list[Memory], id_or_key=id_or_key, **given))

    def memories(self, **given: Any) -> Page:
        page = self._call("memories", Page, **given)
        return replace(page, items=tuple(self._marked(page.items)))

    @property
    def frontier(self) -> int:
        return self._call("client frontier", wire.Frontier).frontier

    def status(self) -> Status:
        memory = replace(self._call("status", Status).memory, store=self._connection.url)
        return replace(super().status(), memory=memory, enrichment=None)

    def export(self, format: str, path: str | os.PathLike[str], **given: Any) -> None:
        if format in ("log", "store"):
            raise EngrainError(
                "A server does not give out its log. Name its database as the store."
            )
        if format == "skills":
            return skills.export_skills(self, path)
        return super().export(format, path, **given)

    # What the methods above, and those that are inherited, rest on.

    def _context(self, request: Request, view: CodeView | None) -> Context:
        if view is None and request.count_tokens is estimate_tokens:
            return self._asked("context", Context, **_fields(request), packing=request.packing)
        return super()._context(request, view)

    @contextmanager
    def _recalling(self, request: Request, code: Snapshot | None) -> Iterator[Unpacked]:
        more = {"has_focus": bool(request.focus), "has_code": code is not None}
        yield Unpacked(self._asked("client offers", Parcel, **_fields(request), **more), code)

    def _reminders(self, request: Request, given: set[str], code: Snapshot | None) -> Briefing:
        briefing = self._asked(
            "client reminders", Briefing, **_fields(request), given=sorted(given)
        )
        ids = [own for own in briefing.ids if not own.startswith("-")]
        for about in self._anchors(ids).values() if code and ids else ():
            briefing = replace(briefing, text=marked(briefing.text, about, code))
        return briefing

    def _frontier_without_waiting(self) -> int:
        return self.frontier

    def _remembering(self) -> Source:
        return partial(among, lambda: self._asked("client tied", list[Tied]))

    def _fresh_code(self, need: str) -> NoReturn:
        raise EngrainError(
            f"{need} needs the store itself, and a server keeps none. Name a database."
        )

    def _close_memory(self) -> None:
        self._connection.close()
        super()._close_memory()

    def _writing(self) -> AbstractContextManager[Any]:
        raise NotImplementedError  # nothing may go to the empty store

    def _tied(self, name: str, given: dict[str, Any], mentions: Sequence[str]) -> Written:
        about, values = given.pop("about", ()), _listed(given)
        send: Callable[..., Written] = partial(self._call, name, Written, **values)
        written, code = written_with_ties(send, name == "confirm", self._codebase, mentions, about)
        (written,) = self._marked([written], code)
        return replace(written, conflicts=tuple(self._marked(written.conflicts, code)))

    def _marked(self, memories: Sequence[Shown], code: Snapshot | None = None) -> list[Shown]:
        if not (code := code or checkable(memories, self._codebase)):
            return list(memories)
        anchors = self._anchors([own.id for own in memories if own.about])
        return [replace(own, about=code.locator.ties(anchors.get(own.id, ()))) for own in memories]

    def _anchors(self, ids: list[str]) -> dict[str, Any]:
        return self._call("client anchors", wire.AnchorsById, ids=ids) if ids else {}

    def _asked(self, name: str, result: type[Result], /, **given: Any) -> Result:
        """As with a plain engine, a search holds only the roles that it names."""
        address = self._address()
        if address.role is None:
            address = replace(address, role=checks.names("roles", given.get("roles")) or ("",))
        return self._connection.call(name, address, _listed(given), result)

    def _call(self, name: str, result: type[Result], /, **given: Any) -> Result:
        return self._connection.call(name, self._address(), _listed(given), result)

    def _address(self) -> wire.Address:
        access, (own, *included) = self._vantage.access, self._vantage.readable
        namespace, at = own.journal.namespace, None
        if self._past:
            folded, past = self._past
            at = str(past.frontier) if folded == namespace else past.moment
        return wire.Address(
            namespace=namespace,
            include=tuple(space.journal.namespace for space in included),
            at=at,
            authority=None if access.is_owner else str(access.ceiling),
            role=None if access.is_owner else access.roles or ("",),
        )


def _listed(given: dict[str, Any]) -> dict[str, Any]:
    lists = {name: checks.names(name, given[name]) for name in given.keys() & _LISTS}
    return given | lists


def _fields(request: Request) -> dict[str, Any]:
    now = None if request.now is None else moments.as_datetime(request.now)
    fields = {
        name: getattr(request, name) for name in ("query", "budget", "gather", "depth", "session")
    }
    return fields | request.reader._asdict() | {"now": now}
