"""A skill's name as the format allows it, which is also its folder's."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from hashlib import blake2b

_LONGEST, _LONGEST_STEM = 64, 50
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")  # no folder may be named so on Windows


def slugs_of(names: Iterable[str]) -> list[str]:
    """Distinct ones. The first of a name keeps it, so that a new skill moves no older one."""
    taken: dict[str, None] = {}
    untried: dict[str, Iterator[str]] = {}
    for name in names:
        choices = untried.setdefault(name, _choices(name))
        taken[next(slug for slug in choices if slug not in taken)] = None
    return list(taken)


def is_slug_of(slug: str, name: str) -> bool:
    return slug == _plain(name) or slug.startswith(_marked(name))


def _choices(name: str) -> Iterator[str]:
    if (plain := _plain(name)) and not _DEVICE.fullmatch(plain):
        yield plain
    yield (marked := _marked(name))
    yield from (f"{marked}-{number}" for number in range(2, 10**6))


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold()
    unaccented = "".join(own for own in letters if not unicodedata.combining(own))
    return "-".join(re.findall(r"[a-z0-9]+", unaccented))[:_LONGEST].rstrip("-")


def _marked(name: str) -> str:
    mark = blake2b(name.encode(errors="backslashreplace"), digest_size=3).hexdigest()
    return f"{_plain(name)[:_LONGEST_STEM].rstrip('-') or 'skill'}-{mark}"
