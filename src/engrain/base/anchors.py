"""How a memory names code: as the log stores it, and as a caller is told of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_TIES = 50
MAX_ANCHORS = 8
"""Of one tie. Each confirmation for other code adds one, and the oldest makes way."""

_TIES_NAMED = 3

_Digits = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{4})*\Z", max_length=4096)]


class Anchor(Struct, frozen=True, kw_only=True, omit_defaults=True, cache_hash=True):
    """A symbol as it once was, with enough to find it again. A stored format: only add to it."""

    symbol: Annotated[str, Meta(min_length=1, max_length=10_000)]
    kind: Annotated[str, Meta(pattern=r"\A[a-z]{1,20}\Z")]
    version: int
    """Of the recipe that made the next five fields."""
    hash: _Digits
    sketch: _Digits = ""
    clues: _Digits = ""
    """The hashes of its rarest words, by which a word index finds candidates."""
    others: _Digits = ""
    """The hashes of the ids of its lookalikes. They stood beside it, so it did not become one."""
    file: _Digits = ""
    """The start of its file's digest, which picks it from many namesakes after a plain move."""
    from_text: bool = False
    """Whether the memory's text named it, rather than `about`."""
    may_be_gone: bool = False
    """Whether the memory was confirmed in a checkout that did not have it."""


Anchors = Annotated[tuple[Anchor, ...], Meta(min_length=1, max_length=MAX_ANCHORS)]
"""One tie: each state of a symbol for which the memory was written or confirmed, latest first."""

About = Annotated[tuple[Anchors, ...], Meta(max_length=MAX_TIES)]

TieState = Literal["current", "changed", "guessed", "gone", "unchecked"]

_MARKS = {
    "current": "",
    "changed": " (written for older code)",
    "guessed": " (a guess: written for {}, which is gone)",
    "gone": " (gone from the code)",
    "unchecked": " (not checked)",
}


class Tie(Struct, frozen=True, kw_only=True):
    """A symbol or file that a memory is about, as it stands in one checkout."""

    symbol: str
    """Its id here, or the last that it had."""
    state: TieState
    was: str | None = None
    """The id that the memory was written for, if that is another."""

    @property
    def is_stale(self) -> bool:
        return self.state in ("changed", "guessed", "gone")

    def __str__(self) -> str:
        return self.symbol + _MARKS[self.state].format(self.was)


def unchecked(about: About) -> tuple[Tie, ...]:
    """The ties as far as they can be told with no code to look at."""
    return tuple(Tie(symbol=anchors[0].symbol, state="unchecked") for anchors in about)


def described(ties: Sequence[Tie]) -> str:
    """For a label. The stale come first, so that a long list hides no mark."""
    named = sorted(ties, key=lambda tie: not tie.is_stale)[:_TIES_NAMED]
    more = [f"{len(ties) - len(named)} more"] * (len(ties) > len(named))
    return f"about {' and '.join([*map(str, named), *more])}" if ties else ""
