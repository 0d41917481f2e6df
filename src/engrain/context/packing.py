"""Choosing which items to spend a budget on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

EXACT_UP_TO = 16_384
"""Past this capacity the knapsack counts in coarser units, which bounds its table."""


def greedy(values: Sequence[int], costs: Sequence[int], capacity: int) -> list[int]:
    """The most valuable first, passing over whatever no longer fits."""
    return _filled([], sorted(range(len(values)), key=lambda n: -values[n]), costs, capacity)


def knapsack(values: Sequence[int], costs: Sequence[int], capacity: int) -> list[int]:
    """The set of greatest total value. Of equal sets, it prefers the one with earlier items."""
    fitting = [n for n, cost in enumerate(costs) if cost <= capacity]
    if sum(costs[n] for n in fitting) <= capacity:
        return fitting
    if capacity <= 0:
        return []
    unit = -(-capacity // EXACT_UP_TO)
    room, sizes = capacity // unit, [-(-costs[n] // unit) for n in fitting]
    worth = np.zeros(room + 1, np.int64)
    taken = []
    for item, size in zip(fitting, sizes, strict=True):
        with_item = worth[: max(room + 1 - size, 0)] + values[item]
        taken.append(np.packbits(with_item > worth[size:], bitorder="little"))
        np.maximum(worth[size:], with_item, out=worth[size:])
    chosen = []
    for item, size, bits in zip(fitting[::-1], sizes[::-1], taken[::-1], strict=True):
        left = room - size
        if left >= 0 and bits[left // 8] >> (left % 8) & 1:
            chosen.append(item)
            room = left
    if unit == 1:
        return sorted(chosen)
    # Rounding costs up leaves room over, and could even lose to the simple way.
    options = _filled(chosen, fitting, costs, capacity), greedy(values, costs, capacity)
    return max(options, key=lambda option: sum(values[n] for n in option))


def _filled(
    chosen: list[int], order: Iterable[int], costs: Sequence[int], capacity: int
) -> list[int]:
    kept, room = set(chosen), capacity - sum(costs[n] for n in chosen)
    for item in order:
        if item not in kept and costs[item] <= room:
            kept.add(item)
            room -= costs[item]
    return sorted(kept)


PACKERS = {"knapsack": knapsack, "greedy": greedy}
