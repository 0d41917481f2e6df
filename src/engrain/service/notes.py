"""Passing each warning to the caller whose request raised it."""

from __future__ import annotations

import logging
from collections.abc import Callable
from contextvars import ContextVar

from engrain.base.errors import logger
from engrain.base.text import escaped

listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


class ToListener(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)

    def emit(self, record: logging.LogRecord) -> None:
        if record.name == logger.name and (hear := listener.get()):
            hear(escaped(record.getMessage()))
