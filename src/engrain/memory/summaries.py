"""Folding old turns into summaries that quote their most representative sentences."""

from __future__ import annotations

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from engrain.base import checks, moments
from engrain.base.moments import When
from engrain.memory.events import Summary, Turn, memory_id
from engrain.memory.results import Compacted
from engrain.memory.writer import Writer
from engrain.search.terms import key_terms

TURNS_PER_SUMMARY = 40
LEAST_TURNS = 3  # fewer are as short as their summary
SHARE = 0.2
"""The length of a summary beside that of its turns, within the two bounds below."""
LEAST_CHARACTERS, MOST_CHARACTERS = 200, 1200

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[\u3002\uff01\uff1f])|\n")


def compact(writer: Writer, session: str | None, before: When | None, keep: int) -> Compacted:
    state, limit = writer.state, moments.parse("before", before)
    session, keep = checks.optional_name("session", session), checks.number("keep", keep, 0, 10**9)
    made, folded = [], 0
    for name in sorted(state.conversations.turns) if session is None else [session]:
        rows = [
            row
            for _, row in state.conversations.turns.get(name, ())
            if writer.access.knows(state.entries[row]) and state.holds(row, writer.now)
        ]
        if limit is None:
            old = rows[: max(len(rows) - keep, 0)]
        else:
            old = [row for row in rows if state.entry(row).at < limit]
        for sources in _batches(writer, old):
            turns = [turn for row in sources if isinstance(turn := state.entries[row], Turn)]
            if text := _summarised(turns):
                summary = Summary(
                    text=text,
                    at=turns[-1].at,
                    authority=min(writer.access.level(None), *(turn.authority for turn in turns)),
                    session=name,
                    depends_on=tuple(sorted(sources)),
                    scope=turns[0].scope,
                    audience=turns[0].audience,
                )
                writer.referred.append(writer.journal.append(summary, writer.now))
                made.append(memory_id(writer.referred[-1]))
                folded += len(sources)
    return Compacted(summaries=tuple(made), turns=folded)


def _batches(writer: Writer, rows: list[int]) -> Iterator[list[int]]:
    """The turns that have no summary, in runs that the very same readers may see."""
    state, by_label = writer.state, defaultdict(list)
    for row in rows:
        made = [r for r in state.dependents.get(row, ()) if isinstance(state.entries[r], Summary)]
        if not any(state.is_current(summary, writer.now) for summary in made):
            by_label[state.label[row]].append(row)
    for alike in by_label.values():
        if len(alike) >= LEAST_TURNS:
            parts = -(-len(alike) // TURNS_PER_SUMMARY)
            for part in range(parts):
                yield alike[part * len(alike) // parts : (part + 1) * len(alike) // parts]


def _summarised(turns: list[Turn]) -> str:
    """Greedy cover: each next sentence is the one that adds most of what is not yet said."""
    total = sum(len(turn.text) for turn in turns)
    room = min(max(SHARE * total, LEAST_CHARACTERS), MOST_CHARACTERS)
    sentences = [
        (number, sentence.strip())
        for number, turn in enumerate(turns)
        for sentence in _SENTENCE_END.split(turn.text)
        if sentence.strip()
    ]
    words = [key_terms(sentence) for _, sentence in sentences]
    spread = Counter(term for found in words for term in found)
    # A topic is a word that comes back; a number is worth keeping even if it is said once.
    worth = {
        term: min(spread[term], 3) ** 0.5 + any(map(str.isdigit, word))
        for found in words
        for term, word in found.items()
    }

    def gain(index: int) -> float:
        sentence = sentences[index][1]
        said = sum(worth[term] for term in words[index]) / (len(sentence) + 60)
        return round(said / 2 if sentence.endswith("?") else said, 6)

    waiting, chosen = [(-gain(index), index) for index in range(len(sentences))], []
    heapq.heapify(waiting)
    while waiting:
        was, index = heapq.heappop(waiting)
        if len(sentences[index][1]) > room or not (now := gain(index)):
            continue
        if now < -was:  # part of it has been said since
            heapq.heappush(waiting, (-now, index))
            continue
        chosen.append(index)
        room -= len(sentences[index][1])
        worth.update(dict.fromkeys(words[index], 0))
    quoted = groupby((sentences[index] for index in sorted(chosen)), key=lambda pair: pair[0])
    return "\n".join(
        f"{turns[number].speaker}: {' '.join(sentence for _, sentence in group)}"
        for number, group in quoted
    )
