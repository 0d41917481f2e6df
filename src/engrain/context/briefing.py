"""What an agent is told without asking: the memories that plainly bear on a prompt, or nothing."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from engrain.base import moments
from engrain.code.codebase import Snapshot
from engrain.context.assembly import Basket
from engrain.context.layers import Layer, Piece, arranged, labelled, render
from engrain.context.memory_pieces import MemoryPieces
from engrain.context.request import Request
from engrain.graph.gather import CORE_HOPS
from engrain.graph.ranking import rank
from engrain.memory.events import Fact, position_in, text_of
from engrain.memory.search import searching
from engrain.memory.vantage import Vantage

MOST_MEMORIES = 5

LEAST_BY_MEANING, LEAST_BY_WORDS = 0.19, 0.55
"""The score at which a memory is worth an interruption: a missed reminder, against noise."""

LEAST_SHARE = 0.5  # of the best match

_CONSIDERED = 50
_QUOTED_CHARACTERS = 120


class Briefing(Struct, frozen=True):
    text: str
    ids: list[str]


def reminders(
    request: Request, vantage: Vantage, given: set[str], code: Snapshot | None
) -> Briefing:
    """Never one that was `given` before, nor a turn of the session itself."""
    basket = Basket(request.count_tokens, request.budget)
    with searching(vantage, request.query, request.reader, request.now, _CONSIDERED) as parts:
        found = parts[0]
        memories = MemoryPieces(0, found, rank(found, CORE_HOPS, adaptive=False), code)
        least = LEAST_BY_MEANING if found.embedder else LEAST_BY_WORDS
        least = max(least, LEAST_SHARE * memories.scores.max(initial=0))
        matches = (
            node
            for node in memories.candidates()[:_CONSIDERED].tolist()
            for entry in [found.view.state.entry(node)]
            if memories.scores[node] >= least
            and (isinstance(entry, Fact) or entry.session != request.session)
        )
        # A constraint that was written after the session began holds all the same.
        nodes = *memories.constraints().tolist(), *islice(matches, MOST_MEMORIES)
        forms = (form for node in nodes for form in memories.forms(memories.piece(node)))
        for piece in (*_corrections(memories, given), *forms):
            is_new = piece.id not in given and piece.node not in basket.reasons
            if is_new and basket.cost(piece) <= basket.room:
                basket.add(piece)
    return Briefing(render(arranged(basket.pieces)), [piece.id for piece in basket.pieces])


def _corrections(memories: MemoryPieces, given: set[str]) -> Iterator[Piece]:
    """The agent still holds what it was given, so it must hear when that stops being true."""
    view = memories.found.view
    for node in sorted(filter(None, map(position_in, given))):
        fact = view.state.entries[node] if node < len(view.known) and view.known[node] else None
        if isinstance(fact, Fact) and fact.text and not view.current[node]:
            label = f"[{moments.day(fact.at)}] No longer holds:"
            text, name = (
                labelled(label, text_of(fact)[:_QUOTED_CHARACTERS]),
                memories.found.name(node),
            )
            yield Piece((0, node), f"-{name}", "fact", Layer.NEEDS_REVIEW, text, 0, (node,))
            if view.current[heir := int(view.heirs[node])]:
                yield memories.piece(heir)
