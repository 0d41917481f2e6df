"""The steps that most of a group's runs share, in their usual order and in words."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from engrain.skills.distilling.conventions import project_file
from engrain.skills.distilling.courses import Course
from engrain.skills.distilling.lessons import listing
from engrain.skills.distilling.moves import Kind, Move
from engrain.skills.distilling.origins import REQUEST, Traced, needed

USUAL = 0.5
"""The share of runs that must take a step or pass an argument. Less keeps one run's whims."""
WORTH_NAMING = 0.25
"""The share of runs in which a value must come from a place for the step to name that place."""
MAX_FORMS = 3
"""Steps for one command, as for `git checkout main` and `git checkout -b <name>`."""
MAX_LENGTH = 60
MAX_ARGUMENTS = 20

_EXTENSION = re.compile(r"\w(\.[a-z]{1,4})$")


class Step(NamedTuple):
    move: Move
    """A typical one."""
    text: str
    parameters: tuple[str, ...]


class _Slot(NamedTuple):
    """What makes moves of different runs the same step."""

    deed: str
    file: str = ""
    form: int = 0


_Filled = dict[_Slot, list[Traced]]


def steps_of(courses: list[Course]) -> list[Step]:
    runs, deeds = [_slots(needed(course)) for course in courses], courses[0].deeds
    counts = Counter(slot for run in runs for slot in run)
    ranked = sorted(counts, key=lambda slot: (-counts[slot], slot))
    # Every deed has a step, even if the runs went about it in different ways.
    chosen = [next(slot for slot in ranked if slot.deed == deed) for deed in deeds]
    chosen += [slot for slot in ranked if counts[slot] >= USUAL * len(runs) and slot not in chosen]
    steps: list[Step] = []
    places = {REQUEST: ""}  # for each action so far, the number of its step
    for number, slot in enumerate(_ordered(chosen[:MAX_LENGTH], runs), 1):
        steps.append(_step(slot, [run[slot] for run in runs if slot in run], places))
        places.setdefault(steps[-1].move.action, str(number))
    return steps


def _slots(moves: list[Traced]) -> _Filled:
    """In the order in which the run came to them."""
    filled: _Filled = {}
    forms: dict[str, dict[str, int]] = {}
    for traced in moves:
        move = traced.move
        slot = _Slot(move.deed, project_file(move.file) if move.kind is Kind.EDIT else "")
        if move.form and move.kind is Kind.CHANGE:
            seen = forms.setdefault(move.deed, {})
            slot = slot._replace(form=min(seen.setdefault(move.form, len(seen)), MAX_FORMS - 1))
        if move.kind is Kind.CHECK:  # only its last time speaks for the work
            filled.pop(slot, None)
        filled.setdefault(slot, []).append(traced)
    return filled


def _ordered(slots: list[_Slot], runs: list[_Filled]) -> list[_Slot]:
    """By how many of the others each one usually precedes."""
    before: Counter[tuple[_Slot, _Slot]] = Counter()
    wanted = set(slots)
    for run in runs:
        before.update(combinations((slot for slot in run if slot in wanted), 2))

    def lateness(slot: _Slot) -> tuple[int, int, _Slot]:
        margins = [before[other, slot] - before[slot, other] for other in slots]
        return sum((margin > 0) - (margin < 0) for margin in margins), sum(margins), slot

    return sorted(slots, key=lateness)


def _step(slot: _Slot, runs: list[list[Traced]], places: dict[str, str]) -> Step:
    moves = [run[0].move for run in runs]
    usual = _commonest((move.action, move.form) for move in moves)
    move = next(move for move in moves if (move.action, move.form) == usual)
    if move.kind is Kind.EDIT:
        target = _target(slot, [traced.move.file for run in runs for traced in run])
        return Step(move, f"Change {target}, using `{move.form or move.action}`.", ())
    if move.form:
        names = [name for name in move.values if f"<{name}>" in move.form]
    else:
        counts = Counter(name for own in moves for name in own.values)
        names = [name for name, count in counts.items() if count >= USUAL * len(runs)]
    by_origin: dict[str, list[str]] = {}
    for name in names[:MAX_ARGUMENTS]:
        by_origin.setdefault(_origin(name, runs, places), []).append(name)
    text = f"Run `{move.form}`" if move.form else f"Call `{move.action}`"
    if told := _arguments(by_origin, is_command=bool(move.form)):
        text += f", taking {told}" if move.form else f" with {told}"
    repeats = sum(any(own.move.values != run[0].move.values for own in run) for run in runs)
    text += ", as often as needed." if repeats > USUAL * len(runs) else "."
    asked = (own for origin, own in by_origin.items() if not origin or REQUEST in origin)
    return Step(move, text, tuple(name for own in asked for name in own))


def _arguments(by_origin: dict[str, list[str]], *, is_command: bool) -> str:
    """Those of no known origin come last, and not at all if a command's form shows them."""
    parts = []
    for origin in sorted(by_origin, key=lambda origin: not origin):
        names = listing(f"`<{name}>`" if is_command else f"`{name}`" for name in by_origin[origin])
        if origin:
            parts.append(f"{names} from {origin}")
        elif not is_command:
            parts.append(f"plus {names}" if parts else names)
    return "; ".join(parts)


def _origin(name: str, runs: list[list[Traced]], places: dict[str, str]) -> str:
    """Where the value usually comes from, if that is the request or an earlier step."""
    votes = Counter(run[0].origins.get(name, "") for run in runs)
    named = [place for place in places if votes[place] >= WORTH_NAMING * len(runs)]
    if sum(votes[place] for place in named) < USUAL * len(runs):
        return ""
    told = [REQUEST] if REQUEST in named else []
    if numbers := [places[place] for place in named if place != REQUEST]:
        told.append(f"the result of step {' or '.join(numbers)}")
    return " or ".join(told)


def _target(slot: _Slot, files: list[str]) -> str:
    if slot.file:
        return f"`{slot.file}`"
    extensions = [found[1] if (found := _EXTENSION.search(file)) else "" for file in files]
    (usual,) = _commonest((extension,) for extension in extensions)
    shared = usual and extensions.count(usual) > USUAL * len(extensions)
    return f"the relevant `{usual}` files" if shared else "the relevant files"


def _commonest(choices: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    """Among equals, the shortest."""
    counts = Counter(choices)
    return min(counts, key=lambda own: (-counts[own], sum(map(len, own)), own))
