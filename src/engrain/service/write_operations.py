"""Operations that change memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from msgspec.structs import asdict

from engrain.base.text import counted, one_line
from engrain.memory.events import FactKind
from engrain.memory.results import Compacted, Flushed, Forgotten, Retracted, Written
from engrain.service.operation import Operation, Workplace, about, as_lines
from engrain.service.read_operations import Id, shown

Authority = Annotated[
    str | None, about("tool, agent, user (the default), policy or a number", "WHO")
]

Symbols = Annotated[tuple[str, ...], about("a symbol or file that it is about", "SYMBOL")]
Source = Annotated[str | None, about("where it came from")]

_IDS_SHOWN = 10
OUTCOMES = {
    "current": "Remembered {id}",
    "restated": "Already known as {id}",
    "outranked": "Kept {id} in history only: {lost_to} has more authority",
    "superseded": "Kept {id} in history only: a later fact has replaced it",
    "scheduled": "Remembered {id}, which is not current until its date",
    "expired": "Kept {id} in history only: it has already expired",
    "withheld": "Remembered {id}, but withheld: a fact that it depends on no longer holds",
}


class Remember(Operation[Written], frozen=True, kw_only=True):
    """Store a fact."""

    name = "remember"
    positional = ("text",)
    uses = ("no_redact",)
    writes = True

    text: Annotated[str, about("the fact, as a sentence that makes sense by itself")]
    kind: Annotated[FactKind, about("identity and environment go into every context")] = "fact"
    key: Annotated[str | None, about("what the fact settles; replaces the last with this key")] = (
        None
    )
    supersedes: Annotated[tuple[str, ...], about("a fact that this one replaces", "ID")] = ()
    depends_on: Annotated[tuple[str, ...], about("a fact that this one rests on", "ID")] = ()
    about: Symbols = ()
    authority: Authority = None
    scope: Annotated[str, about("only readers who name this scope see the fact")] = "global"
    audience: Annotated[tuple[str, ...], about("a role that may see the fact", "ROLE")] = ()
    constraint: Annotated[bool, about("a rule, packed first into every context")] = False
    at: Annotated[str | None, about("when it became true, if not now", "TIME")] = None
    expires: Annotated[str | None, about("when it stops being true", "TIME")] = None
    source: Source = None

    def run(self, place: Workplace) -> Written:
        engine = place.project() if self.about else place.memory_beside_code()
        if (written := engine.ingest_fact(**asdict(self))).conflicts:
            place.warn_of_waiting()
        return written

    def show(self, result: Written) -> str:
        return outcome_of(result, OUTCOMES[result.status])


class AddTurn(Operation[Written], frozen=True, kw_only=True):
    """Store one turn of a conversation."""

    name = "turn"
    positional = ("speaker", "text")
    uses = ("no_redact",)
    writes = True

    speaker: Annotated[str, about("who said it, such as user or assistant")]
    text: Annotated[str, about("what was said")]
    session: Annotated[str, about("the conversation")] = "default"
    at: Annotated[str | None, about("when it was said, if not now", "TIME")] = None
    scope: Annotated[str, about("only readers who name this scope see it")] = "global"
    audience: Annotated[tuple[str, ...], about("a role that may see it", "ROLE")] = ()

    def run(self, place: Workplace) -> Written:
        return place.memory().ingest_turn(**asdict(self))

    def show(self, result: Written) -> str:
        return outcome_of(result, OUTCOMES[result.status])


class Confirm(Operation[Written], frozen=True, kw_only=True):
    """Vouch for a fact as of now, which raises it to your authority and ends its review."""

    name = "confirm"
    positional = ("id",)
    writes = True

    id: Id
    about: Annotated[tuple[str, ...], about("tie it to this code instead", "SYMBOL")] = ()
    authority: Authority = None

    def run(self, place: Workplace) -> Written:
        engine = place.project() if self.about else place.memory_beside_code()
        return engine.confirm(**asdict(self))

    def show(self, result: Written) -> str:
        confirmed = result.status == "current"
        return outcome_of(result, "Confirmed {id}" if confirmed else OUTCOMES[result.status])


class Retract(Operation[Retracted], frozen=True, kw_only=True):
    """Withdraw a memory as wrong. It stays in history."""

    name = "retract"
    positional = ("id",)
    writes = True

    id: Id

    def run(self, place: Workplace) -> Retracted:
        return place.memory().retract(self.id)

    def show(self, result: Retracted) -> str:
        resting = (
            f" Withheld, as they rest on it: {_ids(result.withheld)}." if result.withheld else ""
        )
        revived = f" Current again: {_ids(result.revived)}." if result.revived else ""
        return f"Retracted {result.id}.{resting}{revived}\n"


class Forget(Operation[Forgotten], frozen=True, kw_only=True):
    """Erase memories for good, from the disk and from history."""

    name = "forget"
    positional = ("id",)
    writes = True

    id: Annotated[tuple[str, ...], about("the memories to erase")] = ()
    key: Annotated[str | None, about("erase every value that this key has had")] = None
    session: Annotated[str | None, about("erase this conversation")] = None
    before: Annotated[str | None, about("erase all that is dated before this time", "TIME")] = None
    everything: Annotated[bool, about("erase the whole namespace")] = False

    def run(self, place: Workplace) -> Forgotten:
        return place.memory().forget(**asdict(self))

    def show(self, result: Forgotten) -> str:
        lines = [f"Forgot {_ids(result.ids)}." if result.ids else "There was nothing to forget."]
        if result.repeated_in:
            lines.append(f"The same text is still in {_ids(result.repeated_in)}.")
        if result.other_values:
            lines.append(f"Other values of it are still in history: {_ids(result.other_values)}.")
        return as_lines(lines)


class Compact(Operation[Compacted], frozen=True, kw_only=True):
    """Summarise old turns. The turns themselves stay findable."""

    name = "compact"
    writes = True

    session: Annotated[str | None, about("only this conversation")] = None
    before: Annotated[str | None, about("summarise the turns before this time", "TIME")] = None
    keep: Annotated[int, about("or else all but this many of each conversation", "N")] = 20

    def run(self, place: Workplace) -> Compacted:
        result = place.memory().compact(**asdict(self))
        place.warn_of_waiting()
        return result

    def show(self, result: Compacted) -> str:
        if not result.summaries:
            return "No turns were old enough to summarise.\n"
        return f"Summarised {counted(result.turns, 'turn')} as {_ids(result.summaries)}.\n"


class Flush(Operation[Flushed], frozen=True, kw_only=True):
    """Put all that waits to the language model, and wait for it."""

    name = "flush"
    uses = ("no_redact",)
    writes = True

    def run(self, place: Workplace) -> Flushed:
        return place.memory().flush()

    def show(self, result: Flushed) -> str:
        seen = counted(result.reviewed, "memory", "memories")
        lines = {
            f"The model has seen {seen}.": result.reviewed,
            f"It wrote {_ids(result.written)}.": result.written,
            f"It replaced {_ids(result.replaced)}.": result.replaced,
            f"Rejected by the checks: {counted(result.rejected, 'suggestion')}.": result.rejected,
            f"{result.waiting:,} still waiting. {one_line(result.failure or '')}": result.waiting,
        }
        return as_lines([line for line, applies in lines.items() if applies] or ["Nothing waits."])

    def is_negative(self, result: Flushed) -> bool:
        return bool(result.waiting)


def outcome_of(result: Written, form: str) -> str:
    replacing = f", replacing {_ids(result.replaced)}" if result.replaced else ""
    said = form.format(id=result.id, lost_to=result.lost_to or "another fact") + f"{replacing}.\n"
    said += as_lines([f"It is about {one_line(str(tie))}." for tie in result.about])
    if result.redacted:
        said += f"Redacted before storing: {', '.join(result.redacted)}.\n"
    said += as_lines([one_line(warning) for warning in result.warnings])
    if result.conflicts:
        said += "It resembles these, which stay current. Retract any that it contradicts:\n"
    return said + shown(result.conflicts)


def _ids(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
    return ", ".join(ids[:_IDS_SHOWN]) + more
