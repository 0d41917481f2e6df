"""The summaries and concepts of valid records, found by their words or by what they cite."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from engrain.base.arrays import best, rounded
from engrain.base.enrichments import Concept
from engrain.enrichment.citations import Spot
from engrain.enrichment.standings import Standings, Valid
from engrain.memory.enrichments import Enrichments, enrichment_id
from engrain.search.bags import Bags
from engrain.search.lexical import LexicalIndex
from engrain.search.prose import prose_scores

_CHECKED, _FOUND = 200, 20


class Remark(NamedTuple):
    """A file's summary, or else one of its concepts."""

    valid: Valid
    concept: Concept | None = None

    @property
    def id(self) -> str:
        return enrichment_id(self.valid.position)

    @property
    def kind(self) -> str:
        return "concept" if self.concept else "summary"

    @property
    def label(self) -> str:
        what = f"{'concept in' if self.concept else 'summary of'} {self.valid.unit.path}"
        return f"[{', '.join(filter(None, [what, self.valid.record.model]))}]"

    @property
    def text(self) -> str:
        record, concept = self.valid.record, self.concept
        if concept is None:
            return record.summary
        said = [
            f"{self._name(own.source)} {own.relation.replace('_', ' ')} {self._name(own.target)}"
            for own in record.relations
            if concept.name in (own.source, own.target)
        ]
        return f"{concept.name}: {concept.description}" + f" ({'; '.join(said)})" * bool(said)

    @property
    def about(self) -> list[Spot]:
        valid, concept = self.valid, self.concept
        if concept is None:
            return [valid.unit, *(own for own in valid.cited if own.path == valid.unit.path)]
        pairs = ((own.source, own.target) for own in valid.record.relations)
        ends = (end for pair in pairs if concept.name in pair for end in pair)
        return [valid.cited[end] for end in ends if isinstance(end, int)]

    def _name(self, end: str | int) -> str:
        return end if isinstance(end, str) else self.valid.cited[end].id


class _Index:
    def __init__(self, held: Enrichments) -> None:
        self.revision = held.revision
        self.rows = [
            (position, concept)
            for position, record in held.records.items()
            if not record.failure
            for concept in (None, *record.concepts)
        ]
        self.texts, self.titles = LexicalIndex(0.5), LexicalIndex(0.5)
        self.texts.add(
            Bags.of(
                f"{own.name} {own.description}" if own else held.records[position].summary
                for position, own in self.rows
            )
        )
        self.titles.add(Bags.of(own.name if own else held.records[n].path for n, own in self.rows))


_indexes: WeakKeyDictionary[Enrichments, _Index] = WeakKeyDictionary()


def matching(standings: Standings, terms: Mapping[int, float]) -> list[tuple[Remark, float]]:
    """The best first."""
    held = standings.held
    if not (terms and held.records):
        return []
    if (index := _indexes.get(held)) is None or index.revision != held.revision:
        index = _indexes[held] = _Index(held)
    scores = rounded(prose_scores(terms, index.texts, index.titles))
    found = (
        (Remark(valid, concept), float(scores[row]))
        for row in best(scores, _CHECKED).tolist()
        for position, concept in [index.rows[row]]
        for valid in islice(standings.valid_as(position), 1)
    )
    return list(islice(found, _FOUND))


def remarks_on(standings: Standings, spot: Spot) -> Iterator[Remark]:
    """All that is said of a file, and each concept that is related to the spot itself."""
    name = spot.tree.symbol(spot.node).name
    own = None if name else standings.valid(spot)
    if own:
        yield from (Remark(own, concept) for concept in (None, *own.record.concepts))
    for position, record in standings.held.records.items():
        if any(cited.name == name for cited in record.cited):
            for valid in islice(standings.valid_as(position), 1):
                remarks = (Remark(valid, concept) for concept in record.concepts if valid != own)
                yield from (remark for remark in remarks if spot in remark.about)
