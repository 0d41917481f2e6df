"""How well each memory of one namespace answers one question."""

from __future__ import annotations

from functools import cached_property
from hashlib import sha256

import numpy as np

from engrain.base import moments
from engrain.base.arrays import SCORE_DIGITS, Floats, Ints, Mask, best, best_per_group
from engrain.graph.findings import matched_words
from engrain.memory.access import Reader
from engrain.memory.cues import Cues, read_cues
from engrain.memory.events import Fact, Turn, memory_id, text_of
from engrain.memory.graph import MemoryGraph
from engrain.memory.space import Space
from engrain.memory.state import State
from engrain.memory.triggers import SkillFindings
from engrain.memory.words import searchable
from engrain.search.fusion import UNRELATED, fused, term_weights
from engrain.search.lexical import Matches
from engrain.search.terms import count_terms, key_terms

LEAST_SEEDS = 32

OTHER_SPEAKER = 0.5
"""What a turn counts for when the question names a speaker and someone else said it."""

NAMED_TIME = 2.0
"""What a memory counts for when it is from a time that the question names..."""
SOON_AFTER, DAYS_AFTER = 1.7, 7
"""...or from the days after, when people tell of what happened."""
TIME_ALONE = 0.06
"""The least relevance of a memory from a named time, as a share of the best match."""

SAME_SESSION = 0.3
"""The share of its session's best match that a turn gains, as a conversation keeps to a topic."""

SUMMARY_SHARE = 0.4
"""The most that a summary counts for beside the best of its turns, whose words it only repeats."""

_NO_MATCH = 0.3  # stands for the best match when only a time was named


