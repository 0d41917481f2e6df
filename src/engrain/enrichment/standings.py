"""Which record, if any, holds for each file of one snapshot."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Mask
from engrain.code.codebase import Codebase, Snapshot
from engrain.code.tree import symbol_id
from engrain.enrichment.citations import Spot, files_with, found
from engrain.enrichment.results import EnrichmentStatus, Standing
from engrain.memory.enrichments import Enrichments
from engrain.memory.events import Enrichment
from engrain.memory.vantage import Vantage


class Valid(NamedTuple):
    position: int
    record: Enrichment
    unit: Spot
    cited: list[Spot]


class Standings:
    def __init__(self, code: Snapshot, held: Enrichments) -> None:
        self.code, self.held = code, held

    def valid(self, unit: Spot) -> Valid | None:
        """Of several, that with the most authority, and then the latest."""
        records = self.held.records
        positions = self.held.by_content.get(unit.content, ())
        for position in sorted(positions, key=lambda own: (-records[own].authority, -own)):
            if not (record := records[position]).failure and position not in self.held.replaced:
                cited = [found(self.code, own, unit) for own in record.cited]
                if all(cited):
                    return Valid(position, record, unit, list(filter(None, cited)))
        return None

    def valid_as(self, position: int) -> Iterator[Valid]:
        """For each file that this record holds for."""
        for unit in files_with(self.code, self.held.records[position].content):
            if (own := self.valid(unit)) and own.position == position:
                yield own

    def standing(self, unit: Spot) -> tuple[Standing, str]:
        """With the reason."""
        if self.valid(unit):
            return "valid", ""
        if positions := self.held.by_content.get(unit.content):
            latest = self.held.records[positions[-1]]
            if latest.failure:
                return "failed", latest.failure
            for own in latest.cited:
                if not found(self.code, own, unit):
                    return "stale", f"{symbol_id(own.path or unit.path, own.name)} has changed"
        return ("stale", "it has changed") if unit.path in self._paths else ("missing", "")

    def units(self, within: tuple[Mask, Mask] | None = None) -> Iterator[Spot]:
        """Documents and then modules: no test, changelog or empty file that has no record."""
        for tree, allowed in ((self.code.documents, 1), (self.code.graph, 0)):
            sizes = np.bincount(tree.file_of, tree.measures["characters"], len(tree.paths))
            is_minor = self.code.documents.weights < 1 if allowed else tree.in_tests
            for node, size in zip(tree.first_nodes.tolist(), sizes.tolist(), strict=False):
                unit = Spot(tree, node)
                is_known = unit.path in self._paths or self.held.by_content.get(unit.content)
                is_due = is_known or (size and not is_minor[node])
                if is_due and (within is None or within[allowed][node]):
                    yield unit

    @cached_property
    def _paths(self) -> set[str]:
        return {record.path for record in self.held.records.values() if not record.failure}


def enrichment_status(vantage: Vantage, codebase: Codebase | None) -> EnrichmentStatus | None:
    if not (code := codebase.current() if codebase else None):
        return None
    with vantage.own.journal.reading() as state:
        standings = Standings(code, state.enrichments)
        counts = Counter(standings.standing(unit)[0] for unit in standings.units())
    return EnrichmentStatus(**{str(standing): count for standing, count in counts.items()})
