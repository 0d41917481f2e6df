"""The edges between the memories of a view. Stored ones are read; `related_to` is worked out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from engrain.base.arrays import Column, Floats, Ints, best, best_per_group, rounded
from engrain.graph.edges import Edges
from engrain.graph.relations import Relation, against, along
from engrain.memory.view import View
from engrain.memory.words import Words

RARE = 5
"""A term is rare if at most this many memories hold it."""

CLOSE = 0.6
"""The cosine from which two memories are related by meaning."""

RELATED_PER_MEMORY = 4
"""Only a memory's strongest likenesses become edges, which bounds what each hop can cost."""

NEARBY = 256
"""Close meanings are sought among this many memories nearest to the question, not among all."""

AFTER_A_STATEMENT = 0.7
"""The strength of the edge to the next turn, beside that after a question, which it answers."""

_TURNS_SKIPPED = 50
_LOOKED_UP = 64  # the most holders that a rare term can have, counting dead and hidden ones


class MemoryGraph:
    def __init__(
        self, view: View, words: Words, matrix: Floats | None, cosines: Floats | None
    ) -> None:
        self._view, self._words, self._matrix, self._cosines = view, words, matrix, cosines

    def edges_from(self, nodes: Ints) -> Edges:
        view, state = self._view, self._view.state
        dead, standing = nodes[~view.standing[nodes]], nodes[view.standing[nodes]]
        current = standing[view.current[standing]]
        turns, facts = state.conversations, standing[state.is_fact.values[standing]]
        onward = np.where(turns.asks.values[current], 1, AFTER_A_STATEMENT)
        conclusions = _listed(standing, state.dependents, against(Relation.DEPENDS_ON))
        parts = [
            Edges.of(
                current, self._seen(turns.next, current), along(Relation.TEMPORAL_NEXT), onward
            ),
            Edges.of(current, self._seen(turns.previous, current), against(Relation.TEMPORAL_NEXT)),
            _listed(facts, state.premises, along(Relation.DEPENDS_ON)),
            conclusions.where(state.is_fact.values[conclusions.target]),
            self._related(current),
        ]
        if len(dead):  # a dead value leads to its successor and nowhere else
            parts.append(Edges.of(dead, view.heirs[dead], against(Relation.SUPERSEDES)))
        edges = Edges.joined(parts)
        return edges.where(view.searched[edges.target])

    def _seen(self, links: Column, turns: Ints) -> Ints:
        """Each turn's neighbour, looking past those that this reader cannot see."""
        found: Ints = links.values[turns]
        for _ in range(_TURNS_SKIPPED):
            hidden = (found > 0) & ~self._view.current[found]
            if not hidden.any():
                break
            found[hidden] = links.values[found[hidden]]
        return found

    def _related(self, nodes: Ints) -> Edges:
        """Likeness is derived on each read, so it costs a write nothing and is never stale."""
        if not len(nodes):
            return Edges.joined([])
        size = len(self._view.current)
        source, target, strength = map(np.concatenate, zip(*self._likenesses(nodes), strict=True))
        kept = (source != target) & self._view.current[target]
        pairs, inverse = np.unique(source[kept] * size + target[kept], return_inverse=True)
        source, target = np.divmod(pairs, size)
        strength = rounded(np.minimum(np.bincount(inverse, strength[kept]), 1))
        top = best_per_group(source, strength, RELATED_PER_MEMORY)
        return Edges.of(source[top], target[top], along(Relation.RELATED_TO), strength[top])

    def _likenesses(self, nodes: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        terms = [self._words.terms_of(node) for node in nodes.tolist()]
        owners = np.repeat(nodes, [len(found) for found in terms])
        which, holders = self._words.index.holders(np.concatenate(terms), _LOOKED_UP)
        counted = self._view.current[holders]
        which, holders = which[counted], holders[counted]
        sharers = np.bincount(which)[which]
        rare = sharers <= RARE
        yield owners[which[rare]], holders[rare], 1 / sharers[rare]

        if self._matrix is not None:
            nearby, vectors = self._nearby
            cosines = self._matrix[nodes] @ vectors.T
            rows, columns = np.divmod(np.flatnonzero(cosines >= CLOSE), len(nearby))
            yield nodes[rows], nearby[columns], cosines[rows, columns]

    @cached_property
    def _nearby(self) -> tuple[Ints, Floats]:
        assert self._cosines is not None
        assert self._matrix is not None
        rows = best(self._cosines, NEARBY)
        if len(rows) < NEARBY or not self._view.current[rows].all():
            rows = best((self._cosines + 1) * self._view.current, NEARBY)
        return rows, self._matrix[rows]


def _listed(nodes: Ints, links: Mapping[int, Sequence[int]], step: int) -> Edges:
    pairs = [(node, other) for node in nodes.tolist() for other in links.get(node, ())]
    source, target = np.array(pairs, int).reshape(-1, 2).T
    return Edges.of(source, target, step)
