"""Where things are drawn: near what they use, and never on top of each other or of a label."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from itertools import count

import numpy as np

from engrain.base.arrays import Floats
from engrain.export.atlas.results import Spot, Usage

LABEL_CHARACTERS = 26
"""A longer label is cut, by the page and by the picture."""

_LETTER_WIDTH, _LABEL_HEIGHT, _GAP = 8.0, 34.0, 9.0
_DOT_GAP, _RIM = 1.8, 7.0
_DOT_STEP, _DISC_STEP = 1.2, 9.0  # between the places that are tried
_SLACK = 1.3  # how far out dots are tried, beside a perfect packing; they need about 1.05
_ASPECT = 1.7
_CROWDING = 0.5  # of the room that all need; under 1, so that they spread from a full middle
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_TRIED_AT_ONCE = 256


def packed(radii: Sequence[float]) -> tuple[list[Spot], float]:
    """Dots around the origin, the first in the middle, and the radius of a disc that holds them."""
    farthest = _SLACK * math.hypot(*(radius + _DOT_GAP for radius in radii)) + max(radii)
    batches = range(math.ceil((farthest / _DOT_STEP) ** 2 / _TRIED_AT_ONCE))
    tried = _DOT_STEP * np.concatenate([_spiral(batch) for batch in batches])
    clearance, places = np.full(len(tried), np.inf), np.zeros((len(radii), 2))
    for number, radius in enumerate(radii):
        places[number] = tried[(clearance >= radius + _DOT_GAP).argmax()]
        x, y = (tried - places[number]).T
        clearance = np.minimum(clearance, np.sqrt(x * x + y * y) - radius)
    reach = np.hypot(*places.T) + radii
    return _spots(places, radii), round(float(reach.max()) + _RIM, 1)


def spread(radii: Sequence[float], labels: Sequence[str], usage: Sequence[Usage]) -> list[Spot]:
    """Discs with a label under each. The earlier ones get the places that they want."""
    import networkx as nx

    graph: nx.Graph[int] = nx.empty_graph(len(radii))
    most = max((own.edges for own in usage), default=1)
    graph.add_weighted_edges_from((a, b, math.sqrt(edges / most)) for a, b, edges in usage[::-1])
    wanted = np.array(list(nx.spring_layout(graph, iterations=30, seed=0).values())).round(3)
    # A loose node flies far off and squeezes the rest, so only the order of distances is kept.
    wanted -= np.median(wanted, axis=0)
    ranks = np.hypot(*wanted.T).argsort(kind="stable").argsort()
    angles = np.arctan2(wanted[:, 1], wanted[:, 0])
    widths = [min(len(label), LABEL_CHARACTERS) * _LETTER_WIDTH / 2 for label in labels]
    sizes = np.column_stack([np.maximum(radii, widths), np.add(radii, _LABEL_HEIGHT / 2)]) + _GAP
    room = _CROWDING * 4 * sizes.prod(axis=1).mean()
    distances = np.sqrt(ranks * room / math.pi)
    wanted = distances[:, None] * np.column_stack([np.cos(angles) * _ASPECT, np.sin(angles)])
    return _spots(_settled(wanted, sizes), radii)


def _settled(wanted: Floats, sizes: Floats) -> Floats:
    """Each box in turn takes the nearest free place. Sizes are half widths and half heights."""
    places = wanted.copy()
    for number in range(1, len(wanted)):
        (xs, ys), (widths, heights) = places[:number].T, (sizes[:number] + sizes[number]).T
        for batch in count():
            tried = wanted[number] + _DISC_STEP * _spiral(batch)
            clash = (abs(tried[:, :1] - xs) < widths) & (abs(tried[:, 1:] - ys) < heights)
            if not (is_taken := clash.any(axis=1)).all():
                places[number] = tried[is_taken.argmin()]
                break
    return places


@cache
def _spiral(batch: int) -> Floats:
    turns = np.arange(batch * _TRIED_AT_ONCE, (batch + 1) * _TRIED_AT_ONCE)
    angles = turns * _GOLDEN_ANGLE
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(np.sqrt(turns)[:, None] * ways).round(3)


def _spots(places: Floats, radii: Sequence[float]) -> list[Spot]:
    return [
        Spot(round(x, 1), round(y, 1), round(radius, 1))
        for (x, y), radius in zip(places.tolist(), radii, strict=True)
    ]
