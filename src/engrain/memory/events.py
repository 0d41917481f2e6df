"""The events of the log. Their JSON is the stored format: add to it, and never change it."""

from __future__ import annotations

import re
import reprlib
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from engrain.base import checks, enrichments
from engrain.base.anchors import About
from engrain.base.errors import EngrainError
from engrain.base.procedures import Procedure, written_out

FactKind = Literal["fact", "identity", "environment"]
FACT_KINDS: tuple[FactKind, ...] = get_args(FactKind)
KINDS = (*FACT_KINDS, "skill", "turn", "summary")

GLOBAL = "global"
AUTHORITIES = {"tool": 10, "agent": 20, "user": 30, "policy": 90}
MAX_AUTHORITY = 1_000_000

_ROLES = {
    **dict.fromkeys(("assistant", "agent", "ai", "bot", "model"), AUTHORITIES["agent"]),
    **dict.fromkeys(("tool", "function"), AUTHORITIES["tool"]),
}


class _Event(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, tag_field="event"):
    """Times are microseconds since 1970 in UTC, and other memories are named by position."""


class Fact(_Event, frozen=True, tag="fact"):
    """A skill is one too, so that it follows the same rules. Its text is its first gist."""

    text: str
    at: int
    authority: int
    kind: Literal[FactKind, "skill"] = "fact"
    key: str | None = None
    slot: int = 0
    """The first fact to have had this key. Rivals share it, and it outlasts a forgotten key."""
    supersedes: tuple[int, ...] = ()
    shadows: tuple[int, ...] = ()
    """Facts of another scope that it replaces, but only for the readers of its own."""
    depends_on: tuple[int, ...] = ()
    scope: str = GLOBAL
    audience: tuple[str, ...] = ()
    constraint: bool = False
    expires: int | None = None
    source: str | None = None
    about: About = ()
    procedure: Procedure | None = None
    model: str | None = None
    """The language model that wrote it,"""
    made_from: tuple[int, ...] = ()
    """and the memories that its words came from. It is forgotten with any of them."""


class Restatement(_Event, frozen=True, tag="restatement"):
    """A fact said again or confirmed. These are its values now; what it replaces adds up."""

    fact: int
    at: int
    authority: int
    supersedes: tuple[int, ...] = ()
    shadows: tuple[int, ...] = ()
    depends_on: tuple[int, ...] = ()
    constraint: bool = False
    expires: int | None = None
    about: About | None = None
    """None leaves its ties as they were,"""
    procedure: Procedure | None = None
    """and a skill's triggers."""
    model: str | None = None
    """The language model that judged it to replace those that it names."""


class Turn(_Event, frozen=True, tag="turn"):
    text: str
    at: int
    authority: int
    speaker: str
    session: str
    scope: str = GLOBAL
    audience: tuple[str, ...] = ()


class Summary(_Event, frozen=True, tag="summary"):
    text: str
    at: int
    authority: int
    session: str
    depends_on: tuple[int, ...]  # the turns that it was made from
    scope: str = GLOBAL
    audience: tuple[str, ...] = ()
    supersedes: tuple[int, ...] = ()
    model: str | None = None


class Outcome(_Event, frozen=True, tag="outcome"):
    """A skill was tried."""

    skill: int
    success: bool | None = None
    run: str | None = None
    """Where the run is that it was distilled from, or None if it was reported."""


class Referral(_Event, frozen=True, tag="referral"):
    """These memories wait for a language model."""

    memories: tuple[int, ...]


class Review(_Event, frozen=True, tag="review"):
    """They wait no longer. What came of them was logged just before."""

    memories: tuple[int, ...]


class Retraction(_Event, frozen=True, tag="retraction"):
    memories: tuple[int, ...]


class Forgetting(_Event, frozen=True, tag="forgetting"):
    """The events that wrote these memories have been turned into tombstones."""

    memories: tuple[int, ...]
    enrichments: tuple[int, ...] = ()


class Enrichment(_Event, frozen=True, tag="enrichment"):
    """What was said of a file's text, or why that was rejected. A tombstone has no fields."""

    content: str = ""
    path: str = ""
    """Where the text was at the time."""
    authority: int = 0
    summary: enrichments.Summary = ""
    concepts: tuple[enrichments.Concept, ...] = ()
    relations: tuple[enrichments.Related, ...] = ()
    cited: tuple[enrichments.Cited, ...] = ()
    model: str | None = None
    failure: str | None = None
    replaces: int = 0
    """The record that was valid for this text until then."""


Entry = Fact | Turn | Summary
Event = Entry | Restatement | Outcome | Referral | Review | Retraction | Forgetting | Enrichment

_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
decode = _decoder.decode


def encode(event: Event) -> str:
    """An event that could not be read back would close its namespace."""
    try:
        decode(body := msgspec.json.encode(event))
    except msgspec.ValidationError as error:
        raise EngrainError(
            f"That is past a limit once it is redacted ({error}). Shorten it."
        ) from None
    return body.decode()


def tombstone(entry: Entry) -> Entry:
    """What is left of a forgotten memory: numbers, so that no other memory's standing changes."""
    erased = replace(entry, text="", scope=GLOBAL, audience=())
    if isinstance(erased, Fact):
        return replace(erased, key=None, source=None, about=(), procedure=None)
    erased = replace(erased, session="")
    return replace(erased, speaker="") if isinstance(erased, Turn) else erased


def without_words(event: Restatement | Outcome) -> Restatement | Outcome:
    """What is left of a later event once its memory is forgotten."""
    if isinstance(event, Restatement):
        return replace(event, about=None, procedure=None)
    return replace(event, run=event.run and "")


def text_of(entry: Entry) -> str:
    """As a reader is shown it."""
    procedure = entry.procedure if isinstance(entry, Fact) else None
    return written_out(procedure) if procedure else entry.text


def origins_of(entry: Fact | Summary) -> tuple[int, ...]:
    """The memories whose words it holds."""
    return entry.depends_on if isinstance(entry, Summary) else entry.made_from


def model_of(entry: Entry | None) -> str | None:
    return entry.model if isinstance(entry, Fact | Summary) else None


def kind_of(entry: Entry) -> str:
    if isinstance(entry, Fact):
        return entry.kind
    return "turn" if isinstance(entry, Turn) else "summary"


def memory_id(position: int) -> str:
    return f"m{position}"


def position_in(identifier: str) -> int | None:
    return int(identifier[1:]) if re.fullmatch(r"m[1-9][0-9]{0,17}", identifier) else None


def authority_level(authority: int | str) -> int:
    if not isinstance(authority, str):
        return checks.number("authority", authority, 0, MAX_AUTHORITY)
    if re.fullmatch(r"[0-9]{1,9}", authority):
        return authority_level(int(authority))
    if authority not in AUTHORITIES:
        raise EngrainError(
            f"authority must be a number or one of {', '.join(AUTHORITIES)}, "
            f"not {reprlib.repr(authority)}."
        )
    return AUTHORITIES[authority]


def in_role(speaker: str, authority: int) -> int:
    """An assistant or a tool has less authority than the user who stored its words."""
    return min(authority, _ROLES.get(re.split(r"[\s:/]", speaker.casefold())[0], authority))


def authority_name(level: int) -> str:
    """The highest named authority that the level reaches."""
    return next((name for name, least in reversed(AUTHORITIES.items()) if level >= least), "tool")
