"""Finding the symbols that a question is about."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from engrain.base.arrays import Floats, best
from engrain.code.graph import CodeGraph
from engrain.code.passages import text_of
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

LEAST_SEEDS = 20

_ASKS_FOR_TESTS = frozenset(key_terms("test"))


class CodeFindings:
    def __init__(
        self, code: CodeGraph, query: str | None, focus: Sequence[int], seeds: int
    ) -> None:
        self.code, self.graph, self.focus = code, code.adjacency, focus
        self.terms = key_terms(query or "")
        self.relevance: Floats = self._matched() if self.terms else np.zeros(len(code))
        self.relevance[list(focus)] = 1
        self.seeds = np.union1d(best(self.relevance, max(seeds, LEAST_SEEDS)), np.array(focus, int))

    def match(self, node: int) -> str:
        if node in self.focus:
            return "the focus"
        if not self.relevance[node]:
            return ""
        symbol, lines = self.code.symbol(node), self.code.lines_of(int(self.code.file_of[node]))
        held = count_terms(f"{self.code.id(node)}\n{text_of(symbol.passages, lines)}")
        return matched_words(word for term, word in self.terms.items() if term in held)

    def name(self, node: int) -> str:
        return self.code.symbol(node).name or self.code.path(node)

    def _matched(self) -> Floats:
        code, terms = self.code, dict.fromkeys(self.terms, 1.0)
        bodies, names = code.body_index.search(terms), code.name_index.search(terms)
        files = code.body_index.search_groups(terms, code.file_of, len(code.paths))
        paths = code.path_index.search(terms)
        own = bodies.scores + NAME_WEIGHT * names.scores
        around = (FILE_WEIGHT * files.scores + PATH_WEIGHT * paths.scores)[code.file_of]
        scores = np.where((own > 0) | (paths.scores[code.file_of] > 0), own + around, 0)
        if _ASKS_FOR_TESTS.isdisjoint(terms):
            scores[code.in_tests] *= TEST_WEIGHT
        ideal = bodies.ideal + NAME_WEIGHT * names.ideal + FILE_WEIGHT * files.ideal
        return by_words(Matches(scores, ideal))
