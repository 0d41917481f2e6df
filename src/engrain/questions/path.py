"""A chain of calls between two symbols, or the place where one nearly goes through."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from engrain.base import checks
from engrain.base.text import counted, one_line
from engrain.code.codebase import Snapshot
from engrain.code.uses import Loose, kin_of
from engrain.graph.relations import Relation
from engrain.questions.explain import DOUBTS
from engrain.questions.reply import (
    Mention,
    Reply,
    Section,
    heading,
    numbers,
    place,
    rows,
    short_name,
)
from engrain.questions.results import CallPath

MOST_DOUBT = 24
"""A chain with gaps is offered up to this doubt: a few rare names, but no common one."""

_ENDS_NAMED = 15


class Hop(NamedTuple):
    """A step from one symbol to the next, with the cost of the whole chain so far."""

    doubt: int  # from its gaps
    guesses: int
    length: int
    node: int
    before: Hop | None = None
    how: str = ""
    lines: Sequence[int] = ()


def call_path(code: Snapshot, a: str, b: str, reply: Reply) -> CallPath:
    graph = code.graph
    start, end = (code.lookup.one(checks.name(*named)) for named in (("a", a), ("b", b)))
    search = _Search(code, start, end)
    last = search.run(leaping=False) or search.run(leaping=True)
    hops: list[Hop] = []
    while last:
        hops.insert(0, last)
        last = last.before
    found = bool(hops) and not hops[-1].doubt
    gap = next((hop for hop in hops if hop.doubt), None)

    def line(mention: Mention) -> str:
        how = f" ({one_line(mention.why)})" if mention.why else ""
        return f"- {place(graph, mention.node)}{how}\n"

    title = "Calls" if found else "No chain is known. This is the likeliest, with its gaps"
    steps = Section("steps", heading(title), list(map(_mention, hops)), line)
    if hops:
        fields = reply.fitted(graph, [steps])
    else:
        ends = _loose_ends(code, search.reached)
        fields = reply.fitted(graph, [ends], opening=_why_none(code, search, start, end))
    broken_at = graph.id(gap.before.node) if gap and gap.before else None
    return CallPath(found=found, steps=rows(graph, steps), broken_at=broken_at, **fields)


def _mention(hop: Hop) -> Mention:
    is_certain = hop.before is None or hop[:2] == hop.before[:2]
    return Mention(hop.node, hop.how.format(numbers(hop.lines)), is_certain, hop.lines, False)


class _Search:
    """The chain of fewest guesses, then of fewest calls. A class or a file is all its members."""

    def __init__(self, code: Snapshot, start: int, end: int) -> None:
        self._uses, self._graph, self._names = code.uses, code.graph, code.lookup.names
        self._starts, self._ends = self._whole(start), set(self._whole(end))
        self._takes_tests = bool(self._graph.in_tests[start] or self._graph.in_tests[end])
        self._meant = cache(self._meant_by)
        self.reached: list[int] = []
        """What the calls lead to without a gap, the nearest first."""

    def _whole(self, node: int) -> list[int]:
        return [node] if self._is_function(node) else self._uses.with_members(node)

    def _is_function(self, node: int) -> bool:
        return self._graph.symbol(node).kind in ("function", "method")

    def run(self, *, leaping: bool) -> Hop | None:
        """If `leaping`, a step may be a gap: a call by name, or a function used as a value."""
        order = count()
        done: dict[int, None] = {}
        queue = [(0, 0, 0, next(order), Hop(0, 0, 0, node)) for node in self._starts]
        while queue:
            hop = heapq.heappop(queue)[-1]
            if hop.node in self._ends:
                return hop
            if hop.node not in done:
                done[hop.node] = None
                for after in (*self._calls(hop), *(self._gaps(hop) if leaping else ())):
                    if after.doubt <= MOST_DOUBT and after.node not in done:
                        heapq.heappush(
                            queue, (after.doubt, after.guesses, after.length, next(order), after)
                        )
        self.reached = self.reached or list(done)
        return None

    def _calls(self, hop: Hop) -> Iterator[Hop]:
        uses = self._uses

        def after(node: int, how: str, is_guess: bool, lines: Sequence[int] = ()) -> Hop:
            return Hop(hop.doubt, hop.guesses + is_guess, hop.length + 1, node, hop, how, lines)

        for edge in uses.out_of(hop.node, Relation.CALLS):
            how = ", ".join(filter(None, ["called at line {} above", DOUBTS[edge.confidence]]))
            called = after(edge.target, how, bool(edge.confidence), uses.lines(edge))
            yield called
            for other in uses.overriding(edge.target) if uses.may_dispatch(edge) else ():
                if self._may_run(other):
                    how = "overrides the one above, so may run instead"
                    yield Hop(hop.doubt, called.guesses + 1, hop.length + 2, other, called, how)
        if hop.before:
            yield from (after(own, "its constructor", False) for own in uses.constructors(hop.node))

    def _gaps(self, hop: Hop) -> Iterator[Hop]:
        def leap(node: int, doubt: int, how: str, lines: Sequence[int] = ()) -> Hop:
            return Hop(
                hop.doubt + doubt, hop.guesses, hop.length + 1, node, hop, f"GAP: {how}", lines
            )

        uses = self._uses
        for edge in uses.out_of(hop.node, Relation.REFERENCES):
            if self._is_function(edge.target):
                yield leap(edge.target, 1, "used, not called, at line {} above", uses.lines(edge))
        if self._is_function(hop.node):
            yield from (leap(own, 1, "defined in the one above") for own in uses.members(hop.node))
        for name, call in uses.loose_calls_by(hop.node):
            doubt, methods = self._meant(name, kin_of(self._graph.path(hop.node)))
            for node in methods if call.on_unknown else ():
                yield leap(
                    node, doubt, "an unresolved call at line {} above has its name", call.lines
                )

    def _meant_by(self, name: str, kin: str | None) -> tuple[int, list[int]]:
        """The methods of a name, and the doubt that a call of it means a given one."""
        graph, uses = self._graph, self._uses
        methods = [
            node
            for node in self._names.named(name)
            if graph.symbol(node).kind == "method"
            and kin_of(graph.path(node)) == kin
            and self._may_run(node)
        ]
        if not methods:
            return 0, []
        unrelated = sum(not uses.overridden(node) for node in methods)
        # A name that is called all over without being resolved is likely a library's.
        callers = sum(not graph.in_tests[call.source] for call in uses.loose_calls_of(methods[0]))
        return max(unrelated, 1) * max(callers.bit_length(), 1), methods

    def _may_run(self, node: int) -> bool:
        """A chain from library code to library code does not stray into the tests."""
        return self._takes_tests or not self._graph.in_tests[node]


def _why_none(code: Snapshot, search: _Search, start: int, end: int) -> str:
    graph, uses = code.graph, code.uses
    a, b = (short_name(graph, node) for node in (start, end))
    said = [f"No chain of calls is known from {a} to {b}."]
    if _Search(code, end, start).run(leaping=False):
        said.append(f"There is one the other way, from {b} to {a}.")
    if not uses.into(end, Relation.CALLS) and not uses.overridden(end):
        said.append(f"Nothing is known to call {b}.")
    said.append(f"{a} reaches {counted(len(search.reached) - 1, 'other symbol')}.")
    return "".join(f"{one_line(line)}\n" for line in said)


def _loose_ends(code: Snapshot, reached: list[int]) -> Section[tuple[str, Loose]]:
    """Where the known calls give out. A rare name is less likely to be a library's."""
    calls = [
        pair for node in reached for pair in code.uses.loose_calls_by(node) if pair[1].on_unknown
    ]

    path = code.graph.path(reached[0])
    rarity = cache(lambda name: len(code.uses.loose_calls(name, path)).bit_length())
    calls.sort(key=lambda pair: rarity(pair[0]) // 2)

    def line(pair: tuple[str, Loose]) -> str:
        return f"- {place(code.graph, pair[1].source, pair[1].lines)} (calls {one_line(pair[0])})\n"

    title = heading("It may go on through these unresolved calls", len(calls))
    return Section(
        "loose_ends", title, calls[:_ENDS_NAMED], line, uncounted=len(calls[_ENDS_NAMED:])
    )
