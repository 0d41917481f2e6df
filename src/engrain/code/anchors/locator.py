"""Anchoring a symbol of one snapshot, and finding in it what was anchored in any other.

An answer depends on the anchor and the snapshot alone, never on the snapshots in between.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property
from posixpath import basename
from typing import NamedTuple

from msgspec.structs import replace

from engrain.base.anchors import About, Anchor, Anchors, Tie, TieState
from engrain.code.anchors.candidates import Candidates, file_mark, parts_of
from engrain.code.anchors.edits import Edits
from engrain.code.anchors.prints import VERSION, Print, chunks, last_name, likeness, print_of
from engrain.code.cache import Index
from engrain.code.graph import CodeGraph
from engrain.code.names import NameIndex
from engrain.code.testfiles import is_test

CANDIDATES = 6
"""How many are read for a lost symbol, of each sort. An anchor notes twice as many
as `others`, so that none that was there all along can move up into the list."""

ALIKE_WITH_ITS_NAME = 0.3
"""The likeness at which a namesake is the symbol itself, edited..."""
ALIKE, AHEAD = 0.45, 0.1
"""...and at which another is worth a guess, if it is this far ahead of the next."""

REMEMBERED = 50_000  # prints, and places

_ID_DIGITS = 8


class Place(NamedTuple):
    node: int
    anchor: Anchor  # the one that led there
    is_guess: bool = False


class _Answer(NamedTuple):
    """A place, with what it takes to carry it over to another snapshot."""

    place: Place | None
    paths: tuple[str, ...]  # those that the anchors name, and last that of the place
    first_node: int  # of the place's file
    was_sought: bool  # as no id led to it


class _Earlier(NamedTuple):
    stood: Index
    answers: dict[Anchors, _Answer]


class Locator:
    def __init__(
        self, index: Index, graph: CodeGraph, names: NameIndex, before: Locator | None
    ) -> None:
        """It does no work until it is asked. What `before` has read and found is carried over."""
        self._index, self._graph = index, graph
        self._candidates = Candidates(index, graph, names)
        self._prints: dict[tuple[bytes, int, str], Print] = before._prints if before else {}
        self._answers: dict[Anchors, _Answer] = {}
        self._earlier: _Earlier | None = before._earlier if before else None
        if before and before._answers:
            self._earlier = _Earlier(before._index, before._answers)

    def anchor(self, node: int) -> Anchor:
        graph, symbol = self._graph, self._graph.id(node)
        own = self._print(node, symbol)
        anchor = Anchor(
            symbol=symbol,
            kind=graph.symbol(node).kind,
            version=VERSION,
            hash=own.hashes[0],
            sketch=own.sketch,
            clues=self._candidates.clues(node),
            file=file_mark(self._index.entries[graph.path(node)]),
        )
        others = self._shortlist(anchor, 2 * CANDIDATES + 1) - {node}
        return replace(anchor, others="".join(sorted(_id_hash(graph.id(n)) for n in others)))

    def place(self, anchors: Anchors) -> Place | None:
        """Where the symbol is now. While it keeps its id, no source is read."""
        if (answer := self._answers.get(anchors)) is None:
            if len(self._answers) > REMEMBERED:
                self._answers.clear()
            answer = self._answers[anchors] = self._carried_over(anchors) or self._answer(anchors)
        is_doubtful = answer.place and answer.place.is_guess and self.is_unread(anchors)
        return None if is_doubtful else answer.place

    def is_unread(self, anchors: Anchors) -> bool:
        """Whether it may still be in its file, which was skipped or is named in but not parsed."""
        path, name = parts_of(anchors[0].symbol)
        if (node := self._candidates.with_id(path)) is None:
            return path in self._index.summary.skipped
        file = int(self._graph.file_of[node])
        word = re.compile(rf"(?<!\w){re.escape(last_name(name))}(?!\w)")
        is_broken = self._graph.extractions[file].error_line
        return bool(is_broken) and any(map(word.search, self._graph.lines_of(file)))

    def warm(self) -> None:
        """Find now what was asked of the snapshot before."""
        for anchors in list(self._earlier.answers) if self._earlier else ():
            self.place(anchors)

    def ties(self, about: About) -> tuple[Tie, ...]:
        """How each stands here. One that was confirmed to be gone, and is, is left out."""
        return tuple(filter(None, map(self.tie, about)))

    def tie(self, anchors: Anchors) -> Tie | None:
        state: TieState
        if (place := self.place(anchors)) is None:
            latest = anchors[0]
            state = "unchecked" if self.is_unread(anchors) else "gone"
            return None if latest.may_be_gone else Tie(symbol=latest.symbol, state=state)
        state = "guessed"
        if not place.is_guess:
            state = "current" if any(self._holds(own, place.node) for own in anchors) else "changed"
        symbol, was = self._graph.id(place.node), place.anchor.symbol
        return Tie(symbol=symbol, state=state, was=None if was == symbol else was)

    def _holds(self, anchor: Anchor, node: int) -> bool:
        """A file is edited too often for a mark to mean anything."""
        if anchor.version != VERSION or anchor.kind == "file":
            return True
        return anchor.hash in self._print(node, anchor.symbol).hashes

    def _carried_over(self, anchors: Anchors) -> _Answer | None:
        answer = self._earlier.answers.get(anchors) if self._earlier else None
        if answer is None or not self._edits.paths.isdisjoint(answer.paths):
            return None
        if answer.was_sought and any(map(self._edits.may_hold_a_candidate, anchors)):
            return None
        place, paths, was_first, was_sought = answer
        if place is None or (first := self._candidates.first_node(paths[-1])) == was_first:
            return answer
        return _Answer(Place(place.node + first - was_first, *place[1:]), paths, first, was_sought)

    @cached_property
    def _edits(self) -> Edits:
        assert self._earlier
        return Edits(self._earlier.stood, self._index)

    def _answer(self, anchors: Anchors) -> _Answer:
        nodes = ((self._candidates.with_id(anchor.symbol), anchor) for anchor in anchors)
        by_id = next((Place(node, anchor) for node, anchor in nodes if node is not None), None)
        paths = tuple(parts_of(anchor.symbol)[0] for anchor in anchors)
        if (place := by_id or self._sought(anchors)) is None:
            return _Answer(None, paths, 0, was_sought=True)
        path = self._graph.path(place.node)
        return _Answer(place, (*paths, path), self._candidates.first_node(path), not by_id)

    def _sought(self, anchors: Anchors) -> Place | None:
        guess = None
        for anchor in anchors:
            if (place := self._follow(anchor)) and not place.is_guess:
                return place
            guess = guess or place
        return None if anchors[0].may_be_gone else guess

    def _follow(self, anchor: Anchor) -> Place | None:
        """By its file's bytes, else a unique hash, else a unique name, else the sketch."""
        graph, (path, name) = self._graph, parts_of(anchor.symbol)
        if anchor.version != VERSION:
            nodes = self._candidates.namesakes(anchor, 1)
            return Place(nodes[0], anchor, is_guess=True) if nodes else None
        others = set(chunks(anchor.others, _ID_DIGITS))

        def new(nodes: Iterable[int]) -> list[int]:
            return sorted(node for node in nodes if _id_hash(graph.id(node)) not in others)

        def is_the_same(node: int) -> bool:
            return anchor.hash in self._print(node, anchor.symbol).hashes

        def has_its_name(node: int) -> bool:
            return graph.symbol(node).name == name if name else has_its_file_name(node)

        def has_its_file_name(node: int) -> bool:
            return basename(graph.path(node)) == basename(path)

        def is_in_its_file(node: int) -> bool:
            return graph.path(node) == path

        # After a folder has moved, these two find every tie without a search.
        copies = new(self._candidates.by_file(anchor, CANDIDATES))
        if len(copies) == 1 and graph.lines_of(int(graph.file_of[copies[0]])) != [""]:
            return Place(copies[0], anchor)
        kin = filter(has_its_name, new({*copies, *self._candidates.namesakes(anchor, CANDIDATES)}))
        if len(moved := _narrowed(list(filter(is_the_same, kin)), has_its_file_name)) == 1:
            return Place(moved[0], anchor)

        found = {n: self._print(n, anchor.symbol) for n in new(self._shortlist(anchor, CANDIDATES))}
        same = list(filter(is_the_same, found))
        named = [node for node in same if has_its_name(node)]
        if sure := named or [node for node in same if not found[node].is_trivial]:
            nearest = _narrowed(sure, is_in_its_file, has_its_file_name)
            return Place(nearest[0], anchor, is_guess=len(sure) > 1)

        alike = {
            node: likeness(anchor.sketch, own.sketch)
            for node, own in found.items()
            if is_test(graph.path(node)) == is_test(path)
            and (not own.is_trivial or has_its_name(node) or is_in_its_file(node))
        }
        alike |= {node: 1 for node in same if node in alike}
        namesakes = [node for node in alike if has_its_name(node)] or [
            node for node in alike if name and last_name(graph.symbol(node).name) == last_name(name)
        ]
        only = namesakes[0] if len(namesakes) == 1 else None
        if only is not None and alike[only] >= ALIKE_WITH_ITS_NAME:
            return Place(only, anchor, is_guess=found[only].is_trivial)
        best, second, *_ = *sorted(alike.values(), reverse=True), 0, 0
        if best >= ALIKE and best - second >= AHEAD:
            return Place(max(alike, key=alike.__getitem__), anchor, is_guess=True)
        return Place(only, anchor, True) if only is not None and has_its_name(only) else None

    def _shortlist(self, anchor: Anchor, most: int) -> set[int]:
        sources = self._candidates.namesakes, self._candidates.by_clues, self._candidates.by_file
        return {node for source in sources for node in source(anchor, most)}

    def _print(self, node: int, was: str) -> Print:
        """Its former name is blanked too: a rename leaves that wherever it meant something else."""
        graph, file = self._graph, int(self._graph.file_of[node])
        former = last_name(parts_of(was)[1])
        key = (
            self._index.entries[graph.paths[file]].digest,
            node - int(graph.first_nodes[file]),
            former,
        )
        if (found := self._prints.get(key)) is None:
            if len(self._prints) > REMEMBERED:
                self._prints.clear()
            found = self._prints[key] = print_of(graph, node, former)
        return found


def _narrowed(nodes: list[int], *tests: Callable[[int], bool]) -> list[int]:
    for test in tests:
        nodes = list(filter(test, nodes)) or nodes
    return nodes


def _id_hash(symbol: str) -> str:
    return f"{zlib.crc32(symbol.encode()):08x}"