class MemoryFindings:
    """Valid only while the log is held."""

    gate = 0.25

    def __init__(
        self,
        space: Space,
        state: State,
        query: str | None,
        reader: Reader,
        now: int,
        seeds: int,
        prefix: str,
        by_meaning: bool,
    ) -> None:
        self.view, self.now, self.prefix = space.view(state, reader, now), now, prefix
        self._space, self._state, self._query, self._reader = space, state, query or "", reader
        self._seed_count = max(seeds, LEAST_SEEDS)
        self.cues = Cues((), (), "")
        if query:
            cues = read_cues(query, self.view.speakers, now, self.view.latest or now)
            self.cues = cues._replace(speakers=tuple(sorted(cues.speakers)))
        # Facts are asked the whole question, and conversations the question without its speakers.
        self._wordings = list(dict.fromkeys([self._query, self.cues.rest]))
        self._terms = [key_terms(wording) for wording in self._wordings]
        self._matrix: Floats | None = None
        self._asked = []
        if query and by_meaning and space.questions and space.meanings and self.view.known.any():
            self._asked = list(filter(None, map(space.questions.ask, self._wordings)))
            if len(self._asked) == len(self._wordings):
                self._matrix = space.meanings.matrix(state, len(self._asked[0].vector))
        self.embedder = space.embedder.name if space.embedder and self._matrix is not None else None

    @property
    def inputs(self) -> object:
        view, journal = self.view, self._space.journal
        masks = np.packbits([view.known, view.standing, view.current, view.true])
        seen = sha256(masks.tobytes()).digest()
        log = journal.namespace, journal.latest_uuid, self._state.frontier
        return log, seen, self._reader, self._query, self.cues, self._seed_count, self.embedder

    @cached_property
    def graph(self) -> MemoryGraph:
        return MemoryGraph(self.view, self._space.words(self._state), self._matrix, self._cosines)

    @cached_property
    def relevance(self) -> Floats:
        if not self._query:
            return np.zeros(len(self.view.known))
        relevance = fused(self._matches(), self._cosines)
        if self.cues.periods:
            floor = TIME_ALONE * relevance.max() or _NO_MATCH
            timely = (self._timeliness(slice(None)) == NAMED_TIME) & self.view.known
            relevance[timely] = np.maximum(relevance[timely], round(float(floor), SCORE_DIGITS))
        relevance[list(self._state.tallies)] = 0
        relevance[list(self.skills)] = list(self.skills.values())
        return relevance

    @cached_property
    def skills(self) -> dict[int, float]:
        """Those that fit, each with its match weighed by its record."""
        if (found := self._of_skills) is None:
            return {}
        tallies = self._state.tallies
        return {row: round(fit * tallies[row].weight, 4) for row, fit in found.fits.items()}

    @cached_property
    def seeds(self) -> Ints:
        view, relevance = self.view, self.relevance
        if self.cues.speakers or self.cues.periods:
            relevance = relevance * self._emphasis(slice(None))
        if not view.standing[standing := best(relevance, self._seed_count)].all():
            standing = best(relevance * view.standing, self._seed_count)
        dead = view.fallen_rows[relevance[view.fallen_rows] > 0]
        if not len(dead):
            return standing
        # A question in an old value's words finds its successor. One old value speaks for each.
        dead = dead[view.heirs[dead] > 0]
        dead = dead[best_per_group(view.heirs[dead], relevance[dead])]
        return np.concatenate([standing, dead[best(relevance[dead], self._seed_count)]])

    def adjusted(self, nodes: Ints, scores: Floats) -> Floats:
        sessions = self._state.conversations.session.values[nodes]
        if not (self.cues.periods or self._is_talk_at(nodes).any()):
            return scores
        _, session = np.unique(sessions, return_inverse=True)
        tops = np.zeros(len(nodes))
        np.maximum.at(tops, session, self.relevance[nodes])
        # A turn's gain is scaled back out, so that the best turn and the best fact still compare.
        gained = (scores + SAME_SESSION * tops[session]) / (1 + SAME_SESSION)
        adjusted = np.where(sessions > 0, gained, scores) * self._emphasis(nodes)
        # Held under its turns, a summary also answers to every cue that they do.
        for index in np.flatnonzero((sessions == 0) & self._is_talk_at(nodes)).tolist():
            turns = np.array(self._state.premises[int(nodes[index])])
            alone = self.relevance[turns] * self._emphasis(turns) / (1 + SAME_SESSION)
            leader = adjusted[np.isin(nodes, turns)].max(initial=alone.max())
            adjusted[index] = min(adjusted[index], SUMMARY_SHARE * leader)
        return adjusted

    def match(self, node: int, *, matched: bool) -> str:
        if node in self.skills and self._of_skills:
            return f"{self._of_skills.why(node)}; {self._state.tallies[node]}"
        entry, reasons = self._state.entry(node), []
        wording = 0 if isinstance(entry, Fact) else -1
        if matched:
            held, terms = count_terms(searchable(entry)), self._terms[wording]
            reasons.append(matched_words(word for term, word in terms.items() if term in held))
        if matched and self._matrix is not None:
            cosine = float(self._matrix[node] @ self._questions[wording])
            reasons.append(f"near in meaning ({cosine:.2f})" if cosine >= UNRELATED else "")
        if isinstance(entry, Turn) and entry.speaker in self.cues.speakers:
            reasons.append(f"said by {entry.speaker}")
        if self.cues.periods and (weight := self._timeliness(np.array([node]))[0]) > 1:
            reasons.append(f"from {'' if weight == NAMED_TIME else 'just after '}the time named")
        return "; ".join(filter(None, reasons))

    def name(self, node: int) -> str:
        return self.prefix + memory_id(node)

    def text(self, node: int) -> str:
        """A memory as it may be shown."""
        entry = self._state.entry(node)
        if isinstance(entry, Fact):
            return text_of(entry)
        return self._space.masking(self.view).shown(node)

    def _matches(self) -> Matches:
        words = self._space.words(self._state)
        index, among = words.index, words.among(self.view)
        found = [index.search(self._weights(n), among) for n in range(len(self._terms))]
        if len(found) == 1:
            return found[0]
        whole, rest = (matches.scores / (matches.ideal or 1) for matches in found)
        return Matches(np.where(self._is_talk, rest, whole), 1)

    def _weights(self, wording: int) -> dict[int, float]:
        if self._matrix is None:
            return dict.fromkeys(self._terms[wording], 1.0)
        return term_weights(self._terms[wording], *self._asked[wording])

    @cached_property
    def _of_skills(self) -> SkillFindings | None:
        if not (self._query and (index := self._space.triggers(self.view))):
            return None
        return SkillFindings(index, self._terms[0], self._weights(0), self._cosines)

    @cached_property
    def _questions(self) -> list[Floats]:
        assert self._matrix is not None
        ground = self._space.ground(self.view, self._matrix)
        return [ground.apart(asked.vector) for asked in self._asked]

    @cached_property
    def _cosines(self) -> Floats | None:
        if self._matrix is None:
            return None
        cosines: Floats = self._matrix @ self._questions[-1]
        if len(self._questions) > 1 and (self.view.known & ~self._is_talk).any():
            cosines = np.where(self._is_talk, cosines, self._matrix @ self._questions[0])
        cosines *= self.view.known
        return cosines.round(SCORE_DIGITS, out=cosines)

    @cached_property
    def _is_talk(self) -> Mask:
        """Turns and summaries."""
        return ~self._state.is_fact.values

    def _is_talk_at(self, nodes: Ints) -> Mask:
        return ~self._state.is_fact.values[nodes]

    def _emphasis(self, rows: Ints | slice) -> Floats:
        conversations = self._state.conversations
        named = [0, *(conversations.speakers[name] for name in self.cues.speakers)]
        others = ~np.isin(conversations.speaker.values[rows], named) & bool(self.cues.speakers)
        return np.where(others, OTHER_SPEAKER, 1) * self._timeliness(rows)

    def _timeliness(self, rows: Ints | slice) -> Floats:
        times = self._state.start.values[rows]
        weights = np.ones(len(times))
        for _, end in self.cues.periods:
            weights[(times >= end) & (times < end + DAYS_AFTER * moments.DAY)] = SOON_AFTER
        for start, end in self.cues.periods:
            weights[(times >= start) & (times < end)] = NAMED_TIME
        return weights
