"""Choosing which items to spend a budget on, and in which form."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

EXACT_UP_TO = 16_384
"""Past this capacity the knapsack counts in coarser units, which bounds its table."""


class Option(NamedTuple):
    value: int
    cost: int


Items = Sequence[Sequence[Option]]
"""Each item's forms, of which at most one is taken."""

Choice = dict[int, int]
"""The items that were taken, each with the number of its form."""


def greedy(items: Items, capacity: int) -> Choice:
    """The most valuable first, each in the best form that still fits."""
    return _filled({}, items, capacity)


def knapsack(items: Items, capacity: int) -> Choice:
    """The choice of greatest total value. Of equal ones, it prefers earlier items and forms."""
    unlimited = greedy(items, sum(form.cost for forms in items for form in forms))
    if _total(items, unlimited).cost <= capacity:
        return unlimited
    if capacity < 0:
        return {}
    unit = -(-capacity // EXACT_UP_TO) or 1
    room = capacity // unit
    worth, improved = np.zeros(room + 1, np.int64), []
    for item, forms in enumerate(items):
        without = worth.copy() if len(forms) > 1 else worth
        for form, (value, cost) in enumerate(forms):
            if (size := -(-cost // unit)) <= room:
                with_it = without[: room + 1 - size] + value
                bits = np.packbits(with_it > worth[size:], bitorder="little")
                improved.append((item, form, size, bits))
                np.maximum(worth[size:], with_it, out=worth[size:])
    chosen: Choice = {}
    for item, form, size, bits in reversed(improved):
        left = room - size
        if item not in chosen and left >= 0 and bits[left // 8] >> (left % 8) & 1:
            chosen[item], room = form, left
    if unit == 1:
        return chosen
    # Rounding costs up leaves room over, and could even lose to the simple way.
    choices = _filled(chosen, items, capacity), greedy(items, capacity)
    return max(choices, key=lambda choice: _total(items, choice).value)


def _filled(chosen: Choice, items: Items, capacity: int) -> Choice:
    room = capacity - _total(items, chosen).cost
    options = [
        (-value, item, form, cost)
        for item, forms in enumerate(items)
        for form, (value, cost) in enumerate(forms)
    ]
    for _, item, form, cost in sorted(options):
        if item not in chosen and cost <= room:
            chosen[item], room = form, room - cost
    return chosen


def _total(items: Items, choice: Choice) -> Option:
    taken = [items[item][form] for item, form in choice.items()]
    return Option(sum(own.value for own in taken), sum(own.cost for own in taken))


PACKERS = {"knapsack": knapsack, "greedy": greedy}
