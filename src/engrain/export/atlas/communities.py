"""Grouping files that work together, and tests by the code that they test."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from engrain.export.atlas.results import Usage

if TYPE_CHECKING:
    import networkx as nx

FOLDER_PULL = 0.8
"""A file's tie to its folder, beside 1 for all its edges. More gives back the tree of folders."""

RESOLUTION = 1.4
"""More makes smaller communities."""

MOST_COMMUNITIES = 28
LEAST_SHARE = 0.004
"""A community with less of the files than this joins its closest neighbour."""


def folders_of(path: str) -> Iterator[str]:
    """The nearest first, and the root, which is empty, last."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def communities_of(
    files: Sequence[int], paths: Sequence[str], usage: Sequence[Usage]
) -> list[list[int]]:
    """Louvain's method. Nodes are numbers, so that no hash of a string sets an order."""
    import networkx as nx

    graph = _affinities(files, paths, usage)
    groups = nx.community.louvain_communities(graph, resolution=RESOLUTION, seed=0)
    found = [sorted(node for node in group if node >= 0) for group in _merged(graph, groups)]
    return sorted(filter(None, found))


def _affinities(
    files: Sequence[int], paths: Sequence[str], usage: Sequence[Usage]
) -> nx.Graph[int]:
    """Folders are nodes too, below zero, which gives a home to a file that has no edges."""
    import networkx as nx

    weights: dict[tuple[int, int], float] = defaultdict(float)
    users, used = Counter(own.target for own in usage), Counter(own.source for own in usage)
    for source, target, edges in usage:  # what everything uses says little of who belongs together
        weight = math.log2(1 + edges) / math.sqrt(users[target] * used[source])
        weights[min(source, target), max(source, target)] += weight / 2
    folders: dict[str, int] = {}
    for file in files:
        below = file
        for folder in folders_of(paths[file]):
            above = folders.setdefault(folder, -1 - len(folders))
            weights[above, below] = FOLDER_PULL
            below = above
    graph: nx.Graph[int] = nx.Graph()
    graph.add_weighted_edges_from((*pair, round(weight, 6)) for pair, weight in weights.items())
    return graph


def _merged(graph: nx.Graph[int], groups: list[set[int]]) -> list[set[int]]:
    members = dict(enumerate(groups))
    group_of = {node: number for number, group in members.items() for node in group}
    sizes = {number: sum(node >= 0 for node in group) for number, group in members.items()}
    least = max(2, LEAST_SHARE * sum(sizes.values()))
    while len(members) > 1:
        small = min(sizes, key=sizes.__getitem__)
        if sizes[small] >= least and len(members) <= MOST_COMMUNITIES:
            break
        pulls: dict[int, float] = defaultdict(float)
        for node, other in graph.edges(sorted(members[small])):
            if group_of[other] != small:
                pulls[group_of[other]] += graph[node][other]["weight"]
        closest = max(pulls, key=pulls.__getitem__)  # the folders connect them all
        group_of |= dict.fromkeys(members[small], closest)
        members[closest] |= members.pop(small)
        sizes[closest] += sizes.pop(small)
    return list(members.values())


def subjects_of(
    tests: Sequence[int], paths: Sequence[str], usage: Sequence[Usage], groups: list[list[int]]
) -> dict[int, list[int]]:
    """The tests of each group. One that uses no code goes with the nearest folder that does."""
    group_of = {file: number for number, group in enumerate(groups) for file in group}
    probes = [own for own in usage if own.source not in group_of and own.target in group_of]
    users = Counter(own.target for own in probes)
    votes: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for source, target, edges in probes:
        for place in (paths[source], *folders_of(paths[source])):
            votes[place][group_of[target]] += math.log2(1 + edges) / math.sqrt(users[target])
    subjects = defaultdict(list)
    for test in tests:
        places = (paths[test], *folders_of(paths[test]))
        tally = next((votes[place] for place in places if place in votes), {0: 0.0})
        subjects[max(tally, key=tally.__getitem__)].append(test)
    return dict(sorted(subjects.items()))
