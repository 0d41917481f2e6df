"""The events of the log. Their JSON is the stored format: add to it, and never change it."""

from __future__ import annotations

import re
import reprlib
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from engrain.base import checks
from engrain.base.anchors import About
from engrain.base.errors import EngrainError

FactKind = Literal["fact", "identity", "environment"]
FACT_KINDS: tuple[FactKind, ...] = get_args(FactKind)
KINDS = (*FACT_KINDS, "turn", "summary")

GLOBAL = "global"
AUTHORITIES = {"tool": 10, "agent": 20, "user": 30, "policy": 90}
MAX_AUTHORITY = 1_000_000


class _Event(msgspec.Struct, frozen=True, omit_defaults=True, gc=False, tag_field="event"):
    """Times are microseconds since 1970 in UTC, and other memories are named by position."""


class Fact(_Event, frozen=True, tag="fact"):
    text: str
    at: int
    authority: int
    kind: FactKind = "fact"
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
    """None leaves its ties as they were."""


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


class Retraction(_Event, frozen=True, tag="retraction"):
    memories: tuple[int, ...]


class Forgetting(_Event, frozen=True, tag="forgetting"):
    """The events that wrote these memories have been turned into tombstones."""

    memories: tuple[int, ...]


Entry = Fact | Turn | Summary
Event = Entry | Restatement | Retraction | Forgetting

_decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
decode = _decoder.decode


def encode(event: Event) -> str:
    return msgspec.json.encode(event).decode()


def tombstone(entry: Entry) -> Entry:
    """What is left of a forgotten memory: numbers, so that no other memory's standing changes."""
    erased = replace(entry, text="", scope=GLOBAL, audience=())
    if isinstance(erased, Fact):
        return replace(erased, key=None, source=None, about=())
    erased = replace(erased, session="")
    return replace(erased, speaker="") if isinstance(erased, Turn) else erased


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


def authority_name(level: int) -> str:
    """The highest named authority that the level reaches."""
    return next((name for name, least in reversed(AUTHORITIES.items()) if level >= least), "tool")
