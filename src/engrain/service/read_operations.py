"""Operations that read memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec.structs import asdict, replace

from engrain.base.text import escaped, one_line
from engrain.memory.events import AUTHORITIES, GLOBAL, authority_name
from engrain.memory.outcomes import told
from engrain.memory.results import Hit, Memory, Page
from engrain.service.operation import Operation, Workplace, about, as_lines

HITS, STALE_HITS = 5, 50

Scopes = Annotated[tuple[str, ...], about("a scope to read besides the global one", "SCOPE")]
Roles = Annotated[tuple[str, ...], about("a role that the reader holds", "ROLE")]
Now = Annotated[str | None, about("answer with what is true at this time", "TIME")]
Id = Annotated[str, about("a memory's id, such as m12")]


class Recall(Operation[list[Hit]], frozen=True, kw_only=True):
    """Find the current memories that bear on a question."""

    name = "recall"
    positional = ("query",)
    uses = ("include", "at")

    query: Annotated[str | None, about("a question, or some words")] = None
    k: Annotated[int | None, about(f"how many at most: {HITS}, or {STALE_HITS} if stale", "N")] = (
        None
    )
    stale: Annotated[bool, about("only those whose code has changed or gone; needs no query")] = (
        False
    )
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None

    def run(self, place: Workplace) -> list[Hit]:
        engine = place.project() if self.stale else place.memory_beside_code()
        k = (STALE_HITS if self.stale else HITS) if self.k is None else self.k
        hits = engine.retrieve(**asdict(replace(self, k=k)))
        if not hits:
            place.warn_if_empty()
        return hits

    def show(self, result: list[Hit]) -> str:
        return shown(result)

    def remark(self, result: list[Hit]) -> str:
        if self.stale:
            return "Confirm, replace or retract each." if result else "No stale memory was found."
        return "" if result else "No memory matches."


class Get(Operation[Memory], frozen=True, kw_only=True):
    """Show one memory, current or not."""

    name = "get"
    positional = ("id",)
    uses = ("include", "at")

    id: Id

    def run(self, place: Workplace) -> Memory:
        return place.memory_beside_code().get(self.id)

    def show(self, result: Memory) -> str:
        return shown([result])


class History(Operation[list[Memory]], frozen=True, kw_only=True):
    """Show every value that a fact has had, oldest first."""

    name = "history"
    positional = ("id_or_key",)
    uses = ("include", "at")

    id_or_key: Annotated[str, about("a fact's id or its key")]
    scope: Annotated[str, about("the scope of the key")] = GLOBAL

    def run(self, place: Workplace) -> list[Memory]:
        return place.memory_beside_code().history(**asdict(self))

    def show(self, result: list[Memory]) -> str:
        return shown(result)

    def remark(self, result: list[Memory]) -> str:
        return "" if result else "No fact has that key."


class Memories(Operation[Page], frozen=True, kw_only=True):
    """List memories in the order that they were written, a page at a time."""

    name = "memories"
    uses = ("at",)

    kind: Annotated[
        Literal["fact", "identity", "environment", "skill", "turn", "summary"] | None,
        about("only this kind"),
    ] = None
    key: Annotated[str | None, about("only facts with this key")] = None
    source: Annotated[str | None, about("only facts from this source")] = None
    session: Annotated[str | None, about("only this conversation")] = None
    since: Annotated[str | None, about("only from this time on", "TIME")] = None
    before: Annotated[str | None, about("only from before this time", "TIME")] = None
    past: Annotated[bool, about("those that are not current as well")] = False
    scopes: Scopes = ()
    after: Annotated[str | None, about("start after this memory", "ID")] = None
    limit: Annotated[int, about("the size of the page", "N")] = 100

    def run(self, place: Workplace) -> Page:
        return place.memory_beside_code().memories(**asdict(self))

    def show(self, result: Page) -> str:
        return shown(result.items)

    def remark(self, result: Page) -> str:
        if result.next:
            return f"There are more: add --after {result.next}."
        return "" if result.items else "No memory matches."


def shown(memories: Sequence[Memory | Hit]) -> str:
    width = max((len(one_line(memory.id)) for memory in memories), default=0) + 2
    lines, margin = [], " " * width
    for memory in memories:
        speaker = f"{one_line(memory.speaker)}: " if memory.speaker else ""
        text = escaped(memory.text.replace("\r\n", "\n")).strip("\n").replace("\n", f"\n{margin}| ")
        notes = [memory.kind, memory.key and f"key {memory.key}", memory.at.date().isoformat()]
        if isinstance(memory, Hit):
            notes += [f"score {memory.score:.2f}" * bool(memory.score), memory.why]
        else:
            notes += _notes(memory)
        lines.append(f"{one_line(memory.id):{width}}{speaker}{text or '[forgotten]'}")
        lines.append(f"{margin}({one_line(', '.join(filter(None, notes)))})")
        lines += [f"{margin}about {one_line(str(tie))}" for tie in memory.about]
    return as_lines(lines)


def _notes(memory: Memory) -> list[str]:
    named = memory.authority in AUTHORITIES.values()
    authority = authority_name(memory.authority) if named else memory.authority
    notes = {
        f"{memory.status} by {memory.replaced_by}" if memory.replaced_by else memory.status: True,
        f"on the word of {memory.judged_by}": memory.judged_by,
        f"authority {authority}": authority != "user",
        "a constraint": memory.constraint,
        f"session {memory.session}": memory.session,
        f"scope {memory.scope}": memory.scope != GLOBAL,
        f"for {' or '.join(memory.audience)}": memory.audience,
        f"expires {memory.expires and memory.expires.date()}": memory.expires,
        f"from {memory.source}": memory.source,
        f"written by {memory.model}": memory.model,
        told(memory.successes or 0, memory.failures or 0): memory.kind == "skill",
        f"depends on {' '.join(memory.depends_on)}": memory.depends_on and memory.kind != "summary",
    }
    return [note for note, applies in notes.items() if applies]
