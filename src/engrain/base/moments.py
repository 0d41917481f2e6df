"""Moments in time, held as whole microseconds since 1970 in UTC."""

from __future__ import annotations

import re
import reprlib
import time
from datetime import UTC, date, datetime, timedelta

from engrain.base.errors import EngrainError

When = datetime | date | str
"""A time as a caller gives it. One without a zone is UTC, and a bare date is its midnight."""

NEVER = 2**62
DAY = 86_400 * 10**6
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_OTHER_DAY = datetime(2004, 3, 3, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_MAX_SPELLING = 100
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-][\d:]+)(?: \(.*\))?$")
EARLIEST = (datetime.min.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND
LATEST = (datetime.max.replace(tzinfo=UTC) - _EPOCH) // _MICROSECOND


def clock() -> int:
    return time.time_ns() // 1000


def as_datetime(moment: int) -> datetime:
    return _EPOCH + moment * _MICROSECOND


def day(moment: int) -> str:
    return as_datetime(moment).date().isoformat()


def parse(what: str, when: When | None) -> int | None:
    if when is None:
        return None
    try:
        value = _spelled(what, when.strip()) if isinstance(when, str) else when
        if not isinstance(value, datetime):
            value = datetime.combine(value, datetime.min.time())
        value = value.replace(tzinfo=UTC) if value.utcoffset() is None else value.astimezone(UTC)
    except (TypeError, ValueError, ArithmeticError):
        raise EngrainError(
            f"{what} is not a date or time: {reprlib.repr(when)}. "
            "Write it like 2026-03-01 or 2026-03-01T09:30+01:00."
        ) from None
    return (value - _EPOCH) // _MICROSECOND


def _spelled(what: str, text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        if len(text) > _MAX_SPELLING:
            raise
    from dateutil import parser

    text = _NAMED_OFFSET.sub(
        r"\1", text
    )  # dateutil takes GMT+1 to be an hour behind, as POSIX does
    # Read it under opposite assumptions: only a spelling that needs none comes out the same.
    year_first = text[:4].isdigit()
    one, other = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default, day_first in ((_EPOCH, False), (_OTHER_DAY, not year_first))
    )
    if one != other:
        raise EngrainError(
            f"{what} is ambiguous or incomplete: {text!r}. Write it year first, like 2026-03-01."
        )
    return one


def _zone(name: str | None, offset: int | None) -> int | None:
    """Refuse abbreviations such as CST, whose meaning depends on the reader."""
    if name and offset is None:
        raise ValueError(name)
    return offset
