"""Counting what a namespace holds."""

from __future__ import annotations

import numpy as np

from engrain.inference.embedder import GuardedEmbedder
from engrain.memory.journal import Journal, present
from engrain.memory.results import MemoryStatus
from engrain.memory.view import Reader, View


def census(journal: Journal, embedder: GuardedEmbedder | None) -> MemoryStatus:
    with journal.reading() as state:
        current = View(state, Reader(), present(state)).current
        total = sum(map(len, state.by_kind.values()))
        turns = int(current[np.array(state.by_kind.get("turn", []), int)].sum())
        vectors = journal.log.vector_counts(journal.namespace)
        return MemoryStatus(
            store=journal.log.location,
            namespace=journal.namespace,
            frontier=state.frontier,
            facts=int(current.sum()) - turns,
            turns=turns,
            other=total - int(current.sum()),
            embedder=embedder.name if embedder else None,
            embedder_failure=embedder.failure if embedder else None,
            missing_vectors=max(total - vectors.get(embedder.name, 0), 0) if embedder else 0,
        )
