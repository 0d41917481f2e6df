"""The code in a skill's steps: the names that it uses, and a hash of what it does."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import blake2b

from msgspec import Struct
from msgspec.json import encode

from engrain.base.procedures import MAX_TRIGGERS
from engrain.skills.snippets import shell
from engrain.skills.snippets.parts import PROSE, SHELL, Part, Reading, parts_of

VERSION = 1
"""Essences are stored, so raise it with any change to what is hashed, `canon.py` included."""

MAX_PARSED = 32_000
"""The characters of one skill's code that are parsed. Any further code counts as it is written."""


class Snippets(Struct, frozen=True, kw_only=True):
    symbols: tuple[str, ...] = ()
    """The names that the code defines and calls, without builtins or locals."""
    mentions: tuple[str, ...] = ()
    """The names that are worth looking up in a code graph, the most certain first."""
    essence: str = ""
    """A hash of the steps that ignores layout, comments and local names; empty without code."""


def read_code(steps: Sequence[str]) -> Snippets:
    """Nothing is run, and code that cannot be parsed counts as it is written."""
    parts = parts_of(steps)
    if not any(part.is_code for part in parts):
        return Snippets()
    readings = _read(parts)
    if not any(
        part.is_code and (not part.is_guess or n in readings) for n, part in enumerate(parts)
    ):
        return Snippets()
    digest = blake2b(digest_size=16)
    for number, part in enumerate(parts):
        if number in readings:
            kind, tokens = part.language, readings[number].tokens
        elif part.language == PROSE:
            kind, tokens = PROSE, part.text.split()
        else:
            kind, tokens = part.label, [part.text.strip("\n")]
        digest.update(encode([part.step, kind, tokens]))
    ranked = sorted(
        (mention for own in readings.values() for mention in own.mentions), key=lambda m: m[0]
    )
    symbols = dict.fromkeys(name for _, own in sorted(readings.items()) for name in own.symbols)
    return Snippets(
        symbols=tuple(symbols)[:MAX_TRIGGERS],
        mentions=tuple(dict.fromkeys(name for _, name in ranked))[:MAX_TRIGGERS],
        essence=f"{VERSION}:{digest.hexdigest()}",
    )


def _read(parts: list[Part]) -> dict[int, Reading]:
    readings, wanted, room = {}, {}, MAX_PARSED
    for number, part in enumerate(parts):
        if part.is_code and len(part.text) <= room:
            room -= len(part.text)
            if part.language == SHELL:
                readings[number] = shell.read(part.text)
            else:
                wanted[number] = part
    if wanted:
        from engrain.skills.snippets.client import parse  # it loads the indexer's modules

        parsed = zip(wanted, parse(list(wanted.values())), strict=True)
        readings |= {number: reading for number, reading in parsed if reading}
    return readings
