"""The turns of one state, in order within each session."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable
from itertools import pairwise

import numpy as np

from engrain.base.arrays import Column
from engrain.memory.events import Turn


class Conversations:
    """Each column has a row for each position in the log, and 0 where that is not a turn."""

    def __init__(self) -> None:
        self.turns: dict[str, list[tuple[int, int]]] = {}  # by session: each time and position
        self.speakers: dict[str, int] = {}  # numbered from 1
        self.sessions: dict[str, int] = {}
        self.previous, self.next = Column(np.int32), Column(np.int32)
        self.speaker, self.session = Column(np.int32), Column(np.int32)
        self.asks = Column(np.bool_)
        self.columns = [self.previous, self.next, self.speaker, self.session, self.asks]

    def add(self, position: int, turn: Turn) -> None:
        self.speaker[position] = self.speakers.setdefault(turn.speaker, len(self.speakers) + 1)
        self.session[position] = self.sessions.setdefault(turn.session, len(self.sessions) + 1)
        self.asks[position] = any(mark in turn.text for mark in "?\uff1f\u061f")
        turns = self.turns.setdefault(turn.session, [])
        index = bisect_left(turns, (turn.at, position))
        turns.insert(index, (turn.at, position))
        self._chain(turns[max(index - 1, 0) : index + 2])

    def remove(self, positions: Collection[int], sessions: Iterable[str]) -> None:
        for position in positions:
            for column in self.columns:
                column[position] = 0
        for session in sessions:
            turns = [turn for turn in self.turns.pop(session) if turn[1] not in positions]
            if turns:
                self.turns[session] = turns
                self.previous[turns[0][1]] = self.next[turns[-1][1]] = 0
                self._chain(turns)

    def _chain(self, turns: list[tuple[int, int]]) -> None:
        for (_, earlier), (_, later) in pairwise(turns):
            self.next[earlier], self.previous[later] = later, earlier
