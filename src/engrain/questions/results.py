"""What the questions about code return."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from engrain.code.results import GraphState
from engrain.memory.results import Hit


class Row(Struct, frozen=True, kw_only=True):
    """A symbol in an answer."""

    id: str
    kind: str
    path: str
    start_line: int
    end_line: int
    why: str = ""
    certain: bool = True
    """Whether it follows from scopes, imports and declared types alone."""
    lines: tuple[int, ...] = ()
    """Of the calls or uses that put it here, in the file that makes them."""
    route: tuple[str, ...] = ()
    """For an impact, the ids from this symbol to the changed one."""


class Note(Struct, frozen=True, kw_only=True):
    """A summary or a concept from a valid enrichment."""

    id: str
    kind: str
    path: str
    text: str


class Answer(Struct, frozen=True, kw_only=True):
    text: str
    tokens: int
    budget: int
    omitted: dict[str, int]
    """For each list that the budget cut short, the number of rows that it lacks."""
    content_root: str
    graph_state: GraphState = "ready"

    def __str__(self) -> str:
        return self.text


class Matches(Answer, frozen=True, kw_only=True):
    symbols: tuple[Row, ...]
    documents: tuple[Row, ...]
    """The sections that match."""

    def __iter__(self) -> Iterator[Row]:
        return iter(self.symbols)

    def __len__(self) -> int:
        return len(self.symbols)

    def __getitem__(self, index: int) -> Row:
        return self.symbols[index]


class Explanation(Answer, frozen=True, kw_only=True):
    symbol: Row
    source: str
    callers: tuple[Row, ...] = ()
    possible_callers: tuple[Row, ...] = ()
    unresolved_calls: int = 0
    """The calls of its name that could not be linked to anything."""
    callees: tuple[Row, ...] = ()
    relatives: tuple[Row, ...] = ()
    references: tuple[Row, ...] = ()
    members: tuple[Row, ...] = ()
    memories: tuple[Hit, ...] = ()
    """Those about it, its members, or what contains it."""
    documents: tuple[Row, ...] = ()
    """The sections that name it."""
    named: tuple[Row, ...] = ()
    """Of a document or a section, what it names."""
    enrichment: tuple[Note, ...] = ()


class Impact(Answer, frozen=True, kw_only=True):
    changed: tuple[Row, ...]
    removed: tuple[str, ...]
    dependents: tuple[Row, ...]
    tests: tuple[Row, ...]
    unresolved_calls: int
    """The unlinked calls that name a dependent, and were not followed."""
    memories: tuple[Hit, ...]
    """Those about what changes, what contains that, or a dependent."""
    documents: tuple[Row, ...]
    """The sections that name what changes."""


class CallPath(Answer, frozen=True, kw_only=True):
    found: bool
    steps: tuple[Row, ...]
    broken_at: str | None
    """Where no chain was found but the steps nearly make one, the last before the gap."""
