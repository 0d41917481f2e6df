"""Fitting the lists of an answer into a budget, and counting what does not fit."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.text import counted, one_line
from engrain.code.graph import CodeGraph
from engrain.code.tree import Tree
from engrain.context.request import MAX_BUDGET
from engrain.questions.results import Row

_LINES_NAMED = 4

Entry = TypeVar("Entry")


@dataclass
class Section(Generic[Entry]):
    name: str  # of its field in the result
    heading: str
    entries: Sequence[Entry]
    line: Callable[[Entry], str]
    """An entry as text. Only those that are shown, and the next, are rendered."""
    is_minor: Callable[[Entry], bool] = lambda entry: False
    """Minor entries come last, and get only the room that all the others leave."""
    noun: str = ""
    uncounted: int = 0  # entries that were left out before it came here
    shown: list[str] = field(default_factory=list)

    @property
    def kept(self) -> Sequence[Entry]:
        return self.entries[: len(self.shown)]

    @property
    def omitted(self) -> int:
        return len(self.entries) - len(self.shown) + self.uncounted

    def text(self, lines: Sequence[str]) -> str:
        left = len(self.entries) - len(lines) + self.uncounted
        more = f"... {left:,} more{self.noun} left out\n" if left else ""
        return self.heading + "".join(lines) + more


class Reply:
    def __init__(self, budget: int, count: Callable[[str], int]) -> None:
        self._budget, self._count = checks.number("budget", budget, 1, MAX_BUDGET), count

    def fitted(
        self,
        graph: CodeGraph,
        sections: Sequence[Section[Any]],
        closing: str = "",
        opening: str = "",
    ) -> dict[str, Any]:
        """The fields that every answer has. The sections share the room evenly."""
        sections = [own for own in sections if own.entries or own.uncounted]

        def whole() -> str:
            return "\n".join(
                filter(None, [opening, *(own.text(own.shown) for own in sections), closing])
            )

        least = self._count(whole())
        if least > self._budget:
            raise EngrainError(
                f"A budget of {counted(self._budget, 'token')} is too small for this answer, whose "
                f"headings need {least}. Raise the budget; the default is 4000."
            )
        order = self._fill(sections, self._budget - least)
        while (excess := self._count(text := whole()) - self._budget) > 0:
            while excess > 0 and order:  # a tokenizer's count need not be the sum of its parts'
                excess -= max(self._count(order.pop().shown.pop()), 1)
        return {
            "text": text,
            "tokens": self._count(text),
            "budget": self._budget,
            "omitted": {own.name: own.omitted for own in sections if own.omitted},
            "content_root": graph.content_root,
        }

    def _fill(self, sections: Sequence[Section[Any]], room: int) -> list[Section[Any]]:
        order = []
        turns = [
            (own.is_minor(own.entries[0]), 0, n) for n, own in enumerate(sections) if own.entries
        ]
        heapq.heapify(turns)
        while turns:
            _, spent, number = heapq.heappop(turns)
            section = sections[number]
            line = section.line(section.entries[len(section.shown)])
            if (cost := self._count(line)) > room:
                continue
            room -= cost
            section.shown.append(line)
            order.append(section)
            if len(section.shown) < len(section.entries):
                is_minor = section.is_minor(section.entries[len(section.shown)])
                heapq.heappush(turns, (is_minor, spent + cost, number))
        return order


class Mention(NamedTuple):
    """A row before it is known whether it will be shown."""

    node: int
    why: str = ""
    certain: bool = True
    lines: Sequence[int] = ()
    at_lines: bool = True  # whether those lines are in its own file
    route: Sequence[int] = ()


def heading(title: str, count: int | None = None) -> str:
    return f"## {title}\n" if count is None else f"## {title} ({count:,})\n"


def place(graph: Tree, node: int, lines: Sequence[int] = ()) -> str:
    """A symbol at these lines, or else at its own, as an editor and `explain` both take it."""
    symbol, path = graph.symbol(node), graph.path(node)
    if not lines and not symbol.name:
        return one_line(path)
    return one_line(f"{path}:{numbers(lines or [symbol.start_line])} {symbol.name}".rstrip())


def numbers(lines: Sequence[int]) -> str:
    more = f",+{len(lines) - _LINES_NAMED}" if len(lines) > _LINES_NAMED else ""
    return ",".join(map(str, lines[:_LINES_NAMED])) + more


def listing(
    graph: Tree, name: str, title: str, mentions: Sequence[Mention], *, tests_last: bool = True
) -> Section[Mention]:
    def line(mention: Mention) -> str:
        where = place(graph, mention.node, mention.lines if mention.at_lines else ())
        return f"- {where} ({one_line(mention.why)})\n" if mention.why else f"- {where}\n"

    def is_minor(mention: Mention) -> bool:
        return tests_last and bool(graph.in_tests[mention.node])

    ordered = sorted(mentions, key=is_minor)
    return Section(name, heading(title, len(ordered)), ordered, line, is_minor)


def row(graph: Tree, mention: Mention) -> Row:
    symbol = graph.symbol(mention.node)
    return Row(
        id=graph.id(mention.node),
        kind=symbol.kind,
        path=graph.path(mention.node),
        start_line=symbol.start_line,
        end_line=symbol.end_line,
        why=mention.why,
        certain=mention.certain,
        lines=tuple(mention.lines),
        route=tuple(map(graph.id, mention.route)),
    )


def rows(graph: Tree, section: Section[Mention]) -> tuple[Row, ...]:
    return tuple(row(graph, mention) for mention in section.kept)


def short_name(graph: Tree, node: int) -> str:
    """Enough to tell it from its namesakes in a chain: its class, or else its module."""
    name, (*folders, file) = graph.symbol(node).name, graph.path(node).split("/")
    if not name or "." in name or graph.symbol(node).kind == "class":
        return name or file
    stem = file.partition(".")[0]
    return f"{folders[-1] if folders and stem in ('__init__', 'index', 'mod') else stem}.{name}"
