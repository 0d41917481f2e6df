"""What a context is asked for with, checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.text import counted
from engrain.context.layers import Layer, Piece, labelled
from engrain.context.packing import PACKERS
from engrain.graph.gather import CORE_HOPS
from engrain.memory.access import Reader

MAX_BUDGET = 10_000_000
MAX_DEPTH = 8
DEFAULT_DEPTHS = {"adaptive": CORE_HOPS + 1, "fixed": CORE_HOPS}

_LEAST_CONTEXT = Layer.FACTS.heading + labelled("[2000-01-01]", "x")


@dataclass(frozen=True)
class Request:
    query: str | None
    focus: tuple[str, ...]
    budget: int
    gather: str
    packing: str
    depth: int
    session: str | None
    reader: Reader
    now: int | None
    count_tokens: Callable[[str], int]
    paths: tuple[str, ...]

    @property
    def is_asking(self) -> bool:
        return self.query is not None or bool(self.focus)

    def size(self, piece: Piece) -> int:
        """Its tokens, or the budget if it has more."""
        return min(self.count_tokens(piece.text), self.budget)

    @classmethod
    def checked(
        cls,
        query: str | None,
        focus: str | Iterable[str] | None,
        budget: int,
        gather: str,
        packing: str,
        depth: int | None,
        session: str | None,
        reader: Reader,
        now: int | None,
        count_tokens: Callable[[str], int],
        path: str | Iterable[str] | None = None,
    ) -> Request:
        budget = checks.number("budget", budget, 1, MAX_BUDGET)
        if budget < (least := count_tokens(_LEAST_CONTEXT)):
            raise too_small(budget, least)
        gather = checks.choice("gather", gather, DEFAULT_DEPTHS)
        depth = DEFAULT_DEPTHS[gather] if depth is None else depth
        return cls(
            query=None if query is None else checks.query(query),
            focus=checks.names("focus", focus),
            budget=budget,
            gather=gather,
            packing=checks.choice("packing", packing, PACKERS),
            depth=checks.number("depth", depth, 0, MAX_DEPTH),
            session=checks.optional_name("session", session),
            reader=reader,
            now=now,
            count_tokens=count_tokens,
            paths=checks.names("path", path),
        )


def too_small(budget: int, least: int) -> EngrainError:
    return EngrainError(
        f"A budget of {counted(budget, 'token')} is too small to hold anything: "
        f"the shortest item needs {least}. Raise the budget; the default is 4000."
    )
