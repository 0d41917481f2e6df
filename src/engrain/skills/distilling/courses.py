"""A run without its detours, and what it has in common with runs that did the same thing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from engrain.skills.distilling import conventions
from engrain.skills.distilling.moves import EDITING, Kind, Move, moves_of
from engrain.skills.distilling.runs import Run

RECOVERY_WINDOW = 30
"""How many moves after an error its fix may come. More finds slow fixes, and false ones."""
MAX_REPAIRS = 2
"""More changes than this between an error and its retry are the work itself, not a repair."""


class Mishap(NamedTuple):
    failure: Move
    recovery: Move | None
    """The later move that did what the failure did not."""
    repairs: tuple[Move, ...] = ()
    """The changes in between that made the difference."""


class Course(NamedTuple):
    run: Run
    moves: list[Move]
    """Less failed attempts and repairs."""
    mishaps: list[Mishap]
    deeds: tuple[str, ...]
    """What it did, sorted. It depends on no other run, so it is the same in any log."""


def course_of(run: Run) -> Course:
    moves = moves_of(run)
    mishaps = list(_mishaps(run, moves))
    # An edit that makes a failing test pass is the point of its run.
    repairs = {id(move) for own in mishaps for move in own.repairs if move.kind is not Kind.EDIT}
    kept = [move for move in moves if not move.failed and id(move) not in repairs]
    if run.success is False:  # it counts against the skill that it was attempting
        last = max((move.turn for move in kept if not move.kind.looks), default=-1)
        kept += [move for move in moves if move.failed and not move.kind.looks and move.turn > last]
        kept.sort(key=lambda move: move.turn)
    return Course(run, kept, mishaps, _deeds(kept))


def _deeds(moves: list[Move]) -> tuple[str, ...]:
    """Its changes. If it made none, or only edits, the look-up that gave it its answer as well."""
    deeds = {move.deed for move in moves if move.kind in (Kind.EDIT, Kind.CHECK, Kind.CHANGE)}
    deeds = deeds or {move.deed for move in moves if move.kind is Kind.MINOR}
    if deeds <= {EDITING}:
        deeds.update([move.deed for move in moves if move.kind is Kind.LOOK][-1:])
    return tuple(sorted(deeds))


def _mishaps(run: Run, moves: list[Move]) -> Iterator[Mishap]:
    for index, failure in enumerate(moves):
        if not failure.failed or failure.kind is Kind.BROWSE:
            continue
        after = [move for move in moves[index + 1 : index + 1 + RECOVERY_WINDOW] if not move.failed]
        retry = next((i for i, move in enumerate(after) if move.action == failure.action), None)
        if retry is None:
            change = next((move for move in after if move.kind.looks == failure.kind.looks), None)
            yield Mishap(failure, change if change and _stands_in(change, failure) else None)
            continue
        recovery = after[retry]
        between = [move for move in after[:retry] if not move.kind.looks]
        yield Mishap(failure, recovery, _repairs(run, failure, between, recovery))


def _repairs(run: Run, failure: Move, between: list[Move], retry: Move) -> tuple[Move, ...]:
    """If the retry is unchanged and the user added nothing, what came between is what helped."""
    unchanged = (retry.values, retry.form) == (failure.values, failure.form)
    if edits := tuple(move for move in between if move.kind is Kind.EDIT):
        return edits if unchanged or failure.kind is Kind.CHECK else ()
    unprompted = run.calls[retry.turn].heard == run.calls[failure.turn].heard
    few = len({move.deed for move in between}) <= MAX_REPAIRS
    return tuple(between) if unchanged and unprompted and few else ()


def _stands_in(move: Move, failure: Move) -> bool:
    """Whether it is another way to the same end, as `pnpm test` is to `npm test`."""
    if move.kind is not failure.kind or move.values != failure.values:
        return False
    own, other = conventions.words_of(move.action), conventions.words_of(failure.action)
    return bool(move.form) and (move.kind is Kind.CHECK or own[1:] == other[1:])
