"""How a skill has fared, and how far that should be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from engrain.memory.events import Outcome

CAUTION = 1.0
"""How many standard errors a skill's confidence lies below its rate of success."""

RECORD_POWER = 1 / 3
"""How far a record counts beside a match: a proven skill gains about half again, and no more, so
that it does not beat one that plainly fits better."""

STREAK, SURE = 3, 1.645
"""A skill is failing after so many reported failures in a row, or if by so many standard errors it
fails more often than not."""

DEMOTION = 0.5


@dataclass
class Tally:
    successes: int = 0
    failures: int = 0
    streak: int = 0  # of reported failures; the order of the runs in a log says nothing
    runs: list[Outcome] = field(default_factory=list)  # the distilled ones

    def add(self, outcome: Outcome) -> None:
        self.successes += outcome.success is True
        self.failures += outcome.success is False
        if outcome.run is not None:
            self.runs += [outcome] * bool(outcome.run)  # it is empty once forgotten
        else:
            self.streak = 0 if outcome.success else self.streak + 1

    @property
    def confidence(self) -> float:
        """A lower bound on its rate of success. One of each is assumed, so none starts at 0."""
        return round(_wilson(self.successes + 1, self.failures + 1, -CAUTION), 4)

    @property
    def is_failing(self) -> bool:
        is_poor = self.failures > 0 and _wilson(self.successes, self.failures, SURE) < 0.5
        return self.streak >= STREAK or is_poor

    @property
    def weight(self) -> float:
        """What its match is multiplied by. An untried skill has 1."""
        gain = math.pow(self.confidence / _UNTRIED, RECORD_POWER)
        return min(gain, 1) * DEMOTION if self.is_failing else gain

    def __str__(self) -> str:
        return told(self.successes, self.failures, is_failing=self.is_failing)


def told(successes: int, failures: int, *, is_failing: bool = False) -> str:
    tried = successes + failures
    record = f"worked {successes:,} of {tried:,} times" if tried > 1 else "failed once"
    record = "untried" if not tried else "worked once" if tried == successes == 1 else record
    return f"keeps failing: {record}" if is_failing else record


def _wilson(successes: int, failures: int, errors: float) -> float:
    tried = successes + failures
    spread = errors * math.sqrt(successes * failures / tried + errors**2 / 4)
    return (successes + errors**2 / 2 + spread) / (tried + errors**2)


_UNTRIED = Tally().confidence
