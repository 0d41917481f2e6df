"""Summaries and concepts from enrichment as items of a context."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from engrain.base.arrays import Mask
from engrain.code.wording import Wording
from engrain.context.code_pieces import Pull
from engrain.context.layers import Forms, Layer, Piece, labelled
from engrain.enrichment.citations import Spot
from engrain.enrichment.remarks import matching, remarks_on
from engrain.enrichment.standings import Standings
from engrain.graph.findings import matched_words
from engrain.search.prose import least_offered
from engrain.search.terms import count_terms

ON_THE_FOCUS = 0.8
PULLING, PULL = 3, 0.8  # the best draw in the code that they are about


class RemarkPieces:
    def __init__(
        self,
        part: int,
        standings: Standings,
        wording: Wording,
        focus: Sequence[Spot],
        within: tuple[Mask, Mask] | None,
    ) -> None:
        self.part, self._words, self._graph = part, wording.words, standings.code.graph
        found = matching(standings, wording.weights)
        if within:
            units = ((row, row[0].valid.unit) for row in found)
            found = [row for row, own in units if within[own.tree is not self._graph][own.node]]
        least = least_offered(found[0][1] if found else 0)
        scored = [(score, own, "") for own, score in found if score >= least]
        scored += [
            (ON_THE_FOCUS, own, "about the focus")
            for spot in focus
            for own in remarks_on(standings, spot)
        ]
        scored.sort(key=lambda row: -row[0])
        distinct = {(row[1].id, row[1].concept): row for row in reversed(scored)}
        self._rows = sorted(distinct.values(), key=scored.index)
        self.best = self._rows[0][0] if self._rows else 0

    def __len__(self) -> int:
        return len(self._rows)

    def why(self, node: int) -> str:
        _, remark, reason = self._rows[node]
        held = count_terms(f"{remark.label} {remark.text}")
        return reason or matched_words(word for term, word in self._words.items() if term in held)

    def competing(self) -> Iterator[Forms]:
        for node, (score, remark, _) in enumerate(self._rows):
            text, order = labelled(remark.label, remark.text), (False, score, node)
            place = self.part, node
            yield (
                Piece(place, remark.id, remark.kind, Layer.CODE, text, score, order, is_prose=True),
            )

    def pulls(self) -> dict[int, Pull]:
        pulls = [
            (
                Pull(round(PULL * min(score, 1), 4), f"a {remark.kind} in {remark.id} is about it"),
                spot.node,
            )
            for score, remark, _ in self._rows[:PULLING]
            for spot in remark.about
            if spot.tree is self._graph
        ]
        return {node: pull for pull, node in sorted(pulls)}
