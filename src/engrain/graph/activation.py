"""Spreading activation: ranking a pool by what each node matches and what it lies near."""

from __future__ import annotations

import numpy as np

from engrain.base.arrays import Floats, Ints, best_per_group
from engrain.graph.gather import Pool
from engrain.graph.relations import STEPS

FAN_DAMPING = 0.5
"""A node with n edges of one kind sends 1 / n ** this along each, so that hubs do not flood."""

FAINTEST = 1e-3
"""Activation below this is not passed on."""

_WEIGHTS = np.array([step.weight for step in STEPS])
_ADDS = np.array([step.adds for step in STEPS])


def spread(pool: Pool, relevance: Floats, rounds: int) -> tuple[Floats, Ints]:
    """Score each node by its relevance plus the strongest pulse that reaches it from another.

    Returns, for each node of the pool, its score and the edge that raised it most, or -1.
    Taking the strongest pulse, not the sum, keeps many faint neighbours from outvoting a match,
    and leaves one route to name as the reason.
    """
    source, target, step, strength = pool.edges
    _, kinds, fan = np.unique(source * len(STEPS) + step, return_inverse=True, return_counts=True)
    weight = _WEIGHTS[step] * strength / fan[kinds] ** FAN_DAMPING

    own = relevance[pool.nodes].astype(float)
    counted = np.where(_ADDS[step], 0, own[target])
    received, via = np.zeros(len(own)), np.full(len(own), -1)
    pulse, origin = own, np.arange(len(own))
    for _ in range(rounds):
        flow = pulse[source] * weight - counted
        raises = (flow > np.maximum(received[target], FAINTEST)) & (origin[source] != target)
        edges = np.flatnonzero(raises)
        if not len(edges):
            break
        edges = edges[best_per_group(target[edges], flow[edges])]
        reached = target[edges]
        received[reached], via[reached] = flow[edges], edges
        origin[reached] = origin[source[edges]]
        pulse = np.zeros(len(own))
        pulse[reached] = flow[edges]
    return own + received, via
