"""Counting what a namespace holds, as far as its reader may know."""

from __future__ import annotations

import numpy as np

from engrain.memory.access import Access, Reader
from engrain.memory.results import MemoryStatus
from engrain.memory.space import Space
from engrain.memory.state import State
from engrain.memory.vantage import Vantage
from engrain.memory.view import View

LLM = "language model"
"""What its failure is kept under, so that a process without the model can report it."""


def census(vantage: Vantage, llm: str | None) -> MemoryStatus:
    with vantage.records() as records:
        return _counted(vantage.own, records.state, vantage.access, records.now, llm)


def _counted(space: Space, state: State, access: Access, now: int, llm: str | None) -> MemoryStatus:
    namespace, name = space.journal.namespace, space.embedder.name if space.embedder else None
    rows = [row for row, e in enumerate(state.entries) if e and e.text and access.lists(e, ())]
    current = np.zeros(len(state.entries), bool)
    current[rows] = View(state, Reader(), now).true[rows]
    counts = {kind: int(current[found].sum()) for kind, found in state.by_kind.items()}
    turns, summaries, skills = (counts.get(kind, 0) for kind in ("turn", "summary", "skill"))
    failing = [row for row, tally in state.tallies.items() if current[row] and tally.is_failing]
    waiting = sum(access.lists(state.entries[row], ()) for row in state.waiting)
    with space.journal.shared.held() as log:
        embedded = set(log.embedded(namespace, name)) if name else set(rows)
        failure = log.model_failure(name) if name else None
        failure = (space.embedder and space.embedder.failure) or failure
        return MemoryStatus(
            store=log.location,
            namespace=namespace,
            other_namespaces=len(set(log.namespaces()) - {namespace}) if access.is_owner else 0,
            frontier=state.frontier,
            facts=sum(counts.values()) - turns - summaries - skills,
            turns=turns,
            summaries=summaries,
            skills=skills,
            failing_skills=len(failing),
            past=len(rows) - sum(counts.values()),
            embedder=name,
            embedder_failure=access.told(failure, "the embedder"),
            missing_vectors=sum(row not in embedded for row in rows),
            llm=llm,
            llm_failure=access.told(log.model_failure(LLM) if waiting else None, "the model"),
            waiting=waiting,
        )
