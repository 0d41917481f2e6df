"""The memories of one namespace as items of a context."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np

from engrain.base import moments
from engrain.base.anchors import About, described
from engrain.base.arrays import Ints, ranked
from engrain.base.procedures import heading_of
from engrain.code.codebase import Snapshot
from engrain.context.layers import Forms, Layer, Piece, labelled, listing
from engrain.graph.ranking import Ranking
from engrain.memory.events import (
    AUTHORITIES,
    GLOBAL,
    Fact,
    Summary,
    Turn,
    authority_name,
    kind_of,
    model_of,
)
from engrain.memory.findings import MemoryFindings
from engrain.ties.reading import ties_in

MOST_SKILLS, SKILL_SHARE, LEAST_SKILL = 3, 0.6, 0.2
"""A skill is an instruction, so a wrong one costs more than a stray fact. A context takes only the
best few, if they have this share of the best one's score, and this score."""

SKILL_HEADING = 0.2  # what a skill is worth without its steps

_LAYER_OF_KIND = {
    "fact": Layer.FACTS,
    "identity": Layer.IDENTITY,
    "environment": Layer.ENVIRONMENT,
    "skill": Layer.SKILLS,
}


class MemoryPieces:
    """Its lists of nodes hold only what may be shown, the most deserving first."""

    def __init__(
        self, part: int, found: MemoryFindings, ranking: Ranking, code: Snapshot | None = None
    ) -> None:
        """Without `code`, a fact's label says that its ties were not checked."""
        self.part, self.found, self.ranking, self._code = part, found, ranking, code
        self._view, self._state = found.view, found.view.state
        self.scores = ranking.scores(len(self._view.known))
        self.piece = cache(self._piece)

    def why(self, node: int) -> str:
        return self.ranking.why(node, self.found)

    def candidates(self) -> Ints:
        nodes = self.ranking.best_first()
        nodes = nodes[self._view.standing[nodes]]
        skills = nodes[np.isin(nodes, list(self._state.tallies))]
        least = max(SKILL_SHARE * self.scores[skills].max(initial=0), LEAST_SKILL)
        fitting = np.count_nonzero(self.scores[skills] >= least)
        return nodes[~np.isin(nodes, skills[min(fitting, MOST_SKILLS) :])]

    def forms(self, piece: Piece) -> Forms:
        """A skill that does not fit can still be named."""
        node = piece.node[1]
        entry = self._state.entry(node)
        if not (isinstance(entry, Fact) and entry.procedure):
            return (piece,)
        text = labelled(self._label(node), f"{heading_of(entry.procedure)} (steps left out)")
        return piece, piece._replace(text=text, form="signature", share=SKILL_HEADING)

    def ties(self, node: int) -> tuple[About, About]:
        """Its own, and those that its label names."""
        view, entries = self._view, self._state.entries
        named = int(view.heirs[view.withheld[node]]) if node in view.withheld else node
        about = getattr(entries[named], "about", ()) if view.current[named] else ()
        return getattr(entries[node], "about", ()), about

    def constraints(self) -> Ints:
        return self._current(self._state.constraints)

    def of_kind(self, kind: str) -> Ints:
        return self._current(self._state.by_kind.get(kind, []))

    def latest_turns(self, session: str) -> Iterator[int]:
        turns = reversed(self._state.conversations.turns.get(session, []))
        return (node for _, node in turns if self._view.current[node])

    def summaries(self, session: str) -> list[int]:
        entries = ((self._state.entry(node), node) for node in self.of_kind("summary").tolist())
        own = [
            (e.at, node) for e, node in entries if isinstance(e, Summary) and e.session == session
        ]
        return [node for _, node in sorted(own, reverse=True)]

    def facts_since(self, moment: int) -> Ints:
        nodes = self.of_kind("fact")
        return nodes[self._state.start.values[nodes] >= moment]

    def _current(self, listed: list[int]) -> Ints:
        """The most relevant first, then the latest."""
        nodes = np.array(listed, int)
        return ranked(nodes[self._view.current[nodes]], self.scores)

    def _piece(self, node: int) -> Piece:
        entry, score, text = (
            self._state.entry(node),
            float(self.scores[node]),
            self.found.text(node),
        )
        order: tuple[float, ...]
        if isinstance(entry, Fact):
            layer = _LAYER_OF_KIND[entry.kind]
            if node in self._view.withheld:
                layer, text = Layer.NEEDS_REVIEW, self._review(node, entry)
            else:
                layer = Layer.CONSTRAINTS if entry.constraint else layer
                text = labelled(self._label(node), text)
            # The opening layers keep their order whatever is asked, for a prompt cache's sake.
            order = (score if layer in (Layer.SKILLS, Layer.FACTS) else 0, -self.part, node)
        elif isinstance(entry, Turn):
            layer, order = Layer.CONVERSATION, (entry.at, -self.part, node)
            text = labelled(f"{self._label(node)} {entry.speaker}:", text)
        else:  # it stands before the turns that it sums up
            start = min(self._state.entry(turn).at for turn in entry.depends_on)
            layer, order = Layer.CONVERSATION, (start, -self.part, 0, node)
            text = listing(f"{self._label(node)} Summary of earlier turns:", text.split("\n"))
        return Piece(
            (self.part, node), self.found.name(node), kind_of(entry), layer, text, score, order
        )

    def _label(self, node: int) -> str:
        entry = self._state.entry(node)
        notes = [moments.day(entry.at)]
        if tally := self._state.tallies.get(node):  # with the id that an outcome is reported for
            notes += [self.found.name(node), str(tally)]
        elif model_of(entry) and node not in self._state.latest_claim:  # no one has vouched for it
            notes.append("inferred")
        if isinstance(entry, Fact) and entry.authority < AUTHORITIES["user"]:
            notes.append(authority_name(entry.authority))
        if entry.scope != GLOBAL:
            notes.append(f"in {entry.scope}")
        if self.found.prefix:
            notes.append(f"from {self.found.prefix[:-1]}")
        if isinstance(entry, Fact) and entry.about:
            notes.append(described(ties_in(self._code, entry.about)))
        return f"[{', '.join(filter(None, notes))}]"

    def _review(self, node: int, fact: Fact) -> str:
        """Names a conclusion that has lost its ground, without repeating it."""
        name = self.found.name(node) + (f" ({fact.key})" if fact.key else "")
        heir = int(self._view.heirs[self._view.withheld[node]])
        if not self._view.current[heir]:
            return listing(f"{name} is withheld: it rested on a fact that no longer holds.", [])
        opening = f"{name} is withheld: it rested on a fact that is now {self._label(heir)}"
        return labelled(opening, self.found.text(heir))
