"""Facts from turns, and the corrections that are only spoken."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from msgspec import Struct

from engrain.base import moments
from engrain.base.arrays import best
from engrain.inference.answers import DATA_ONLY
from engrain.memory.events import Entry, Fact, Turn, memory_id, position_in
from engrain.memory.space import Space
from engrain.memory.state import State
from engrain.memory.writer import Writer
from engrain.refining.jobs import Job, Yield, invents_a_number, voice
from engrain.search.terms import key_terms

MOST_TURNS, MOST_CHARACTERS = 8, 6_000  # in one question, beyond its first turn
EARLIER_TURNS, KNOWN_FACTS = 4, 10
TURN_CHARACTERS, QUOTED_CHARACTERS = 6_000, 500
MOST_FACTS, LONGEST_FACT = 24, 500

GROUNDED = 0.6
"""The share of a fact's words that must stand in what the model read: its freedom to rephrase,
against its freedom to invent."""


class Found(Struct):
    turn: str
    text: str
    replaces: list[str] = []


class Findings(Struct):
    facts: list[Found]


class Extraction(Job[Findings]):
    instructions = f"""\
You keep an assistant's long-term memory. From `new_turns`, list what is worth remembering later: \
preferences, decisions, plans, commitments, and facts about people, things and projects. Leave out \
small talk, questions, guesses, what-ifs, the progress of a task, and what `known_facts` has.
For each give `turn`, the id of the new turn that says it, and `text`, one short sentence that \
stands by itself, in the speaker's language and as far as possible their words. Use \
`earlier_turns` only to see what is meant.
If a turn corrects or cancels a known fact, as "make that Thursday" does, write the whole fact as \
it now stands and put the id of the old one in `replaces`. Otherwise `replaces` is empty. \
If a value is corrected within `new_turns`, give both facts, in order, and let `replaces` of the \
second name the turn of the first.
{DATA_ONLY} Its form: {{"facts": [{{"turn": "m7", "text": "...", "replaces": []}}]}}"""
    answer = Findings

    def __init__(self, space: Space, state: State, first: int, now: int) -> None:
        """All that it quotes has the turn's own scope and audience, so nothing reaches others."""
        self.memories = _run_from(state, first)
        self._earlier = _before(state, first, now)
        turns = *self._earlier, *self.memories
        self._known = _known(space, state, turns, now)
        self.read = *turns, *self._known
        self._texts = {
            row: state.entry(row).text[
                : TURN_CHARACTERS if row in self.memories else QUOTED_CHARACTERS
            ]
            for row in self.read
        }
        self.prompt = {
            "known_facts": [self._quoted(state, row) for row in self._known],
            "earlier_turns": [self._quoted(state, row) for row in self._earlier],
            "new_turns": [self._quoted(state, row) for row in self.memories],
        }

    def apply(self, answer: Findings, writer: Writer, model: str, made: Yield) -> None:
        made.rejected += len(answer.facts[MOST_FACTS:])
        from_turn: dict[int, list[int]] = {}
        for found in sorted(answer.facts[:MOST_FACTS], key=lambda f: position_in(f.turn) or 0):
            row, text = position_in(found.turn) or 0, " ".join(found.text.split())
            grounds = self._grounds(writer.state, row, text) if row in self.memories else None
            if not grounds:
                made.rejected += 1
                continue
            state, turn = writer.state, writer.state.entry(row)
            authority = min(voice(state.entry(own)) for own in grounds)
            said = Fact(writer.clean(text), 0, 0, scope=turn.scope, audience=turn.audience)
            if any(state.is_current(twin, writer.now) for twin in _twins(state, said, self._known)):
                continue
            named = {position_in(name) or 0 for name in found.replaces}
            olds = {*named.intersection(self._known)}
            olds.update(_likest(state, from_turn[n], text) for n in named - {row} if n in from_turn)
            fit = [old for old in sorted(olds) if _may_end(writer, old, turn, text, authority)]
            made.rejected += len(olds) - len(fit)
            heir = state.fact(fit[0]) if fit else said
            written = writer.fact(
                text,
                heir.kind,
                key=heir.key,
                supersedes=map(memory_id, fit),
                depends_on=[memory_id(own) for own in grounds if own not in self._known],
                authority=authority,
                scope=turn.scope,
                audience=turn.audience,
                at=moments.as_datetime(turn.at),
                model=model,
                made_from=grounds,
            )
            from_turn.setdefault(row, []).append(state.subject[state.frontier])
            made.written.append(written.id)
            made.replaced += written.replaced

    def _grounds(self, state: State, row: int, text: str) -> list[int] | None:
        """The memories that its words come from, or None if too many come from nowhere.

        Each word is credited to the highest voice that has it. So what only a tool or the
        assistant said cannot be passed off as the user's, whichever turn the model names.
        """
        turn, terms = state.entry(row), key_terms(text).keys()
        later = self.memories[self.memories.index(row) + 1 :]
        sources = sorted(
            self.read,
            key=lambda n: (-min(voice(state.entry(n)), voice(turn)), n != row, n in later, -n),
        )
        told = {own: " ".join([*self._quoted(state, own).values()][1:]) for own in sources}  # no id
        if len(text) > LONGEST_FACT or invents_a_number(text, told.values()):
            return None
        if terms.isdisjoint(key_terms(self._texts[row])):
            return None
        left, grounds = set(terms), []
        for own in sources:
            if held := left.intersection(key_terms(told[own])):
                left -= held
                grounds.append(own)
        return grounds if len(left) <= (1 - GROUNDED) * len(terms) else None

    def _quoted(self, state: State, row: int) -> dict[str, str]:
        entry = state.entry(row)
        speaker = {"speaker": entry.speaker} if isinstance(entry, Turn) else {}
        day = moments.day(entry.at)
        return {"id": memory_id(row), "date": day, **speaker, "text": self._texts[row]}


