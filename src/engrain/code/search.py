"""How well each symbol answers one question."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from engrain.base.arrays import Floats, Ints, Mask, best
from engrain.code.extraction import WHOLES
from engrain.code.graph import CodeGraph
from engrain.code.passages import text_of
from engrain.graph.edges import Adjacency
from engrain.graph.findings import matched_words
from engrain.search.fusion import by_words
from engrain.search.lexical import Matches
from engrain.search.terms import count_terms, key_terms

# What a match counts for in each place, beside one in the symbol's own lines.
NAME_WEIGHT = 0.5
FILE_WEIGHT = 0.5  # in the file as a whole: a function is likelier if its neighbours match too
PATH_WEIGHT = 0.75

TEST_WEIGHT = 0.5
"""Tests repeat the words of the code that they test, and would otherwise crowd it out."""

LOOSE_LINES_WEIGHT = 0.75
"""A file's own lines, such as its docstring, describe the code that does the work."""

MEMBER_OF_FOCUS = 0.75
"""The least relevance of a member of a class or a file that is the focus."""

LEAST_SEEDS = 20

_ASKS_FOR_TESTS = frozenset(key_terms("test"))


class CodeFindings:
    def __init__(
        self, code: CodeGraph, query: str | None, focus: Sequence[int], seeds: int
    ) -> None:
        self.code, self.focus, self._seed_count = code, focus, max(seeds, LEAST_SEEDS)
        self.terms = key_terms(query or "")

    @property
    def inputs(self) -> object:
        return self.code.content_root, list(self.terms), sorted(self.focus), self._seed_count

    @property
    def graph(self) -> Adjacency:
        return self.code.adjacency

    @cached_property
    def relevance(self) -> Floats:
        relevance = self._matched() if self.terms else np.zeros(len(self.code))
        members = self._members_of_focus()
        relevance[members] = MEMBER_OF_FOCUS + (1 - MEMBER_OF_FOCUS) * relevance[members]
        relevance[list(self.focus)] = 1
        return relevance

    @cached_property
    def seeds(self) -> Ints:
        named = [*self.focus, *np.flatnonzero(self._members_of_focus())]
        return np.union1d(best(self.relevance, self._seed_count), np.array(named, int))

    def adjusted(self, nodes: Ints, scores: Floats) -> Floats:
        return np.where(self.code.parents[nodes] < 0, LOOSE_LINES_WEIGHT, 1) * scores

    def match(self, node: int, *, matched: bool) -> str:
        if node in self.focus:
            return "the focus"
        if not matched:
            return ""
        symbol, lines = self.code.symbol(node), self.code.lines_of(int(self.code.file_of[node]))
        held = count_terms(f"{self.code.id(node)}\n{text_of(symbol.passages, lines)}")
        return matched_words(word for term, word in self.terms.items() if term in held)

    def name(self, node: int) -> str:
        return self.code.symbol(node).name or self.code.path(node)

    def _members_of_focus(self) -> Mask:
        wholes = [node for node in self.focus if self.code.symbol(node).kind in WHOLES]
        members = np.isin(self.code.parents, wholes)
        classes = [n for n in np.flatnonzero(members) if self.code.symbol(int(n)).kind == "class"]
        return members | np.isin(self.code.parents, classes)

    def _matched(self) -> Floats:
        code, terms = self.code, dict.fromkeys(self.terms, 1.0)
        bodies, names = code.words.bodies.search(terms), code.words.names.search(terms)
        files = code.words.bodies.search_groups(terms, code.file_of, len(code.paths))
        paths = code.words.paths.search(terms)
        own = bodies.scores + NAME_WEIGHT * names.scores
        around = (FILE_WEIGHT * files.scores + PATH_WEIGHT * paths.scores)[code.file_of]
        scores = np.where((own > 0) | (paths.scores[code.file_of] > 0), own + around, 0)
        if _ASKS_FOR_TESTS.isdisjoint(terms):
            scores[code.in_tests] *= TEST_WEIGHT
        ideal = bodies.ideal + NAME_WEIGHT * names.ideal + FILE_WEIGHT * files.ideal
        return by_words(Matches(scores, ideal))
