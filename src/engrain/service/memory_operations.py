"""Operations that write and search memory."""

from __future__ import annotations

from typing import Annotated

from msgspec.structs import asdict

from engrain.base.text import escaped, one_line
from engrain.memory.events import FactKind
from engrain.memory.results import Hit, Written
from engrain.service.operation import Operation, Workplace, about

Scopes = Annotated[tuple[str, ...], about("a scope to read besides the global one", "SCOPE")]
Roles = Annotated[tuple[str, ...], about("a role that the reader holds", "ROLE")]
Now = Annotated[str | None, about("answer as of this time", "TIME")]

_OUTCOMES = {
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

    text: Annotated[str, about("the fact, as a sentence that makes sense by itself")]
    kind: Annotated[FactKind, about("identity and environment go into every context")] = "fact"
    key: Annotated[str | None, about("what the fact settles; replaces the last with this key")] = (
        None
    )
    supersedes: Annotated[tuple[str, ...], about("a fact that this one replaces", "ID")] = ()
    depends_on: Annotated[tuple[str, ...], about("a fact that this one rests on", "ID")] = ()
    authority: Annotated[str, about("tool, agent, user, policy or a number", "WHO")] = "user"
    scope: Annotated[str, about("only readers who name this scope see the fact")] = "global"
    audience: Annotated[tuple[str, ...], about("a role that may see the fact", "ROLE")] = ()
    constraint: Annotated[bool, about("a rule, packed first into every context")] = False
    at: Annotated[str | None, about("when it became true, if not now", "TIME")] = None
    expires: Annotated[str | None, about("when it stops being true", "TIME")] = None
    source: Annotated[str | None, about("where it came from")] = None

    def run(self, place: Workplace) -> Written:
        return place.memory().ingest_fact(**asdict(self))

    def show(self, result: Written) -> str:
        replacing = f", replacing {', '.join(result.replaced)}" if result.replaced else ""
        return f"{_OUTCOMES[result.status].format(**asdict(result))}{replacing}.\n"


class Recall(Operation[list[Hit]], frozen=True, kw_only=True):
    """Find the current memories that bear on a question."""

    name = "recall"
    positional = ("query",)

    query: Annotated[str, about("a question, or some words")]
    k: Annotated[int, about("how many memories at most", "N")] = 5
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None

    def run(self, place: Workplace) -> list[Hit]:
        return place.memory().retrieve(**asdict(self))

    def show(self, result: list[Hit]) -> str:
        width = max((len(hit.id) for hit in result), default=0) + 2
        lines = []
        for hit in result:
            speaker = f"{one_line(hit.speaker)}: " if hit.speaker else ""
            text = escaped(hit.text.replace("\r\n", "\n")).strip("\n")
            notes = [hit.kind, hit.at.date().isoformat(), f"score {hit.score:.2f}", hit.why]
            if hit.key:
                notes.insert(1, f"key {hit.key}")
            lines.append(hit.id.ljust(width) + speaker + text.replace("\n", f"\n{'':{width}}| "))
            lines.append(f"{'':{width}}({one_line(', '.join(notes))})")
        return "".join(f"{line}\n" for line in lines)

    def remark(self, result: list[Hit]) -> str:
        return "" if result else "No memory matches."