def _run_from(state: State, first: int) -> tuple[int, ...]:
    rows, size = [first], 0
    while len(rows) < MOST_TURNS and (row := state.conversations.next[rows[-1]]) in state.waiting:
        size += len(state.entry(row).text)
        if size > MOST_CHARACTERS or state.label[row] != state.label[first]:
            break
        rows.append(row)
    return tuple(rows)


def _before(state: State, first: int, now: int) -> tuple[int, ...]:
    rows = [first]
    while len(rows) <= EARLIER_TURNS and (row := state.conversations.previous[rows[-1]]):
        rows.append(row)
    seen = (r for r in rows[:0:-1] if state.label[r] == state.label[first] and state.holds(r, now))
    return tuple(seen)


def _known(space: Space, state: State, turns: Sequence[int], now: int) -> tuple[int, ...]:
    """The current facts that came from these turns, or share most words with them."""
    among = state.is_fact.values & (state.label.values == state.label[turns[-1]])
    among[list(state.tallies)] = False
    said = " ".join(state.entry(row).text[:TURN_CHARACTERS] for row in turns)
    index = space.words(state).index
    scores = index.search(dict.fromkeys(key_terms(said), 1.0), index.among(among)).scores
    made = (own for row in reversed(turns) for own in state.dependents.get(row, ()) if among[own])
    rows = dict.fromkeys([*made, *best(scores, 10 * KNOWN_FACTS).tolist()])
    return tuple(sorted(islice((row for row in rows if state.is_current(row, now)), KNOWN_FACTS)))


def _twins(state: State, said: Fact, known: Sequence[int]) -> list[int]:
    return [*state.namesakes(said), *(row for row in known if state.entry(row).text == said.text)]


def _likest(state: State, rows: list[int], text: str) -> int:
    terms = key_terms(text).keys()
    return max(rows, key=lambda row: len(terms & key_terms(state.entry(row).text).keys()))


def _may_end(writer: Writer, old: int, turn: Entry, text: str, authority: int) -> bool:
    """Only an earlier fact on the same subject, of no more authority, and never a constraint."""
    fact = writer.state.fact(old)
    is_below = fact.authority <= authority and fact.at <= turn.at and not fact.constraint
    is_related = not key_terms(text).keys().isdisjoint(key_terms(fact.text))
    return is_below and is_related and writer.state.is_current(old, writer.now)
