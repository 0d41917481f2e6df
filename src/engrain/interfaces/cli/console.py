"""Standard error: warnings, and progress once work has gone on long enough to wonder about."""

from __future__ import annotations

import logging
import sys
import time
from typing import TYPE_CHECKING, Self

from engrain.base.errors import logger
from engrain.base.text import escaped

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 1.0
SECONDS_BETWEEN_LINES = 5.0  # where there is no terminal to redraw


class Console(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._stage: str | None = None
        self._due = 0.0
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        logger.addHandler(self)
        return self

    def __exit__(self, *error: object) -> None:
        logger.removeHandler(self)
        self.settle()

    def emit(self, record: logging.LogRecord) -> None:
        self.say(f"engrain: {escaped(record.getMessage())}")

    def say(self, text: str) -> None:
        self.settle()
        print(text, file=sys.stderr, flush=True)

    def progress(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or done >= total:
            self.settle()
            self._stage, self._due = stage if done < total else None, now + QUIET_SECONDS
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        elif now >= self._due and sys.stderr.isatty():
            self._bar = _bar(stage, done, total)
        elif now >= self._due:
            self.say(f"{stage}: {done:,} of {total:,}")
            self._due = now + SECONDS_BETWEEN_LINES

    def settle(self) -> None:
        """Take the bar off the screen."""
        if self._bar:
            self._bar.stop()
            self._bar = None


def _bar(stage: str, done: int, total: int) -> Progress:
    from rich import console, progress

    bar = progress.Progress(
        stage,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task(stage, completed=done, total=total)
    bar.start()
    return bar
