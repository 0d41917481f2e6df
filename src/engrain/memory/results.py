"""What the memory operations return."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from msgspec import Struct

from engrain.base.anchors import Tie
from engrain.base.procedures import Pitfall

Standing = Literal[
    "current",
    "scheduled",
    "withheld",
    "superseded",
    "outranked",
    "expired",
    "retracted",
    "forgotten",
]


class Memory(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    text: str
    status: Standing
    at: datetime
    recorded_at: datetime
    authority: int
    scope: str
    audience: tuple[str, ...]
    key: str | None = None
    constraint: bool = False
    expires: datetime | None = None
    source: str | None = None
    speaker: str | None = None
    session: str | None = None
    depends_on: tuple[str, ...] = ()
    replaced_by: str | None = None
    """The fact that superseded or outranked it."""
    about: tuple[Tie, ...] = ()
    model: str | None = None
    """The language model that wrote it."""
    judged_by: str | None = None
    """The language model on whose word it was replaced."""
    successes: int | None = None
    """Of a skill, as are `failures`."""
    failures: int | None = None


class Written(Struct, frozen=True, kw_only=True):
    id: str
    status: Standing | Literal["restated"]
    replaced: tuple[str, ...] = ()
    """The facts that were current until this write."""
    lost_to: str | None = None
    """The fact with more authority, or a later date, that stands instead."""
    conflicts: tuple[Memory, ...] = ()
    """Current facts that this one resembles, and so may contradict. They stay current."""
    redacted: tuple[str, ...] = ()
    """The kinds of secret that were taken out before it was stored."""
    warnings: tuple[str, ...] = ()
    """What it lacks that a fact which it replaced had, and any tie that could not be made."""
    about: tuple[Tie, ...] = ()
    """The code that it is now tied to."""


class Hit(Struct, frozen=True, kw_only=True):
    id: str
    kind: str
    text: str
    score: float
    why: str
    at: datetime
    key: str | None = None
    speaker: str | None = None
    about: tuple[Tie, ...] = ()


class Citation(Struct, frozen=True, kw_only=True):
    place: str
    success: bool | None
    """None if the log gave no outcome."""


class Skill(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    description: str
    steps: tuple[str, ...]
    tools: tuple[str, ...]
    parameters: tuple[str, ...]
    triggers: tuple[str, ...]
    pitfalls: tuple[Pitfall, ...]
    successes: int
    failures: int
    confidence: float
    """A lower bound on its rate of success."""
    is_failing: bool
    runs: tuple[Citation, ...]
    """Those that it was distilled from."""
    status: Standing
    authority: int
    about: tuple[Tie, ...] = ()
    model: str | None = None
    """The language model that worded it."""
    score: float = 0
    why: str = ""


class Distilled(Struct, frozen=True, kw_only=True):
    skills: tuple[Skill, ...]
    """Those that are new, or have gained runs."""
    added: int
    """Runs, as are `known`."""
    known: int
    skipped: dict[str, int]


class Flushed(Struct, frozen=True, kw_only=True):
    reviewed: int = 0
    """The memories that the model has now seen."""
    written: tuple[str, ...] = ()
    replaced: tuple[str, ...] = ()
    rejected: int = 0
    """Its suggestions that did not pass their checks."""
    waiting: int
    failure: str | None


class Page(Struct, frozen=True, kw_only=True):
    items: tuple[Memory, ...]
    next: str | None
    """Pass it as `after` for the next page. None on the last."""

    def __iter__(self) -> Iterator[Memory]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


class Retracted(Struct, frozen=True, kw_only=True):
    id: str
    withheld: tuple[str, ...]
    """The conclusions that rested on it."""
    revived: tuple[str, ...] = ()
    """What it had replaced on a language model's word."""


class Forgotten(Struct, frozen=True, kw_only=True):
    ids: tuple[str, ...]
    """With any summaries, facts and rewordings that were made from them."""
    repeated_in: tuple[str, ...]
    """Other memories that hold the text of one that was named by id."""
    other_values: tuple[str, ...]
    """The rest of the history of a fact that was named by id."""


class Compacted(Struct, frozen=True, kw_only=True):
    summaries: tuple[str, ...]
    turns: int


class Imported(Struct, frozen=True, kw_only=True):
    format: Literal["log", "facts", "chat", "skills"]
    added: int
    known: int
    """Rows that had been imported before, or that restate a current fact."""
    skipped: dict[str, int]
    """What the file holds that is not memory, such as system prompts."""
    redacted: int
    """Rows that had a secret taken out."""


class MemoryStatus(Struct, frozen=True, kw_only=True):
    store: str
    namespace: str
    other_namespaces: int
    frontier: int
    facts: int
    """Those that are current, identity and environment too."""
    turns: int
    summaries: int
    skills: int
    failing_skills: int
    past: int
    """The memories that are not current: replaced, retracted, expired, withheld or scheduled."""
    embedder: str | None
    embedder_failure: str | None
    missing_vectors: int
    """The memories that the next search will embed."""
    llm: str | None
    llm_failure: str | None
    waiting: int
    """The memories that a language model has yet to see."""
