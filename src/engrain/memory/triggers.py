"""The skills that one reader has, and the phrases, tools, errors and symbols that lead to them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engrain.base.arrays import Floats, Ints, rounded
from engrain.base.procedures import written_out
from engrain.graph.edges import Adjacency
from engrain.graph.findings import matched_words
from engrain.graph.ranking import Ranking, rank
from engrain.graph.relations import Relation
from engrain.memory.events import Fact
from engrain.search.bags import Bags
from engrain.search.fusion import UNRELATED, coverage, fused
from engrain.search.lexical import LexicalIndex
from engrain.search.terms import key_terms

STRENGTHS = {"phrase": 1.0, "error": 1.0, "symbol": 0.8, "tool": 0.6, "request": 0.5}
"""Of each kind of trigger's edge. A tool serves many ends, and a request that once led to a
distilled skill was never meant as its trigger."""

REST_OF_THE_TASK = 0.25
"""A trigger fires by the share of it that the task holds, times the share of the task that it
explains to this power: a short trigger in a long task, against a chance word."""

LEAST_BY_MEANING, LEAST_BY_WORDS = 0.1, 0.04
"""The weakest match that is one,"""
LEAST_SHARE = 0.2
"""and the least share of the best."""

LENGTH_PENALTY = 0.75
_QUOTED, _READ = 80, 20_000  # characters of a trigger in a reason, and of a skill's steps


class Trigger(NamedTuple):
    kind: str
    text: str


class _Read(NamedTuple):
    """One skill's words. Reading them is most of an index's cost, so they outlast it."""

    skill: Fact
    bag: Bags
    triggers: Mapping[Trigger, Ints]


class TriggerIndex:
    """The nodes are the skills, then the triggers. Skills that share a trigger share its node."""

    def __init__(self, skills: Mapping[int, Fact], earlier: TriggerIndex | None) -> None:
        kept = earlier._read if earlier else {}
        self._read: dict[int, _Read] = {
            row: kept[row] if row in kept and kept[row].skill is skill else _read(skill)
            for row, skill in skills.items()
        }
        reads, size = list(self._read.values()), len(skills)
        self.rows = np.fromiter(skills, int)
        self.words = LexicalIndex(LENGTH_PENALTY)
        self.words.add(Bags.joined([own.bag for own in reads]))

        terms = {trigger: held for own in reads for trigger, held in own.triggers.items()}
        self.triggers = list(terms)
        numbers = {trigger: number for number, trigger in enumerate(terms, size)}
        edges = [
            (numbers[t], n, STRENGTHS[t.kind]) for n, r in enumerate(reads) for t in r.triggers
        ]
        source, target, strength = map(np.array, zip(*edges, strict=True))
        relations = np.full(len(edges), Relation.TRIGGERS)
        self.graph = Adjacency(size + len(terms), source, target, relations, strength)

        self._terms = np.concatenate(list(terms.values()))
        self._owners = np.repeat(np.arange(len(terms)), list(map(len, terms.values())))
        self._rarities = self._rarity(self._terms)
        self._masses = np.bincount(self._owners, self._rarities, len(terms))

    def holds(self, skills: Mapping[int, Fact]) -> bool:
        read = self._read
        return read.keys() == skills.keys() and all(read[r].skill is skills[r] for r in skills)

    def fired(self, terms: Ints) -> Floats:
        """For each trigger, from 0 to 1."""
        held = np.isin(self._terms, terms)
        shared = np.bincount(self._owners[held], self._rarities[held], len(self.triggers))
        explained = shared / (self._rarity(terms).sum() or 1)
        return np.asarray(shared / self._masses.clip(1e-9) * explained**REST_OF_THE_TASK)

    def terms_of(self, skill: int) -> set[int]:
        return set(np.frombuffer(self._read[int(self.rows[skill])].bag.terms, np.uint64).tolist())

    def _rarity(self, terms: Ints) -> Floats:
        return np.asarray(np.log1p(len(self.rows) / self.words.frequencies(terms).clip(1)))


class SkillFindings:
    """How well each skill fits one task, before its record is weighed."""

    gate = 1.0
    inputs = None  # it is cached only as part of its namespace's ranking

    def __init__(
        self,
        index: TriggerIndex,
        words: Mapping[int, str],
        weights: Mapping[int, float],
        cosines: Floats | None,
    ) -> None:
        """The words are the task's, by term, and the cosines are by position in the log."""
        self._index, self._words, self._weights = index, words, weights
        self._cosines = None if cosines is None else cosines[index.rows]
        self.graph, self._size = index.graph, len(index.rows)

    @cached_property
    def relevance(self) -> Floats:
        matches = self._index.words.search(self._weights)
        own = coverage(matches) ** 2 if self._cosines is None else fused(matches, self._cosines)
        fired = self._index.fired(np.fromiter(self._words, np.uint64))
        return rounded(np.concatenate([own, fired]))

    @property
    def seeds(self) -> Ints:
        return np.flatnonzero(self.relevance)

    @cached_property
    def fits(self) -> dict[int, float]:
        """By position in the log."""
        fits = self._ranking.scores(len(self.relevance))[: self._size]
        least = LEAST_BY_WORDS if self._cosines is None else LEAST_BY_MEANING
        least = max(least, LEAST_SHARE * fits.max())
        pairs = zip(self._index.rows.tolist(), fits.tolist(), strict=True)
        return {row: fit for row, fit in pairs if fit >= least}

    def why(self, row: int) -> str:
        return self._ranking.why(int(self._index.rows.searchsorted(row)), self)

    def adjusted(self, nodes: Ints, scores: Floats) -> Floats:
        return scores

    def match(self, node: int, *, matched: bool) -> str:
        held = self._index.terms_of(node)
        reasons = [matched_words(word for term, word in self._words.items() if term in held)]
        if self._cosines is not None and self._cosines[node] >= UNRELATED:
            reasons.append(f"near in meaning ({self._cosines[node]:.2f})")
        return "; ".join(filter(None, reasons))

    def name(self, node: int) -> str:
        kind, text = self._index.triggers[node - self._size]
        return f'the {kind} "{text[:_QUOTED]}{"..." * (len(text) > _QUOTED)}"'

    @cached_property
    def _ranking(self) -> Ranking:
        return rank(self, 1, adaptive=False)


def _read(skill: Fact) -> _Read:
    triggers = {own: np.fromiter(key_terms(own.text), np.uint64) for own in _triggers(skill)}
    assert skill.procedure
    texts = [written_out(skill.procedure)[:_READ], *(trigger.text for trigger in triggers)]
    return _Read(skill, Bags.of(["\n".join(texts)]), triggers)


def _triggers(skill: Fact) -> Iterator[Trigger]:
    procedure = skill.procedure
    assert procedure
    tied = (tie[0].symbol.rpartition("::")[2] for tie in skill.about)
    for kind, texts in (
        ("phrase", [procedure.name, procedure.description]),
        ("request" if procedure.signature else "phrase", procedure.triggers),
        ("error", [pitfall.error for pitfall in procedure.pitfalls]),
        ("tool", procedure.tools),
        ("symbol", [*procedure.symbols, *tied]),
    ):
        yield from (Trigger(kind, " ".join(text.split())) for text in texts if text)
