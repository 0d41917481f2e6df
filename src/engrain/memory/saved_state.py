"""A `State` as plain data, less the entries that the log already has as they are."""

from __future__ import annotations

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import numpy as np

from engrain.memory import events
from engrain.memory.events import Enrichment, Fact
from engrain.memory.outcomes import Tally
from engrain.memory.state import Label, State
from engrain.memory.timeline import Claim, Ending, Timeline

_Rows = list[int]


class _Plain(msgspec.Struct, array_like=True):
    """The attributes that are saved as they are."""

    recorded_at: int
    horizon: int
    labels: dict[Label, int]
    constraints: _Rows
    tied: set[int]
    premises: dict[int, tuple[int, ...]]
    dependents: dict[int, _Rows]
    made: dict[int, _Rows]
    shadows: dict[int, _Rows]
    kin: dict[int, _Rows]
    outranked: dict[int, int]
    latest_claim: dict[int, int]
    slots: dict[tuple[str, str], _Rows]
    members: dict[int, _Rows]
    slot_audiences: dict[int, set[tuple[str, ...]]]
    waiting: dict[int, None]
    judges: dict[int, str]
    endings: dict[int, list[Ending]]


class Saved(msgspec.Struct, array_like=True):
    plain: _Plain
    columns: list[memoryview]
    by_kind: dict[str, _Rows]
    restated: dict[int, Fact]
    timelines: dict[int, tuple[list[Claim], list[Claim | None]]]
    tallies: list[tuple[_Rows, Tally]]  # each with the skills that share it
    turns: dict[str, list[tuple[int, int]]]
    speakers: dict[str, int]
    sessions: dict[str, int]


def saved(state: State) -> Saved:
    sharers, talk = defaultdict(list), state.conversations
    for row, tally in state.tallies.items():
        sharers[id(tally)].append(row)
    return Saved(
        plain=_Plain(*(getattr(state, name) for name in _Plain.__struct_fields__)),
        columns=[column.values[: state.frontier + 1].data.cast("B") for column in state.columns],
        by_kind=state.by_kind,
        restated={row: state.fact(row) for row in state.latest_claim},
        timelines={slot: (own.claims, own.holders) for slot, own in state.timelines.items()},
        tallies=[(rows, state.tallies[rows[0]]) for rows in sharers.values()],
        turns=talk.turns,
        speakers=talk.speakers,
        sessions=talk.sessions,
    )


def restored(data: Any, bodies: Sequence[str]) -> State:
    """`bodies` are those of all the events that the state had folded."""
    with _uncollected():
        own, state = msgspec.msgpack.decode(data, type=Saved), State()
        for name in _Plain.__struct_fields__:
            setattr(state, name, getattr(own.plain, name))
        state.reserve(len(bodies))
        for column, values in zip(state.columns, own.columns, strict=True):
            column.values.data.cast("B")[:] = values
        state.by_kind.update(own.by_kind)
        state.timelines = {slot: Timeline(*lists) for slot, lists in own.timelines.items()}
        state.tallies = dict(sorted((row, tally) for rows, tally in own.tallies for row in rows))
        talk = state.conversations
        talk.turns, talk.speakers, talk.sessions = own.turns, own.speakers, own.sessions
        _enter(state, bodies)
        for row, fact in own.restated.items():
            state.entries[row] = fact
    return state


def _enter(state: State, bodies: Sequence[str]) -> None:
    entries: list[Any] = state.entries
    entries += map(events.decode, bodies)
    is_entry = state.subject.values == np.arange(len(entries))
    for row in np.flatnonzero(~is_entry).tolist():
        event, entries[row] = entries[row], None
        if isinstance(event, Enrichment):
            state.enrichments.add(row, event)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Nothing made here is garbage, and the collector would look through it all many times."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
