"""How well each section answers one question."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engrain.base.arrays import Floats, Mask, rounded
from engrain.code.codebase import Snapshot
from engrain.code.wording import Wording
from engrain.graph.findings import matched_words
from engrain.search.prose import prose_scores
from engrain.search.terms import count_terms, lines_holding, located_words

FILE_NAME = 0.5  # beside a heading

NAMES_THE_FOCUS, EACH_FURTHER = 0.5, 0.8
"""What the section with the most on a focus gains, and the next beside that one."""

_NAMING = 10


class SectionFindings:
    def __init__(
        self,
        code: Snapshot,
        wording: Wording,
        focus: Sequence[int] = (),
        within: Mask | None = None,
    ) -> None:
        """The focus is of symbols."""
        self._library, self._wording, self._graph = code.documents, wording, code.graph
        library, terms = code.documents, wording.weights
        scores: Floats = np.zeros(len(library))
        if terms and len(library):
            words = library.words
            of_files = FILE_NAME * words.file_names.search(terms).scores[library.file_of]
            scores = prose_scores(terms, words.bodies, words.names, of_files)
        self._naming = {link.section: link for link in library.naming(focus)[:_NAMING]}
        weights = library.weights * (library.measures["characters"] > 0)
        weights = weights if within is None else weights * within
        by_words = rounded(scores * weights)
        for place, section in enumerate(self._naming):
            scores[section] += NAMES_THE_FOCUS * EACH_FURTHER**place
        self.scores: Floats = rounded(scores * weights)
        self.clarity = float((by_words if terms else self.scores).max(initial=0))
        """The best score, by the question's words if it has any."""

    def why(self, node: int) -> str:
        library, words = self._library, self._wording.words
        held = {*library.terms_of(node)[0].tolist(), *count_terms(library.id(node))}
        reasons = [matched_words(word for term, word in words.items() if term in held)]
        if link := self._naming.get(node):
            named = link.target.node
            reasons.append(f"names {self._graph.symbol(named).name or self._graph.path(named)}")
        return "; ".join(filter(None, reasons)) or "the headings above it match"

    def first_match(self, line: str) -> int:
        """Where its rarest word of the question is."""
        terms = self._wording.weights
        found = [(start, own) for start, _, own in located_words(line) if terms.keys() & own]
        uses = Counter(own for _, own in found)
        return min(found, key=lambda pair: uses[pair[1]], default=(0, ()))[0]

    def line_weights(self, node: int, lines: Sequence[str], first: int) -> list[float]:
        """How much each of a section's lines bears on the question."""
        weights, terms = [0.0] * len(lines), self._wording.weights
        for term, numbers in lines_holding(terms, lines).items():
            for number in numbers:
                weights[number] += terms[term] / len(numbers)
        for line in self._naming[node].lines if node in self._naming else ():
            if 0 <= line - first < len(lines):
                weights[line - first] += 1
        return weights
