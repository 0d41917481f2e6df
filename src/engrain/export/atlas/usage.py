"""Which files use which, from the edges between their symbols."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from engrain.code.graph import CodeGraph
from engrain.export.atlas.results import Usage
from engrain.graph.relations import Confidence


def between_files(graph: CodeGraph) -> list[Usage]:
    """A guess among namesakes would join files that have nothing to do with each other."""
    links, size = graph.links, len(graph.paths)
    source, target = graph.file_of[links.source], graph.file_of[links.target]
    kept = (source != target) & (links.confidence != Confidence.AMBIGUOUS)
    pairs, counts = np.unique(source[kept] * size + target[kept], return_counts=True)
    return [
        Usage(pair // size, pair % size, count)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True)
    ]


def between_groups(usage: Iterable[Usage], group_of: Sequence[int]) -> list[Usage]:
    """The strongest first."""
    totals = Counter[tuple[int, int]]()
    for source, target, edges in usage:
        if group_of[source] != group_of[target]:
            totals[group_of[source], group_of[target]] += edges
    return [Usage(*pair, edges) for pair, edges in totals.most_common()]


def strongest(usage: Sequence[Usage], each: int) -> list[Usage]:
    """What each source uses most, since a drawing of every edge shows none."""
    taken, kept = Counter[int](), []
    for own in sorted(usage, key=lambda own: -own.edges):
        taken[own.source] += 1
        if taken[own.source] <= each:
            kept.append(own)
    return kept
