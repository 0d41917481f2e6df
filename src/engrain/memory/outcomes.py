"""How a skill has fared, and how far that should be trusted."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from engrain.memory.events import Outcome

CAUTION = 1.0
"""How many standard errors a skill's confidence lies below its rate of success."""

REPORTED_POWER = 1 / 3
"""How far a record counts beside a match: a proven skill gains about half again, and no more, so
that it does not beat one that plainly fits better."""

DISTILLED_POWER = 0.1
"""The runs that a skill was distilled from were not following it, and their outcomes mostly tell
how hard their tasks were. At full weight the skill for the easiest task would answer every one."""

STREAK, SURE = 3, 1.645
"""A skill is failing after so many reported failures in a row, or if by so many standard errors it
fails more often than not."""

DEMOTION = 0.5  # if it is the reports that say so


@dataclass
class Trials:
    successes: int = 0
    failures: int = 0

    def add(self, success: bool | None) -> None:
        self.successes += success is True
        self.failures += success is False

    @property
    def confidence(self) -> float:
        """A lower bound on the rate of success. One of each is assumed, so none starts at 0."""
        return round(_wilson(self.successes + 1, self.failures + 1, -CAUTION), 4)

    @property
    def is_poor(self) -> bool:
        return self.failures > 0 and _wilson(self.successes, self.failures, SURE) < 0.5


@dataclass
class Tally(Trials):
    """All of a skill's outcomes."""

    reported: Trials = field(default_factory=Trials)
    distilled: Trials = field(default_factory=Trials)
    streak: int = 0  # of reported failures; the order of the runs in a log says nothing
    runs: list[Outcome] = field(default_factory=list)

    def note(self, outcome: Outcome) -> None:
        self.add(outcome.success)
        if outcome.run is None:
            self.reported.add(outcome.success)
            self.streak = 0 if outcome.success else self.streak + 1
        else:
            self.distilled.add(outcome.success)
            self.runs += [outcome] * bool(outcome.run)  # it is empty once forgotten

    @property
    def is_failing(self) -> bool:
        return self._fails_in_use or self.is_poor

    @property
    def weight(self) -> float:
        """What its match is multiplied by. An untried skill has 1."""
        gain = math.pow(self.reported.confidence / _UNTRIED, REPORTED_POWER)
        gain *= math.pow(self.distilled.confidence / _UNTRIED, DISTILLED_POWER)
        return min(gain, 1) * DEMOTION if self._fails_in_use else gain

    @property
    def _fails_in_use(self) -> bool:
        return self.streak >= STREAK or self.reported.is_poor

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


_UNTRIED = Trials().confidence
