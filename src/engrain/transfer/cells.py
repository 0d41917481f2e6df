"""Values as spreadsheets and other programs write them."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from engrain.base import moments
from engrain.base.errors import EngrainError

_YES = {"true", "t", "yes", "y", "1", "x", "on", "wahr", "vrai", "verdadero", "ja", "oui"}
_NO = {"false", "f", "no", "n", "0", "-", "off", "falsch", "faux", "falso", "nein", "non"}
_NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d{2})(?!\d)(.*)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")

_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119
_UNIX_SECONDS = range(10**8, 10**10)
_UNIX_MILLISECONDS = range(10**12, 10**13)  # twelve digits are a date and time run together


def flag(what: str, value: object) -> bool:
    word = str(value).casefold()
    if word not in _YES | _NO:
        raise EngrainError(f"{what} must be true or false, not {reprlib.repr(value)}.")
    return word in _YES


def word(what: str, value: object) -> str:
    """A cell that should be text. A spreadsheet may have made a number of it."""
    if isinstance(value, list | dict):
        raise EngrainError(f"{what} must be text, not a {type(value).__name__}.")
    return str(value)


def whole(what: str, value: object) -> int:
    if not (found := re.fullmatch(r"(\d{1,12})(?:[.,]0{1,2})?", str(value))):
        raise EngrainError(f"{what} must be a whole number, not {reprlib.repr(value)}.")
    return int(found[1])


def several(what: str, value: object) -> list[str]:
    entries = value if isinstance(value, list) else re.split(r"[,;|\n]", word(what, value))
    return [found for entry in entries if (found := word(what, entry).strip())]


class Dates:
    """Reads a file's dates by one rule: 01/02/2026 is what the file's other dates show it to be."""

    def __init__(self, values: Iterable[object], day_first: bool | None) -> None:
        found = [m for value in values if (m := _NUMERIC_DATE.fullmatch(str(value)))]
        orders = {True for m in found if int(m[1]) > 12 or m[2] == "."}
        orders |= {False for m in found if int(m[3]) > 12}
        self._day_first = orders.pop() if day_first is None and len(orders) == 1 else day_first

    def read(self, what: str, value: object) -> datetime:
        text = word(what, value)
        if _NUMBER.fullmatch(text) and len(text) < 30:
            number = float(text.replace(",", "."))
            if int(number) in _SPREADSHEET_DAYS:
                return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
            if int(number) in _UNIX_SECONDS:
                return datetime.fromtimestamp(number, UTC)
            if int(number) in _UNIX_MILLISECONDS:
                return datetime.fromtimestamp(number / 1000, UTC)
        if found := _NUMERIC_DATE.fullmatch(text):
            first, _, second, year, time = found.groups()
            if self._day_first is None and int(first) != int(second):
                raise EngrainError(
                    f"{what} is {text!r}, and the file does not show whether the day or the month "
                    "comes first. Write dates like 2026-03-01, or give date_order as dmy or mdy."
                )
            day, month = (first, second) if self._day_first else (second, first)
            year = year if len(year) == 4 else ("19" if int(year) > 68 else "20") + year
            text = f"{year}-{month:0>2}-{day:0>2}{time}"
        return moments.as_datetime(moments.parse(what, text) or 0)
