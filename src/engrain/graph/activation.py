"""Spreading activation: ranking a pool by what each node matches and what it lies near."""

from __future__ import annotations

import numpy as np

from engrain.base.arrays import Floats, Ints
from engrain.graph.gather import Pool
from engrain.graph.relations import STEPS

FAN_DAMPING = 0.5
"""A node with n edges of one kind sends 1 / n ** this along each, so that hubs do not flood."""

FAINTEST = 1e-3
"""Activation below this is not passed on."""

_WEIGHTS = np.array([step.weight for step in STEPS])
_ADDS = np.array([step.adds for step in STEPS])


def spread(pool: Pool, own: Floats, rounds: int) -> tuple[Floats, Ints]:
    """Score each node by its `own` relevance plus the strongest pulse that reaches it from another.

    Returns, for each node of the pool, its score and the edge that raised it most, or -1.
    Taking the strongest pulse, not the sum, keeps many faint neighbours from outvoting a match,
    and leaves one route to name as the reason.
    """
    source, target, step, strength = pool.edges
    received, via = np.zeros(len(own)), np.full(len(own), -1)
    pulse, origin = own, np.arange(len(own))
    for _ in range(rounds):
        edges = np.flatnonzero((pulse > FAINTEST)[source])  # after the first round, few
        senders, reached, steps = source[edges], target[edges], step[edges]
        kinds = (np.cumsum(pulse > FAINTEST)[senders] - 1) * len(STEPS) + steps
        flow = pulse[senders] * (
            _WEIGHTS[steps] * strength[edges] / np.bincount(kinds)[kinds] ** FAN_DAMPING
        )
        flow -= np.where(_ADDS[steps], 0, own[reached])
        raises = (flow > np.maximum(received[reached], FAINTEST)) & (origin[senders] != reached)
        if not len(chosen := np.flatnonzero(raises)):
            break
        chosen = chosen[_strongest(reached[chosen], flow[chosen], len(own))]
        reached = reached[chosen]
        received[reached], via[reached] = flow[chosen], edges[chosen]
        origin[reached] = origin[senders[chosen]]
        pulse = np.zeros(len(own))
        pulse[reached] = flow[chosen]
    return own + received, via


def _strongest(targets: Ints, flows: Floats, size: int) -> Ints:
    """The index of each target's greatest flow, and the first of equal ones."""
    greatest, first = np.zeros(size), np.full(size, len(flows))
    np.maximum.at(greatest, targets, flows)
    best = np.flatnonzero(flows == greatest[targets])
    np.minimum.at(first, targets[best], best)
    return first[first < len(flows)]
