"""Gathering the neighbourhood of the seeds, hop by hop."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Ints, Mask
from engrain.graph.edges import Edges, Graph

CORE_HOPS = 2


class Pool(NamedTuple):
    nodes: Ints  # ascending
    hops: Ints  # each node's distance from the nearest seed
    edges: Edges  # those that were walked; their ends are indexes into `nodes`
    gated: int  # nodes at the rim of the core that were refused expansion


def gather(graph: Graph, size: int, seeds: Ints, depth: int, gate: Mask | None = None) -> Pool:
    """All within `depth` hops. With a `gate`, only the nodes that it admits lead past the core."""
    hops = np.full(size, -1, np.int8)
    hops[seeds] = 0
    rim, walked, gated = np.flatnonzero(hops == 0), [], 0
    for hop in range(depth):
        if gate is not None and hop >= CORE_HOPS:
            admitted = rim[gate[rim]]
            if hop == CORE_HOPS:
                gated = len(rim) - len(admitted)
            rim = admitted
        if not len(rim):
            break
        walked.append(graph.edges_from(rim))
        reached = walked[-1].target
        hops[reached[hops[reached] < 0]] = hop + 1
        rim = np.flatnonzero(hops == hop + 1)
    nodes = np.flatnonzero(hops >= 0)
    source, target, step, strength = Edges.joined(walked)
    place = np.empty(size, int)
    place[nodes] = np.arange(len(nodes))
    return Pool(nodes, hops[nodes], Edges(place[source], place[target], step, strength), gated)
