"""What Engrain's own client asks of a server, so that files and code can stay with the client."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, TypeVar

from msgspec import field

from engrain.base import checks, moments
from engrain.base.anchors import About
from engrain.base.errors import EngrainError
from engrain.base.progress import unreported
from engrain.context.briefing import Briefing
from engrain.context.recalling import recalling
from engrain.context.request import Request
from engrain.engine import Engine
from engrain.memory.records import MAX_PAGE
from engrain.memory.results import Distilled, Imported
from engrain.remote.parcels import Parcel, packed
from engrain.remote.wire import Frontier
from engrain.service.context_operations import Budget, Depth, Gather
from engrain.service.operation import Operation, Workplace, about
from engrain.service.read_operations import Now, Roles, Scopes
from engrain.service.skill_operations import Audience, Scope
from engrain.service.transfer_operations import DateOrder
from engrain.skills.drafts import Distillation
from engrain.ties.reading import Tied, anchors_of, tied_facts
from engrain.transfer import importing, learning

Result = TypeVar("Result")
Query = Annotated[str | None, about("the question")]
Ids = Annotated[tuple[str, ...], about("memories' ids")]

MAX_ROWS, MAX_DRAFTS = 20_000, 1_000  # others wait while a request is at work

_UUID_BYTES = 16


class _Asking(Operation[Result], frozen=True, kw_only=True):
    query: Query = None
    budget: Budget = 4000
    gather: Gather = "adaptive"
    depth: Depth = None
    session: Annotated[str | None, about("the conversation under way")] = None
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None
    has_focus: Annotated[bool, about("the caller has a focus in its code")] = False

    def request(self, engine: Engine) -> Request:
        vantage, focus = engine._vantage, ["the caller's"] * self.has_focus
        reader, now = vantage.access.reader(self.scopes, self.roles), vantage.now(self.now)
        how = self.budget, self.gather, "greedy", self.depth, self.session, reader, now
        return Request.checked(self.query, focus, *how, engine._config.count_tokens)


class Offers(_Asking[Parcel], frozen=True, kw_only=True):
    """The memories that could go into a context, for the caller to pack."""

    name = "client offers"

    has_code: Annotated[bool, about("send the facts about code as well")] = False

    def run(self, place: Workplace) -> Parcel:
        request = self.request(engine := place.memory())
        with recalling(request, engine._vantage, None, None) as memories:
            return packed(memories, request, with_ties=self.has_code and request.is_asking)


class Reminders(_Asking[Briefing], frozen=True, kw_only=True):
    """The memories that plainly bear on a prompt."""

    name = "client reminders"

    given: Ids = ()

    def run(self, place: Workplace) -> Briefing:
        engine = place.memory()
        return engine._reminders(self.request(engine), set(self.given), None)


class TiedFacts(Operation[list[Tied]], frozen=True, kw_only=True):
    """The current facts about code, with their anchors."""

    name = "client tied"

    query: Query = None
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None

    def run(self, place: Workplace) -> list[Tied]:
        vantage = place.memory()._vantage
        reader = vantage.access.reader(self.scopes, self.roles)
        return tied_facts(vantage, self.query, reader, vantage.now(self.now))


class Anchors(Operation[Mapping[str, About]], frozen=True, kw_only=True):
    """The anchors of these memories."""

    name = "client anchors"

    ids: Ids

    def run(self, place: Workplace) -> Mapping[str, About]:
        checks.number("The number of ids", len(self.ids), 0, MAX_PAGE)
        vantage = place.memory()._vantage
        return {own: anchors_of(vantage, own) for own in self.ids}


class ShowFrontier(Operation[Frontier], frozen=True, kw_only=True):
    """The number of events in the namespace."""

    name = "client frontier"

    def run(self, place: Workplace) -> Frontier:
        engine = place.memory()
        moment = engine._vantage.moment
        time = None if moment is None else moments.as_datetime(moment).isoformat()
        return Frontier(engine.frontier, time)


class ImportContent(Operation[Imported], frozen=True, kw_only=True):
    """Add facts or chats from the bytes of a file."""

    name = "client import"
    writes = True

    title: Annotated[str, about("what the file is called")] = field(name="name")
    content: Annotated[bytes, about("its bytes")]
    session: Annotated[str | None, about("the name to give a chat")] = None
    date_order: DateOrder = None

    def run(self, place: Workplace) -> Imported:
        name, writing = checks.name("name", self.title), place.memory()._writing
        return importing.import_file(
            writing, name, self.session, self.date_order, unreported, self.content, MAX_ROWS
        )


class Learn(Operation[Distilled], frozen=True, kw_only=True):
    """Store the skills that the caller has distilled from its own logs."""

    name = "client learn"
    writes = True

    found: Annotated[Distillation, about("the drafts")]
    scope: Scope = "global"
    audience: Audience = ()

    def run(self, place: Workplace) -> Distilled:
        scope, audience = checks.name("scope", self.scope), checks.names("audience", self.audience)
        runs = [run for draft in self.found.drafts for run in draft.runs]
        checks.number("The number of skills", len(self.found.drafts), 0, MAX_DRAFTS)
        checks.number("The number of runs", len(runs), 0, MAX_ROWS)
        for run in runs:
            if len(run.digest) != _UUID_BYTES or not run.place.strip():
                raise EngrainError(
                    "A run needs a place, and a digest of 16 bytes. Distil it again."
                )
        with place.memory()._writing() as writer:
            return learning.learn(writer, self.found, scope, audience, unreported)
