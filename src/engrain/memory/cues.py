"""What a question says of who spoke and when, which no memory's own words would show."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from engrain.base import moments
from engrain.search.terms import FUNCTION_WORDS, located_words

_MONTHS = "January February March April May June July August September October November December"
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split()) + "|Sept"
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_SPELLINGS = [
    rf"(?P<year>{_YEAR})[-/\u5e74](?P<number>[01]?\d)(?:[-/\u6708](?P<day>[0-3]?\d))?(?!\d)",
    rf"(?P<day>{_DAY}) (?:of )?(?P<month>{_MONTH})\b\.?(?:,? ?(?P<year>{_YEAR}))?",
    rf"(?P<month>{_MONTH})\.? (?P<day>{_DAY})\b(?:,? ?(?P<year>{_YEAR}))?",
    rf"(?P<month>{_MONTH})\.?,? (?:of )?(?P<year>{_YEAR})\b",
    rf"(?:in|during|of|last|early|late|mid)[ -](?P<month>{_MONTH})\b",  # alone, "may" is a verb
    rf"(?:in|during|of) (?P<year>{_YEAR})\b(?![-/])",
]
_DATES = [re.compile(rf"(?<![A-Za-z0-9]){spelling}", re.IGNORECASE) for spelling in _SPELLINGS]
_RELATIVE = re.compile(r"\b(?:today|yesterday|(?:this|last) (?:week|month|year))\b", re.IGNORECASE)
_MOST_PERIODS = 8


class Period(NamedTuple):
    start: int
    end: int


class Cues(NamedTuple):
    speakers: tuple[str, ...]
    periods: tuple[Period, ...]
    rest: str
    """The question without the speakers' names: in a turn, a name is whom it is said to."""


def read_cues(question: str, speakers: Iterable[str], now: int, latest: int) -> Cues:
    """A day or a month with no year is the last such up to `latest`, the newest memory's time."""
    named, rest = speakers_in(question, speakers)
    today, newest = (moments.as_datetime(moment).date() for moment in (now, min(now, latest)))
    days = [*_spelled(question, newest), *_relative(question, today)][:_MOST_PERIODS]
    return Cues(named, tuple(Period(*map(_midnight, pair)) for pair in days), rest)


def speakers_in(question: str, speakers: Iterable[str]) -> tuple[tuple[str, ...], str]:
    named, rest, folded = [], question, question.casefold()
    for speaker in speakers:
        whole = speaker.strip()
        for name in dict.fromkeys([whole, whole.split()[0]]):
            if name.casefold() not in folded:
                continue
            # Will is a speaker and "will" is not; but some people type no capitals at all.
            careless = question.islower() and name.lower() not in FUNCTION_WORDS
            edge = r"[A-Za-z0-9\xc0-\u052f]"
            pattern = rf"(?<!{edge}){re.escape(name)}(?:['\u2019]s)?(?!{edge})"
            flags = re.IGNORECASE if careless or name.islower() else re.NOFLAG
            if re.search(pattern, question, flags):
                named.append(speaker)
                rest = re.sub(pattern, "", rest, flags=flags)
                break
    says_more = any(terms for _, _, terms in located_words(rest))
    return tuple(named), rest if says_more else question


def _spelled(question: str, newest: date) -> Iterator[tuple[date, date]]:
    for pattern in _DATES:
        for found in list(pattern.finditer(question))[:_MOST_PERIODS]:
            parts = {name: value for name, value in found.groupdict().items() if value}
            month = int(parts.get("number", 0))
            if "month" in parts:
                month = 1 + [name[:3] for name in _MONTHS.split()].index(parts["month"][:3].title())
            day = int(re.sub(r"\D", "", parts.get("day", "0")))
            past = (month, day) > (newest.month, newest.day)
            try:
                first = date(int(parts.get("year", newest.year - past)), month or 1, day or 1)
            except ValueError:
                continue
            yield first, _after(first, "day" if day else "month" if month else "year")
        question = pattern.sub(" ", question)  # so that no vaguer spelling reads it again


def _relative(question: str, today: date) -> Iterator[tuple[date, date]]:
    for phrase in dict.fromkeys(map(str.lower, _RELATIVE.findall(question))):
        unit = phrase.partition(" ")[2] or "day"
        first = _start(today, unit)
        if phrase.startswith(("yesterday", "last")) and first > date.min:
            first = _start(first - timedelta(1), unit)
        yield first, _after(first, unit)


def _start(day: date, unit: str) -> date:
    if unit == "week":
        return day - timedelta(day.weekday())
    return {"day": day, "month": day.replace(day=1), "year": day.replace(month=1, day=1)}[unit]


def _after(first: date, unit: str) -> date:
    longest = {"day": 1, "week": 7, "month": 31, "year": 366}[unit]
    return _start(first + min(timedelta(longest), date.max - first), unit)


def _midnight(day: date) -> int:
    return moments.parse("a date in the query", day) or 0
