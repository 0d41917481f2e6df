"""The part of an answer that lists what is remembered about its code."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, cast

from engrain.base import moments
from engrain.base.anchors import described
from engrain.code.codebase import Snapshot
from engrain.code.uses import Uses
from engrain.context.layers import labelled
from engrain.memory.events import AUTHORITIES, Fact, FactKind, authority_name, text_of
from engrain.memory.findings import MemoryFindings
from engrain.memory.results import Hit
from engrain.memory.search import searching
from engrain.memory.vantage import Vantage
from engrain.questions.reply import Section, heading
from engrain.ties.edges import about_edges
from engrain.ties.reading import Tied

QUOTED_CHARACTERS = 1_000
"""A longer memory is cut short, or it would keep all that follow it out of the answer."""


class Nearness(NamedTuple):
    score: float
    why: str


ITSELF = Nearness(1.0, "about it")
MEMBER = Nearness(0.75, "about a member")
CONTAINER = Nearness(0.5, "about what contains it")
DEPENDENT = Nearness(0.25, "about a dependent")


class _Found(NamedTuple):
    id: str
    fact: Fact
    nearness: Nearness


Near = Callable[[], dict[int, Nearness]]
Source = Callable[[Snapshot, Near, Collection[str]], list[_Found]]
"""The current facts that the reader may see about these symbols, or about these removed ids."""


def held_by(
    vantage: Vantage, code: Snapshot, nodes: Near, removed: Collection[str]
) -> list[_Found]:
    entries = []
    with searching(vantage, None, vantage.access.reader((), ()), vantage.now(None), 0) as parts:
        tied = [found for found in parts if found.view.state.tied]
        near = nodes() if tied else {}
        for found in tied:
            state, rows = found.view.state, _rows(found, code, near, {*removed})
            entries += [_Found(found.name(n), state.fact(n), own) for n, own in rows.items()]
    return entries


def among(
    tied: Callable[[], list[Tied]], code: Snapshot, nodes: Near, removed: Collection[str]
) -> list[_Found]:
    entries, facts = [], tied()
    near = nodes() if facts else {}
    for own in reversed(facts):
        hit, places = own.hit, filter(None, map(code.locator.place, own.about))
        found = [near[place.node] for place in places if place.node in near]
        found += [ITSELF for tie in own.about for anchor in tie if anchor.symbol in removed]
        if found:
            at, kind = moments.parse("at", hit.at) or 0, cast(FactKind, hit.kind)
            fact = Fact(hit.text, at, own.authority, kind, hit.key, about=own.about)
            entries.append(_Found(hit.id, fact, max(found)))
    return entries


class Remembered:
    """The nearest first, and then the latest."""

    def __init__(
        self, source: Source, code: Snapshot, nodes: Near, removed: Collection[str] = ()
    ) -> None:
        self._locator, entries = code.locator, source(code, nodes, removed)
        entries.sort(key=lambda own: (-own.nearness.score, -own.fact.at))
        self.section = Section("memories", heading("Memories", len(entries)), entries, self._line)

    def shown(self) -> tuple[Hit, ...]:
        return tuple(
            Hit(
                id=identifier,
                kind=fact.kind,
                text=text_of(fact),
                score=nearness.score,
                why=nearness.why,
                at=moments.as_datetime(fact.at),
                key=fact.key,
                about=self._locator.ties(fact.about),
            )
            for identifier, fact, nearness in self.section.kept
        )

    def _line(self, entry: _Found) -> str:
        fact, notes = entry.fact, [moments.day(entry.fact.at), entry.id]
        notes += [authority_name(fact.authority)] * (fact.authority < AUTHORITIES["user"])
        notes.append(described(self._locator.ties(fact.about)))
        text = text_of(fact)
        cut = " [cut short]" * (len(text) > QUOTED_CHARACTERS)
        label = f"[{', '.join(filter(None, notes))}]"
        return labelled(label, text[:QUOTED_CHARACTERS] + cut)


def around(uses: Uses, nodes: Sequence[int], dependents: Sequence[int] = ()) -> dict[int, Nearness]:
    near = dict.fromkeys(dependents, DEPENDENT)
    for node in nodes:
        while (node := int(uses.graph.parents[node])) >= 0:
            near[node] = CONTAINER
    near |= {member: MEMBER for node in nodes for member in uses.with_members(node)}
    return near | dict.fromkeys(nodes, ITSELF)


def _rows(
    found: MemoryFindings, code: Snapshot, near: dict[int, Nearness], removed: set[str]
) -> dict[int, Nearness]:
    state, rows = found.view.state, dict[int, Nearness]()
    for row, node in zip(*(own.tolist() for own in about_edges(found, code)), strict=True):
        if node in near:
            rows[row] = max(near[node], rows.get(row, near[node]))
    for row in state.tied if removed else ():
        if any(anchor.symbol in removed for tie in state.fact(row).about for anchor in tie):
            rows[row] = ITSELF
    return {row: rows[row] for row in sorted(rows, reverse=True) if found.view.current[row]}
