"""Where the values in a run's arguments came from, and so which look-ups were of use."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from engrain.skills.distilling.courses import Course
from engrain.skills.distilling.moves import Kind, Move

REQUEST = "the request"
LOOK_BACK = 40
"""How many moves back a value is looked for, which keeps a long run's cost linear."""
TRACED_LENGTHS = range(3, 200)
"""A shorter value turns up anywhere by chance, and a longer one was written, not copied."""
TRACED_VALUES = 12
"""For each argument."""


class Traced(NamedTuple):
    move: Move
    origins: dict[str, str]
    """For each argument whose origin is known: `REQUEST`, or the action whose result held it."""


def needed(course: Course) -> list[Traced]:
    """The changes, and the look-ups that supplied or examined something for a later move."""
    moves, found = course.moves, []
    requests = [request.lower() for request in course.run.requests]
    results = [call.result.lower() for call in course.run.calls]
    useful: set[int] = set()
    if not any(results) or not any(call.arguments for call in course.run.calls):
        # The log withholds them, so no look-up can be shown to be idle.
        useful = {index for index, move in enumerate(moves) if move.kind is Kind.LOOK}
    touched: set[str] = set()
    for index in reversed(range(len(moves))):
        move = moves[index]
        values = {value for own in move.values.values() for value in _traceable(own)}
        examined = bool(values) and (values <= touched or move.file.lower() in touched)
        if move.kind.looks and not (index in useful or examined or move.deed in course.deeds):
            continue
        if not move.kind.looks:
            touched |= values
        origins = {}
        for name, own in move.values.items():
            votes: Counter[str] = Counter()
            for value in _traceable(own):
                source = _source(course, index, value, results)
                before = move if source is None else moves[source]
                heard = requests[: course.run.calls[before.turn].heard]
                if any(_holds(request, value) for request in heard):
                    votes[REQUEST] += 1
                elif source is not None:
                    votes[moves[source].action] += 1
                    useful.add(source)
            if votes:
                origins[name] = votes.most_common(1)[0][0]
        found.append(Traced(move, origins))
    return found[::-1]


def _source(course: Course, index: int, value: str, results: list[str]) -> int | None:
    """The first move to return the value, unless it only gave back what it was given."""
    for earlier in range(max(0, index - LOOK_BACK), index):
        move = course.moves[earlier]
        if move.turn == course.moves[index].turn or move.kind is Kind.EDIT:
            continue
        if _holds(results[move.turn], value):
            given = (own.lower() for values in move.values.values() for own in values)
            return None if value in given else earlier
    return None


def _traceable(values: tuple[str, ...]) -> Iterator[str]:
    for value in values[:TRACED_VALUES]:
        if len(value) in TRACED_LENGTHS and value not in ("true", "false"):
            yield value.lower()


def _holds(text: str, value: str) -> bool:
    """As a whole word, or after the `v` that a tag puts before a version."""
    value = value[1:] if value[0] == "v" and value[1].isdigit() else value
    start = text.find(value)
    while start >= 0:
        before, after = text[start - 1 : start], text[start + len(value) : start + len(value) + 1]
        if not value.isascii() or not (after.isalnum() or (before.isalnum() and before != "v")):
            return True
        start = text.find(value, start + 1)
    return False
