"""Checks on arguments, each failing with a message that names the argument and the fix."""

from __future__ import annotations

import operator
import reprlib
from collections.abc import Collection, Iterable
from typing import TypeVar

from engrain.base.errors import EngrainError

MAX_TEXT = 1_000_000
MAX_QUERY = 100_000
MAX_NAME = 1_000

Choice = TypeVar("Choice", bound=str)


def text(what: str, value: object, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        raise EngrainError(f"{what} must be a string, not {type(value).__name__}.")
    if len(value) > limit:
        raise EngrainError(
            f"{what} has {len(value):,} characters and the limit is {limit:,}. Shorten or split it."
        )
    if not value.strip():
        raise EngrainError(f"{what} is empty. Give it at least one visible character.")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise EngrainError(
            f"{what} is not valid Unicode at character {error.start + 1}. "
            "Decode it with the encoding that it was written in."
        ) from None
    return str(value)


def query(value: object) -> str:
    return text("query", value, MAX_QUERY)


def name(what: str, value: object) -> str:
    return text(what, value, MAX_NAME)


def optional_name(what: str, value: object) -> str | None:
    return None if value is None else name(what, value)


def names(what: str, values: object) -> tuple[str, ...]:
    """Distinct names, sorted. A bare string is one name, never a sequence of letters."""
    if values is None:
        return ()
    if isinstance(values, str):
        values = [values]
    if not isinstance(values, Iterable):
        raise EngrainError(f"{what} must be a list of strings, not {type(values).__name__}.")
    return tuple(sorted({name(f"An entry of {what}", value) for value in values}))


def number(what: str, value: int, least: int, most: int) -> int:
    try:
        whole = None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        whole = None
    if whole is None or not least <= whole <= most:
        raise EngrainError(
            f"{what} must be a whole number from {least:,} to {most:,}, not {reprlib.repr(value)}."
        )
    return whole


def choice(what: str, value: object, choices: Collection[Choice]) -> Choice:
    for option in choices:
        if value == option:
            return option
    raise EngrainError(f"{what} must be one of {', '.join(choices)}, not {reprlib.repr(value)}.")
