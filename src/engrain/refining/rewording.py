"""Better words for what was made without a model: summaries, and distilled skills."""

from __future__ import annotations

import re

from msgspec import Struct
from msgspec.structs import replace

from engrain.base import moments
from engrain.base.procedures import Procedure, gist_of
from engrain.inference.answers import DATA_ONLY, MalformedError
from engrain.memory.events import Summary, Turn, memory_id
from engrain.memory.state import State
from engrain.memory.summaries import MOST_CHARACTERS
from engrain.memory.writer import Writer
from engrain.refining.jobs import Job, Yield, invents_a_number, voice
from engrain.search.terms import key_terms
from engrain.skills.checking import cleaned

READ_CHARACTERS = 16_000  # shared among a summary's turns
GROUNDED = 0.5  # of a summary's words, those that must be in its turns
LONGEST_STEP, REQUESTS_SHOWN = 1_000, 5

_CODE = re.compile(r"`+([^`]+)`+")
_COMMAND_LIKE = re.compile(r"(?<!\S)--?\w[\w-]*|[\w.~-]*/[\w./-]*\w|[|&$~`]")


class Abstract(Struct):
    summary: str


class Summarising(Job[Abstract]):
    instructions = f"""\
Summarise this part of a conversation for an assistant's long-term memory, in at most \
{MOST_CHARACTERS // 8} words of the conversation's language. Keep who said what, decisions, names, \
numbers and dates. Where a value was corrected, give the last. Add nothing.
{DATA_ONLY} Its form: {{"summary": "..."}}"""
    answer = Abstract

    def __init__(self, state: State, row: int, now: int) -> None:
        self.memories, self.read = (row,), state.premises[row]
        turns = [turn for own in self.read if isinstance(turn := state.entry(own), Turn)]
        turns.sort(key=lambda turn: turn.at)
        most = _fair_share([len(turn.text) for turn in turns], READ_CHARACTERS)
        self._turns = [
            {"date": moments.day(turn.at), "speaker": turn.speaker, "text": turn.text[:most]}
            for turn in turns
        ]
        self.prompt = {"turns": self._turns} if state.is_current(row, now) else None

    def apply(self, answer: Abstract, writer: Writer, model: str, made: Yield) -> None:
        state, row, text = writer.state, self.memories[0], answer.summary.strip()
        told = [" ".join(turn.values()) for turn in self._turns]
        terms = key_terms(text).keys()
        is_grounded = len(terms & key_terms(" ".join(told)).keys()) >= GROUNDED * len(terms)
        if not terms or len(text) > 2 * MOST_CHARACTERS:
            raise MalformedError("its summary was empty or too long")
        if not is_grounded or invents_a_number(text, told) or not state.is_current(row, writer.now):
            made.rejected += 1
            return
        old = state.entry(row)
        assert isinstance(old, Summary)
        authority = min(old.authority, *(voice(state.entry(turn)) for turn in self.read))
        summary = replace(
            old, text=writer.clean(text), authority=authority, supersedes=(row,), model=model
        )
        made.written.append(memory_id(writer.journal.append(summary, writer.now)))
        made.replaced.append(memory_id(row))


class Wording(Struct):
    description: str
    steps: list[str]


class SkillWording(Job[Wording]):
    instructions = f"""\
This procedure was distilled from an agent's tool calls. Word it so that a person could follow it. \
Give a `description` of one sentence: what it does and when to use it. Give `steps`: as many as \
there are, in the same order, each an instruction without a number. Keep every tool, parameter \
and text in backticks exactly as it is spelt, in its step. Add no tool, value or rule.
{DATA_ONLY} Its form: {{"description": "...", "steps": ["..."]}}"""
    answer = Wording

    def __init__(self, state: State, row: int, now: int) -> None:
        self.memories = self.read = (row,)
        procedure = state.fact(row).procedure
        assert procedure
        shown = {
            "name": procedure.name,
            "asked_for_as": procedure.triggers[:REQUESTS_SHOWN],
            "steps": procedure.steps,
        }
        self.prompt = shown if state.is_current(row, now) else None

    def apply(self, answer: Wording, writer: Writer, model: str, made: Yield) -> None:
        row = self.memories[0]
        fact, texts = writer.state.fact(row), [answer.description, *answer.steps]
        old = fact.procedure
        assert old
        if len(answer.steps) != len(old.steps):
            raise MalformedError("it did not keep the number of steps")
        if not all(0 < len(text.strip()) <= LONGEST_STEP for text in texts):
            raise MalformedError("one of its steps was empty or too long")
        is_faithful = all(
            name in new if name in was else name not in new or name in "\n".join(old.steps[:at])
            for at, (was, new) in enumerate(zip(old.steps, answer.steps, strict=True))
            for name in old.tools
        ) and all(
            name in "\n".join(answer.steps) for name in old.parameters if name in str(old.steps)
        )
        numbers = [*old.steps, *map(str, range(len(old.steps) + 1))]
        is_faithful = is_faithful and not invents_a_number(" ".join(texts), numbers)
        is_faithful = is_faithful and _keeps_the_commands(old, answer)
        if not is_faithful or not writer.state.is_current(row, writer.now):
            made.rejected += 1
            return
        new = replace(old, description=answer.description.strip(), steps=tuple(answer.steps))
        new = cleaned(new, writer.clean)
        worded = replace(fact, text=gist_of(new), at=writer.now, procedure=new)
        worded = replace(worded, supersedes=(row,), model=model, made_from=(row,))
        made.written.append(memory_id(writer.journal.append(worded, writer.now)))
        made.replaced.append(memory_id(row))


def _keeps_the_commands(old: Procedure, answer: Wording) -> bool:
    """Agents run what a step spells out, so no option, path or command may be lost or gained."""
    names, told = {*old.tools, *old.parameters}, "\n".join(old.steps)
    for was, new in (*zip(old.steps, answer.steps, strict=True), ("", answer.description)):
        kept, spelled = set(_CODE.findall(was)), set(_CODE.findall(new))
        if kept - spelled - names or spelled - names - set(_CODE.findall(told)):
            return False
        if any(own not in told for own in _COMMAND_LIKE.findall(_CODE.sub(" ", new))):
            return False
    return True


def _fair_share(sizes: list[int], room: int) -> int:
    """The length to which the longest are cut for all to fit."""
    for done, size in enumerate(sorted(sizes)):
        if size * (len(sizes) - done) > room:
            return room // (len(sizes) - done)
        room -= size
    return READ_CHARACTERS
