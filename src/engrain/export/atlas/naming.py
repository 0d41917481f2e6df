"""Names for communities, from the folders and the hubs by which a developer knows them."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from engrain.export.atlas.communities import folders_of

MOST = 0.7
"""A folder that holds this share of a community is its name."""

ENOUGH = 0.6
"""Failing that, its largest part names it, and the next as well if that has less than this."""

_MANY = 5  # a folder that holds this many communities tells none of them apart
_PARTS_SHOWN = 3
_ENTRY_POINTS = ("__init__", "index", "mod")


def names_of(groups: list[list[int]], paths: Sequence[str], users: Sequence[int]) -> list[str]:
    """No two are the same. Each group has its most central file first."""
    weights = [{paths[file]: 1 + math.sqrt(users[file]) for file in group} for group in groups]
    trunk = _home({path: weight for own in weights for path, weight in own.items()})
    above = Counter(folder for own in weights for folder in folders_of(_home(own)))
    general = {"", trunk, *folders_of(trunk), *(f for f in above if above[f] >= _MANY)}
    names = [_name(own, trunk, general) for own in weights]
    counts, taken = Counter(names), Counter[str]()
    for number, group in enumerate(groups):
        if counts[name := names[number]] > 1:
            name = f"{name} ({_stem(paths[group[0]])})"
        taken[name] += 1
        names[number] = name if taken[name] == 1 else f"{name} {taken[name]}"
    return names


def _home(weights: dict[str, float]) -> str:
    """The deepest folder that holds most of the weight."""
    held: dict[str, float] = defaultdict(float)
    for path, weight in weights.items():
        for folder in folders_of(path):
            held[folder] += weight
    return max((folder for folder in held if held[folder] >= MOST * held[""]), key=len, default="")


def _name(weights: dict[str, float], trunk: str, general: set[str]) -> str:
    if (home := _home(weights)) not in general:
        return _short(home, trunk)
    parts: dict[str, dict[str, float]] = defaultdict(dict)
    for path, weight in weights.items():
        if path.startswith(inside := f"{home}/" if home else ""):
            parts[path.removeprefix(inside).partition("/")[0]][path] = weight
    first, *others = sorted(parts.values(), key=lambda part: -sum(part.values()))
    is_enough = sum(first.values()) >= ENOUGH * sum(weights.values())
    named = [first] if is_enough else [first, *others[:1]]
    name, *second = (_part_name(part, trunk) for part in named)
    return " + ".join([name, *(own.removeprefix(f"{_short(home, trunk)}/") for own in second)])


def _part_name(part: dict[str, float], trunk: str) -> str:
    return _stem(next(iter(part))) if len(part) == 1 else _short(_home(part), trunk)


def _short(folder: str, trunk: str) -> str:
    return "/".join(folder.removeprefix(f"{trunk}/").split("/")[-_PARTS_SHOWN:])


def _stem(path: str) -> str:
    folder, _, name = path.rpartition("/")
    stem = name.rpartition(".")[0] or name
    return folder.rpartition("/")[2] if folder and stem in _ENTRY_POINTS else stem
