"""Walking from changed symbols to all that depends on them."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engrain.code.uses import Edge, Loose, Uses
from engrain.graph.relations import Relation
from engrain.questions.fixtures import Fixtures

_VERBS = {
    Relation.CALLS: "calls",
    Relation.REFERENCES: "uses",
    Relation.INHERITS: "inherits from",
    Relation.IMPLEMENTS: "implements",
    Relation.OVERRIDES: "overrides",
}
_USES = tuple(relation for relation in _VERBS if relation is not Relation.OVERRIDES)


class Link(NamedTuple):
    """How a symbol depends on the next one towards the change."""

    guesses: int  # on the whole route
    depth: int
    node: int
    towards: int  # -1 for a changed symbol, or for a caller of one that was removed
    verb: str = ""
    evidence: Edge | Loose | None = None


class Dependents:
    """Each symbol is reached by its route of fewest guesses, and then of fewest steps."""

    def __init__(self, uses: Uses, starts: Iterable[Link], depth: int | None) -> None:
        self._uses, self.fixtures = uses, Fixtures(uses.graph)
        self.links: dict[int, Link] = {}
        waiting = sorted(starts, key=lambda link: link[:4])
        queue = [(*link[:4], order, link) for order, link in enumerate(waiting)]
        order, walked = len(queue), set()
        while queue:
            link = heapq.heappop(queue)[-1]
            # An override must follow a changed signature, but its own callers need not.
            is_leaf = link.verb == _VERBS[Relation.OVERRIDES]
            self.links.setdefault(link.node, link)
            if link.node in walked or is_leaf or link.depth == depth:
                continue
            walked.add(link.node)
            for found in self._of(link):
                if found.node not in walked:
                    order += 1
                    heapq.heappush(queue, (*found[:4], order, found))

    def route(self, node: int) -> list[int]:
        route = [node]
        while (node := self.links[node].towards) >= 0:
            route.append(node)
        return route

    def lines(self, link: Link) -> Sequence[int]:
        if isinstance(link.evidence, Edge):
            return self._uses.lines(link.evidence)
        return link.evidence.lines if link.evidence else ()

    def _of(self, link: Link) -> Iterator[Link]:
        uses, node = self._uses, link.node

        def step(evidence: Edge | Loose, verb: str, is_guess: bool) -> Link:
            guesses = link.guesses + is_guess
            return Link(guesses, link.depth + 1, evidence.source, node, verb, evidence)

        if uses.graph.parents[node] < 0:  # importing a file is not depending on what it runs
            return
        for edge in uses.into(node, *(_USES if link.depth else _VERBS)):
            yield step(edge, _VERBS[edge.relation], bool(edge.confidence))
        for made in uses.constructed(node):
            for edge in uses.into(made, Relation.CALLS):
                yield step(edge, "calls", bool(edge.confidence))
        for base in uses.overridden(node):
            for edge in filter(uses.may_dispatch, uses.into(base, Relation.CALLS)):
                yield step(edge, "may dispatch to", True)
        for user in self.fixtures.users(node):
            yield Link(link.guesses + 1, link.depth + 1, user, node, "takes the fixture")
        if not link.depth and uses.graph.symbol(node).kind == "method":
            for call in uses.loose_calls_of(node):
                if call.on_unknown:
                    yield step(call, "may call, by name,", True)
