"""Counting what a namespace holds, as far as its reader may know."""

from __future__ import annotations

import numpy as np

from engrain.memory.access import Access, Reader
from engrain.memory.results import MemoryStatus
from engrain.memory.space import Space
from engrain.memory.state import State
from engrain.memory.vantage import Vantage
from engrain.memory.view import View


def census(vantage: Vantage) -> MemoryStatus:
    with vantage.records() as records:
        return _counted(vantage.own, records.state, vantage.access, records.now)


def _counted(space: Space, state: State, access: Access, now: int) -> MemoryStatus:
    namespace, name = space.journal.namespace, space.embedder.name if space.embedder else None
    rows = [row for row, e in enumerate(state.entries) if e and e.text and access.lists(e, ())]
    current = np.zeros(len(state.entries), bool)
    current[rows] = View(state, Reader(), now).true[rows]
    counts = {kind: int(current[found].sum()) for kind, found in state.by_kind.items()}
    turns, summaries = counts.get("turn", 0), counts.get("summary", 0)
    with space.journal.shared.held() as log:
        embedded = set(log.embedded(namespace, name)) if name else set(rows)
        failure = log.embedder_failure(name) if name else None
        failure = (space.embedder and space.embedder.failure) or failure
        return MemoryStatus(
            store=log.location,
            namespace=namespace,
            other_namespaces=len(set(log.namespaces()) - {namespace}) if access.is_owner else 0,
            frontier=state.frontier,
            facts=sum(counts.values()) - turns - summaries,
            turns=turns,
            summaries=summaries,
            past=len(rows) - sum(counts.values()),
            embedder=name,
            # The embedder's own words may quote a memory.
            embedder_failure=failure if access.is_owner or not failure else "the embedder failed",
            missing_vectors=sum(row not in embedded for row in rows),
        )
