"""Making the map of a code graph, the same for the same files."""

from __future__ import annotations

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from engrain.code.graph import CodeGraph
from engrain.export.atlas import layout
from engrain.export.atlas.communities import communities_of, subjects_of
from engrain.export.atlas.naming import names_of
from engrain.export.atlas.results import Atlas, Community, File, Spot, Usage
from engrain.export.atlas.usage import between_files, between_groups, strongest

MOST_DOTS, MOST_SPOTS = 300, 40
"""The files of one community that are drawn in the overview, and with labels in its own map."""

_ROADS_EACH, _FILE_EDGES_EACH = 2, 2
_DOT_RADII, _SPOT_RADII = (2.6, 14.0), (6.0, 22.0)
_COLOURS = (  # of middling lightness, to show on light and on dark
    *("#5b7cfa", "#12a594", "#f0883e", "#c96ad9", "#e5566f", "#4fa83d", "#2b9fe0"),
    *("#cfa012", "#8e6cf0", "#e0629f", "#b07d56", "#7f9a2c", "#6f8aa8"),
)

_made: WeakKeyDictionary[CodeGraph, Atlas] = WeakKeyDictionary()
_making = threading.Lock()


def atlas_of(graph: CodeGraph) -> Atlas:
    with _making:
        if graph not in _made:
            _made[graph] = _Survey(graph).atlas()
        return _made[graph]


class _Survey:
    def __init__(self, graph: CodeGraph) -> None:
        self._graph, self._paths = graph, graph.paths
        self._symbols: list[int] = (np.diff(graph.first_nodes) - 1).tolist()
        is_test = graph.in_tests[graph.first_nodes[:-1]]
        self._is_test: list[bool] = (is_test & ~is_test.all()).tolist()
        self._all_usage = between_files(graph) if self._paths else []
        self._usage = [
            own for own in self._all_usage if self._is_test[own.source] == self._is_test[own.target]
        ]
        users = Counter(own.target for own in self._usage)
        self._users = [users[file] for file in range(len(self._paths))]
        self._dots: dict[int, Spot] = {}
        self._spots: dict[int, Spot] = {}

    def atlas(self) -> Atlas:
        code, tests = self._groups()
        groups = [*code, *tests.values()]
        owners = {file: number for number, group in enumerate(groups) for file in group}
        group_of = [owners[file] for file in range(len(self._paths))]
        between = between_groups(self._usage, group_of)
        names = names_of(code, self._paths, self._users)
        communities = [
            *self._overview(dict(enumerate(code)), names, between, first=0),
            *self._overview(tests, names, between, first=len(code)),
        ]
        within = defaultdict(list)
        for own in self._usage:
            if group_of[own.source] == group_of[own.target]:
                within[group_of[own.source]].append(own)
        drawn = [own for n, group in enumerate(groups) for own in self._close_up(group, within[n])]
        files = [
            File(
                path=path,
                community=group_of[file],
                symbols=self._symbols[file],
                users=self._users[file],
                dot=self._dots.get(file),
                spot=self._spots.get(file),
            )
            for file, path in enumerate(self._paths)
        ]
        return Atlas(
            content_root=self._graph.content_root,
            communities=communities,
            files=files,
            community_usage=between,
            roads=strongest(between, _ROADS_EACH),
            file_usage=drawn,
        )

    def _groups(self) -> tuple[list[list[int]], dict[int, list[int]]]:
        """The communities, and the tests of each, with the most central file first."""
        code = [file for file, is_test in enumerate(self._is_test) if not is_test]
        tests = [file for file, is_test in enumerate(self._is_test) if is_test]
        usage = [own for own in self._usage if not self._is_test[own.source]]
        groups = communities_of(code, self._paths, usage) if code else []
        groups.sort(key=lambda group: -self._size(group))
        subjects = subjects_of(tests, self._paths, self._all_usage, groups)
        for group in (*groups, *subjects.values()):
            group.sort(key=lambda file: (-self._users[file], -self._symbols[file]))
        return groups, dict(sorted(subjects.items(), key=lambda item: -self._size(item[1])))

    def _size(self, group: list[int]) -> int:
        return sum(self._symbols[file] for file in group)

    def _overview(
        self, groups: dict[int, list[int]], names: list[str], between: list[Usage], first: int
    ) -> list[Community]:
        """The groups are keyed by the community whose name they bear, and numbered from `first`."""
        if not groups:
            return []
        most = max(self._users[group[0]] for group in groups.values())
        packs = [
            layout.packed(self._radii(group[:MOST_DOTS], most, _DOT_RADII))
            for group in groups.values()
        ]
        discs = layout.spread(
            [radius for _, radius in packs],
            [names[subject] for subject in groups],
            _renumbered(between, range(first, first + len(groups))),
        )
        for group, (dots, _), disc in zip(groups.values(), packs, discs, strict=True):
            for file, (x, y, radius) in zip(group, dots, strict=False):
                self._dots[file] = Spot(round(disc.x + x, 1), round(disc.y + y, 1), radius)
        return [
            Community(
                name=names[subject],
                is_tests=first > 0,
                colour=_COLOURS[subject % len(_COLOURS)],
                files=group,
                symbols=self._size(group),
                disc=disc,
            )
            for (subject, group), disc in zip(groups.items(), discs, strict=True)
        ]

    def _close_up(self, group: list[int], usage: list[Usage]) -> list[Usage]:
        """Place a community's chief files, and give the edges to draw between them."""
        shown = group[:MOST_SPOTS]
        edges = strongest(_renumbered(usage, shown), _FILE_EDGES_EACH)
        radii = self._radii(shown, self._users[group[0]], _SPOT_RADII)
        labels = ["/".join(self._paths[file].split("/")[-2:]) for file in shown]
        self._spots |= zip(shown, layout.spread(radii, labels, edges), strict=True)
        return [Usage(shown[source], shown[target], count) for source, target, count in edges]

    def _radii(self, files: list[int], most: int, bounds: tuple[float, float]) -> list[float]:
        least, greatest = bounds
        shares = (self._users[file] / max(most, 1) for file in files)
        return [least + (greatest - least) * math.sqrt(share) for share in shares]


def _renumbered(usage: list[Usage], nodes: Sequence[int]) -> list[Usage]:
    place = {node: number for number, node in enumerate(nodes)}
    return [Usage(place[a], place[b], edges) for a, b, edges in usage if a in place and b in place]
