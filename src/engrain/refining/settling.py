"""Deciding whether a new fact replaces those that it resembles."""

from __future__ import annotations

from msgspec import Struct

from engrain.base import moments
from engrain.inference.answers import DATA_ONLY
from engrain.memory.events import Restatement, memory_id, position_in
from engrain.memory.writer import Writer
from engrain.refining.jobs import Job, Yield

QUOTED_CHARACTERS = 2_000


class Verdict(Struct):
    replaces: list[str]


class Settling(Job[Verdict]):
    instructions = f"""\
You keep an assistant's long-term memory. `new_fact` resembles each of `older_facts`. List in \
`replaces` the ids of the older facts that cannot be true any more if the new one is, because they \
give another value for the same thing. Do not list one that is about something else, or that can \
hold beside the new fact. If in doubt, leave it out.
{DATA_ONLY} Its form: {{"replaces": ["m3"]}}"""
    answer = Verdict

    def __init__(self, writer: Writer, row: int) -> None:
        state, self.memories = writer.state, (row,)
        self._olds = [old for old in writer.conflicts(row) if _may_end(writer, row, old)]
        self.read = row, *self._olds
        new, *olds = (
            {"id": memory_id(n), "date": moments.day(f.at), "text": f.text[:QUOTED_CHARACTERS]}
            for n in self.read
            for f in [state.fact(n)]
        )
        self.prompt = {"older_facts": olds, "new_fact": new} if olds else None

    def apply(self, answer: Verdict, writer: Writer, model: str, made: Yield) -> None:
        row, named = self.memories[0], set(map(position_in, answer.replaces))
        olds = [old for old in sorted(self._olds) if old in named and _may_end(writer, row, old)]
        made.rejected += len(named) - len(olds)
        if olds:
            fact = writer.state.fact(row)
            verdict = Restatement(
                fact=row,
                at=fact.at,
                authority=fact.authority,
                supersedes=tuple(olds),
                depends_on=fact.depends_on,
                constraint=fact.constraint,
                expires=fact.expires,
                model=model,
            )
            writer.journal.append(verdict, writer.now)
            made.replaced += map(memory_id, olds)


def _may_end(writer: Writer, row: int, other: int) -> bool:
    """Facts with keys of their own were told apart by their writers."""
    state = writer.state
    new, old = state.fact(row), state.fact(other)
    is_below = (old.at, other) < (new.at, row) and old.authority <= new.authority
    is_free = not old.constraint and None in (old.key, new.key)
    are_current = state.is_current(row, writer.now) and state.is_current(other, writer.now)
    return is_below and is_free and are_current and state.label[row] == state.label[other]
