"""Asking memory and code one question, and accounting for the answer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from heapq import nlargest
from typing import Protocol

from engrain.base.errors import logger
from engrain.base.text import counted, one_line
from engrain.code.cache import extractor_version
from engrain.code.codebase import CodeView
from engrain.context.assembly import Assembly, Basket
from engrain.context.cache import Component, LayerCache
from engrain.context.checkout import InCheckout
from engrain.context.fingerprints import fingerprint_with_ids
from engrain.context.layers import arranged, render
from engrain.context.memory_pieces import MemoryPieces
from engrain.context.notes import Notes
from engrain.context.offers import Offers
from engrain.context.request import Request
from engrain.context.results import Context, Item, LeftOut, Reach
from engrain.graph.findings import Findings
from engrain.graph.ranking import Ranking, rank
from engrain.memory.search import searching
from engrain.memory.vantage import Vantage

# Seeds grow with the budget: about as many as it could hold of typical items.
TOKENS_PER_MEMORY = 25

LEFT_OUT_NAMED = 10

CODE_RANKING = Component("code ranking", ("base", "code", "graph", "search"), durable=True)
MEMORY_RANKING = Component("memory ranking", (), durable=False)


class Part(Protocol):
    def why(self, node: int) -> str: ...


def build_context(
    request: Request, vantage: Vantage, view: CodeView | None, layers: LayerCache | None
) -> Context:
    def ranking(component: Component, found: Findings, *more: object) -> Ranking:
        def make() -> bytes:
            return rank(found, request.depth, adaptive=request.gather == "adaptive").packed()

        inputs = found.inputs, request.depth, request.gather, *more
        return Ranking.unpacked(layers.output(component, inputs, make) if layers else make())

    spaces, code, prose, notes, checkout = vantage.readable, None, None, None, None
    snapshot = view and (view.required() if request.focus else view.snapshot)
    if snapshot and (request.is_asking or request.paths):
        checkout = InCheckout(
            request, snapshot, lambda found: ranking(CODE_RANKING, found, extractor_version())
        )

    seeds, count = request.budget // TOKENS_PER_MEMORY, cache(request.count_tokens)
    with searching(vantage, request.query, request.reader, request.now, seeds) as found:
        # An imported event has a fixed UUID, so a log may end just as an undone one did.
        undone = spaces[0].journal.shared.undone.total()
        memories = [
            MemoryPieces(n, own, ranking(MEMORY_RANKING, own, undone), snapshot)
            for n, own in enumerate(found)
        ]
        parts: list[Part] = [*memories]
        if snapshot and checkout and request.is_asking:
            notes, enrichments = Notes(memories, snapshot), found[0].view.state.enrichments
            code, prose = checkout.pieces(len(spaces), enrichments, notes.pulls())
            parts += [code, prose.sections, prose.remarks]
        rankings = [part.ranking for part in (*memories, code) if part]
        offers = Offers(request, memories, code, prose, notes, count)
        basket = Assembly(request, offers, code, prose, count).fitted()
        text, items = render(arranged(basket.pieces)), _items(basket, parts, count)
        _warn_of_lines(checkout.lines if checkout else [], basket)
        candidates = offers.candidates(basket.reasons)
        return Context(
            text=text,
            tokens=count(text),
            budget=request.budget,
            items=items,
            omitted=candidates - len(basket.reasons),
            left_out=_left_out(basket, parts, count),
            omitted_constraints=_unmet(request, offers, basket),
            gather=request.gather,
            packing=request.packing,
            reach=Reach(
                candidates=candidates,
                candidate_tokens=int(code.found.code.tokens[code.considered].sum()) if code else 0,
                expanded_past_core=sum(own.expanded_past_core for own in rankings),
                gated_at_core=sum(own.gated for own in rankings),
            ),
            graph_state=view.state if view else "ready",
            progress=view.building if view else None,
            skipped_files=len(snapshot.index.summary.skipped) if snapshot else 0,
            frontier=found[0].view.state.frontier,
            content_root=snapshot.graph.content_root if snapshot else None,
            embedder=next((own.embedder for own in found if own.embedder), None),
            fingerprint=fingerprint_with_ids(text, [(item.layer, item.id) for item in items]),
        )


def _items(basket: Basket, parts: Sequence[Part], count: Callable[[str], int]) -> tuple[Item, ...]:
    items = []
    for piece in arranged(basket.pieces):
        reasons = basket.reasons[piece.node], parts[piece.node[0]].why(piece.node[1])
        items.append(
            Item(
                id=piece.id,
                kind=piece.kind,
                layer=piece.layer.value,
                tokens=count(piece.text),
                why="; ".join(filter(None, reasons)) or "recent",
                path=piece.path,
                start_line=piece.span[0] or None,
                end_line=piece.span[1] or None,
                form=piece.form,
            )
        )
    return tuple(items)


def _left_out(
    basket: Basket, parts: Sequence[Part], count: Callable[[str], int]
) -> tuple[LeftOut, ...]:
    return tuple(
        LeftOut(
            id=piece.id,
            kind=piece.kind,
            tokens=count(piece.text),
            why=parts[piece.node[0]].why(piece.node[1]) or "recent",
            reason=reason,
        )
        for _, piece, reason in nlargest(LEFT_OUT_NAMED, basket.refusals, lambda own: own.value)
    )


def _warn_of_lines(named: list[tuple[str, int]], basket: Basket) -> None:
    """A function that is cut keeps one run of lines, however many of them were named."""
    for path, line in named:
        spans = [piece.span for piece in basket.pieces if piece.path == path]
        if line and spans and not any(first <= line <= last for first, last in spans):
            logger.warning("Line %d of %s is not shown. Raise the budget.", line, one_line(path))


def _unmet(request: Request, offers: Offers, basket: Basket) -> tuple[str, ...]:
    """Warn of what had a claim on the budget and did not fit, and return the constraints."""
    dropped = tuple(piece.id for piece in offers.constraints if piece.node not in basket.reasons)
    unmet = [
        f"The focus {own[0].id}"
        for own in offers.focus
        if own and own[0].node not in basket.reasons
    ]
    if dropped:
        unmet.append(counted(len(dropped), "constraint"))
    for what in unmet:
        budget = counted(request.budget, "token")
        logger.warning("%s did not fit in %s. Raise the budget.", one_line(what), budget)
    return dropped
