"""Asking memory and code one question, and accounting for the answer."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from heapq import nlargest

from engrain.base.errors import logger
from engrain.base.text import counted, one_line
from engrain.code.cache import extractor_version
from engrain.code.codebase import CodeView, Snapshot
from engrain.context.assembly import Assembly, Basket
from engrain.context.cache import Component, LayerCache, cached_ranking
from engrain.context.checkout import InCheckout
from engrain.context.fingerprints import fingerprint_with_ids
from engrain.context.layers import arranged, render
from engrain.context.notes import Notes
from engrain.context.offers import Offers
from engrain.context.recollection import Account, Node, Recollection
from engrain.context.request import Request
from engrain.context.results import Context, Item, LeftOut, Reach
from engrain.graph.findings import Findings
from engrain.graph.ranking import Ranking

LEFT_OUT_NAMED = 10

CODE_RANKING = Component("code ranking", ("base", "code", "graph", "search"), durable=True)

Recall = Callable[[Request, Snapshot | None], AbstractContextManager[Recollection]]
Why = Callable[[Node], str]


def build_context(
    request: Request, recall: Recall, view: CodeView | None, layers: LayerCache | None
) -> Context:
    def ranking(found: Findings) -> Ranking:
        return cached_ranking(layers, CODE_RANKING, request, found, extractor_version())

    def why(node: Node) -> str:
        if node[0] < account.namespaces or not (code and prose):
            return memories.why(node)
        return (code.why, prose.sections.why, prose.remarks.why)[node[0] - code.part](node[1])

    code, prose, notes, checkout, count = None, None, None, None, cache(request.count_tokens)
    request = replace(request, count_tokens=count)
    snapshot = view and (view.required() if request.focus else view.snapshot)
    if snapshot and (request.is_asking or request.paths):
        checkout = InCheckout(request, snapshot, ranking)
    with recall(request, snapshot) as memories:
        account = memories.account
        if snapshot and checkout and request.is_asking:
            notes = Notes(memories, snapshot)
            code, prose = checkout.pieces(account.namespaces, memories.enrichments, notes.pulls())
        offers = Offers(request, memories, code, prose, notes, count)
        basket = Assembly(request, offers, code, prose, count).fitted()
        text, items = render(arranged(basket.pieces)), _items(basket, why, count)
        _warn_of_lines(checkout.lines if checkout else [], basket)
        candidates = offers.candidates(basket.reasons)
        reaches: list[Account | Ranking] = [account, *([code.ranking] if code else [])]
        return Context(
            text=text,
            tokens=count(text),
            budget=request.budget,
            items=items,
            omitted=candidates - len(basket.reasons),
            left_out=_left_out(basket, why, count),
            omitted_constraints=_unmet(request, offers, basket),
            gather=request.gather,
            packing=request.packing,
            reach=Reach(
                candidates=candidates,
                candidate_tokens=int(code.found.code.tokens[code.considered].sum()) if code else 0,
                expanded_past_core=sum(own.expanded_past_core for own in reaches),
                gated_at_core=sum(own.gated for own in reaches),
            ),
            graph_state=view.state if view else "ready",
            progress=view.building if view else None,
            skipped_files=len(snapshot.index.summary.skipped) if snapshot else 0,
            frontier=account.frontier,
            content_root=snapshot.graph.content_root if snapshot else None,
            embedder=account.embedder,
            fingerprint=fingerprint_with_ids(text, [(item.layer, item.id) for item in items]),
        )


def _items(basket: Basket, why: Why, count: Callable[[str], int]) -> tuple[Item, ...]:
    return tuple(
        Item(
            id=piece.id,
            kind=piece.kind,
            layer=piece.layer.value,
            tokens=count(piece.text),
            why="; ".join(filter(None, [basket.reasons[piece.node], why(piece.node)])) or "recent",
            path=piece.path,
            start_line=piece.span[0] or None,
            end_line=piece.span[1] or None,
            form=piece.form,
        )
        for piece in arranged(basket.pieces)
    )


def _left_out(basket: Basket, why: Why, count: Callable[[str], int]) -> tuple[LeftOut, ...]:
    return tuple(
        LeftOut(
            id=piece.id,
            kind=piece.kind,
            tokens=count(piece.text),
            why=why(piece.node) or "recent",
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
    dropped = tuple(
        piece.id for piece in offers.memories.constraints if piece.node not in basket.reasons
    )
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
