"""How well each symbol answers one question."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from engrain.base.arrays import Floats, Ints, Mask, best, rounded
from engrain.code import priors
from engrain.code.codebase import Snapshot
from engrain.code.evidence import Weighed
from engrain.code.extraction import WHOLES, Span
from engrain.code.stacks import read_frames
from engrain.code.wording import read_wording
from engrain.graph.edges import Adjacency
from engrain.graph.findings import matched_words
from engrain.search.terms import count_terms, lines_holding

SHARPNESS = 2
"""A score to this power is in proportion to the chance that the symbol is needed."""

TRUST, TRUST_GROWTH = 3.55, 0.52
"""The best symbol's evidence e counts as TRUST * e ** TRUST_GROWTH, and the others' in proportion.
The words of a question are not independent, so a long one says less than their sum."""

# These add to the logarithm of a symbol's chance.
NAMED = 1.0
IN_NAMED_CLASS = 0.55
LIKE_THE_FOCUS = 4.8
BESIDE_THE_FOCUS = 1.5  # in its file
NEAR_THE_FOCUS = 0.65  # in its folder
LINKED_TO_THE_FOCUS = 0.6  # in a file that it has an edge to or from, and again at that edge's end

WORDS_BESIDE_A_FOCUS = 0.7
"""What the words count for with a focus, which has already used up some of what they say."""

ALL_THE_WORDS = 0.6
"""The least relevance of a best match that has every word, however lost they are in its length."""

MEMBER_OF_FOCUS = 0.75
"""The least relevance of a member of a class or a file that is the focus."""

OUTER_FRAME = 0.85  # the relevance of a stack frame, beside the one that it called
WORDS_BESIDE_FRAMES = 0.5

TEST_MATCH = 0.5  # in a search, which lists tests after the code that they test
LEAST_SEEDS = 20


class CodeFindings:
    gate = 0.1

    def __init__(
        self,
        snapshot: Snapshot,
        query: str | None,
        focus: Sequence[tuple[int, int]] = (),
        seeds: int = 0,
        within: Mask | None = None,
    ) -> None:
        """Each focus is a node, and the line that was named or 0."""
        self._snapshot, self.code, self.focus = snapshot, snapshot.graph, sorted(dict(focus))
        self._seed_count, self._within = max(seeds, LEAST_SEEDS), within
        frames, text = read_frames(query or "", self.code, snapshot.lookup)
        frames = [frame for frame in frames if within is None or within[frame.node]]
        innermost = min((frame.depth for frame in frames), default=0)
        self._frames = [frame._replace(depth=frame.depth - innermost) for frame in frames]
        self.wording = read_wording(text)
        self.lines = {frame.node: frame.line or 0 for frame in self._frames}
        """The symbols that the request points into, each with the line, or 0."""
        starts = {node: self.code.symbol(node).start_line for node in self.focus}
        self.lines |= {node: line for node, line in focus if line > starts[node]}

    @property
    def inputs(self) -> object:
        within = None if self._within is None else np.packbits(self._within).tobytes()
        asked = list(self.wording.weights.items()), self.wording.names, self._frames
        return self.code.content_root, asked, self.focus, self._seed_count, within

    @property
    def graph(self) -> Adjacency:
        return self.code.adjacency

    @property
    def has_matches(self) -> bool:
        """Whether any of its words is in the code. This takes no pass over the symbols."""
        terms = np.fromiter(self.wording.weights, np.uint64)
        return any(index.frequencies(terms).any() for index in self.code.words)

    @cached_property
    def matching(self) -> Floats:
        """From 0 to 1, the match with the words alone, whatever a symbol's size or kind."""
        scores, _, holds = self._matches
        scores = scores * holds / (scores.max(initial=0) or 1)
        if not self.wording.asks_for_tests:
            scores[self.code.in_tests] *= TEST_MATCH
        return rounded(scores)

    @cached_property
    def relevance(self) -> Floats:
        relevance = self._chances() ** (1 / SHARPNESS)
        relevance *= self.clarity / (relevance.max(initial=0) or 1)
        if self._frames:
            relevance *= WORDS_BESIDE_FRAMES
            for frame in self._frames:
                relevance[frame.node] = max(relevance[frame.node], OUTER_FRAME**frame.depth)
        members = self._members_of_focus
        relevance[members] = MEMBER_OF_FOCUS + (1 - MEMBER_OF_FOCUS) * relevance[members]
        relevance[~self.allowed] = 0
        relevance[self.focus] = 1
        return rounded(relevance)

    @cached_property
    def clarity(self) -> float:
        """From 0 to 1, how much of the question the best symbol answers."""
        scores, ideal, _ = self._matches
        if self.focus or not scores.any():
            return bool(self.focus)
        top = int(scores.argmax())
        has_all = self.wording.weights.keys() <= {*self.code.terms_of(top)[0].tolist()}
        return max(min(math.sqrt(scores[top] / (ideal or 1)), 1), ALL_THE_WORDS * has_all)

    @cached_property
    def seeds(self) -> Ints:
        named = [*self.focus, *self.lines, *np.flatnonzero(self._members_of_focus)]
        return np.concatenate([best(self.relevance, self._seed_count), np.array(named, int)])

    @cached_property
    def allowed(self) -> Mask:
        if self._within is None:
            return np.ones(len(self.code), bool)
        allowed: Mask = self._within | self._members_of_focus
        allowed[self.focus] = True
        return allowed

    def adjusted(self, nodes: Ints, scores: Floats) -> Floats:
        """What reaches a test or a declaration over an edge is discounted as its own match was."""
        own = self.relevance[nodes]
        received = (scores - own) * self._discounts[nodes] ** (1 / SHARPNESS)
        return (own + received) * self.allowed[nodes]

    def match(self, node: int, *, matched: bool) -> str:
        if node in self.focus:
            return "the focus"
        if node in self.lines:
            line = self.lines[node]
            return f"the question points to {f'its line {line}' if line else 'it'}"
        if self._members_of_focus[node]:
            return "part of the focus"
        code, words = self.code, self.wording.words
        file = int(code.file_of[node])
        held = {*code.terms_of(node)[0].tolist(), *_terms_in(code.paths[file])}
        held |= _terms_in(code.symbol(node).name)
        reasons = [matched_words(word for term, word in words.items() if term in held)]
        if code.symbol(node).name.rpartition(".")[2] in self.wording.names:
            reasons.insert(0, "named in the question")
        if matched and any(code.file_of[own] == file for own in self.focus):
            reasons.append("in the file of the focus")
        if matched and not any(reasons):
            reasons.append("resembles the focus" if self.focus else "its file matches")
        return "; ".join(filter(None, reasons))

    def name(self, node: int) -> str:
        return self.code.symbol(node).name or self.code.path(node)

    def line_weights(self, node: int, span: Span) -> list[float]:
        """How much each line bears on the question. A term is shared among its lines."""
        first, last = span
        if first <= (line := self.lines.get(node, 0)) <= last:
            return [float(number == line) for number in range(first, last + 1)]
        weights, terms = [0.0] * (last + 1 - first), self._telling
        lines = self.code.lines_of(int(self.code.file_of[node]))[first - 1 : last]
        for term, numbers in lines_holding(terms, lines).items():
            for number in numbers:
                weights[number] += terms[term] / len(numbers)
        return weights

    @cached_property
    def _telling(self) -> dict[int, float]:
        weights = self.wording.weights
        holders = self.code.words.bodies.frequencies(np.fromiter(weights, np.uint64))
        rarities = np.log1p(len(self.code) / holders.clip(1)).tolist()
        return {term: weights[term] * own for term, own in zip(weights, rarities, strict=True)}

    @cached_property
    def _matches(self) -> Weighed:
        weighed = self._snapshot.evidence.of_words(self.wording.weights)
        return weighed._replace(scores=weighed.scores * self.allowed)

    def _chances(self) -> Floats:
        code, scores = self.code, self._matches.scores
        if not (top := float(scores.max(initial=0))):
            return np.zeros(len(code))
        logs = scores * (TRUST * top ** (TRUST_GROWTH - 1))
        if self.focus:
            logs = WORDS_BESIDE_A_FOCUS * logs + self._near_the_focus()
        for nodes in self._named:
            logs[nodes] += NAMED / (1 + np.log(len(nodes)) / 2)
            for node in nodes if len(nodes) <= LEAST_SEEDS else ():
                if code.symbol(node).kind == "class":
                    logs[code.members(node)] += IN_NAMED_CLASS
        chances: Floats = (
            np.expm1(logs) * self._snapshot.priors.chances * self._discounts * self.allowed
        )
        chances[self.focus] = 0
        return chances

    def _near_the_focus(self) -> Floats:
        code, foci = self.code, self.focus
        files = np.zeros(len(code.paths))
        files[np.isin(code.folder_of, code.folder_of[code.file_of[foci]])] = NEAR_THE_FOCUS
        files[code.file_of[foci]] += BESIDE_THE_FOCUS
        linked = code.adjacency.edges_from(np.array(foci)).target
        files[np.setdiff1d(code.file_of[linked], code.file_of[foci])] += LINKED_TO_THE_FOCUS
        likeness = np.zeros(len(code))
        for node in foci[:LEAST_SEEDS]:
            np.maximum(likeness, self._snapshot.evidence.likeness(node), out=likeness)
        logs: Floats = files[code.file_of] + LIKE_THE_FOCUS * likeness
        logs[linked] += LINKED_TO_THE_FOCUS
        return logs

    @cached_property
    def _named(self) -> list[list[int]]:
        return list(filter(None, map(self._snapshot.lookup.names.named, self.wording.names)))

    @cached_property
    def _discounts(self) -> Floats:
        _, is_function, is_test = self._snapshot.priors
        discounts = np.where(is_function, 1, priors.NOT_A_FUNCTION)
        for nodes in self._named:
            discounts[[node for node in nodes if self.code.parents[node] >= 0]] = 1
        if not self.wording.asks_for_tests and not is_test[self.focus].any():
            discounts[is_test] *= priors.TEST
        return discounts

    @cached_property
    def _members_of_focus(self) -> Mask:
        code, members = self.code, np.zeros(len(self.code), bool)
        for node in self.focus:
            if code.symbol(node).kind in WHOLES:
                members[own := code.members(node)] = True
                for member in own.tolist():
                    if code.symbol(member).kind == "class":
                        members[code.members(member)] = True
        return members


@lru_cache(4096)
def _terms_in(name: str) -> frozenset[int]:
    return frozenset(count_terms(name))
