"""The program of the process that parses snippets: one skill's parts in, their readings out."""

from __future__ import annotations

import signal
import sys

from msgspec.msgpack import decode, encode

from engrain.base.frames import read_frame, write_frame
from engrain.code.anchors.canon import canonical
from engrain.code.anchors.dialects import dialect_of
from engrain.skills.snippets.fragments import Fragment, fragment_of
from engrain.skills.snippets.naming import names_in
from engrain.skills.snippets.parts import Part, Reading
from engrain.skills.snippets.renaming import renamed

ORPHAN_SECONDS = 60
"""When a parse that hangs ends this process, should the parent have died meanwhile."""


def read(parts: list[Part]) -> list[Reading | None]:
    """Snippets of one language go together, as a step may use what an earlier one has bound."""
    by_language: dict[str, dict[int, Fragment]] = {}
    for number, part in enumerate(parts):
        if fragment := fragment_of(part):
            by_language.setdefault(part.language, {})[number] = fragment
    readings: list[Reading | None] = [None] * len(parts)
    for language, own in by_language.items():
        fragments = list(own.values())
        sources, names = renamed(fragments), names_in(fragments)
        for number, source, (symbols, mentions) in zip(own, sources, names, strict=True):
            readings[number] = Reading(canonical(source, dialect_of(language)), symbols, mentions)
    return readings


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, by closing our input
    alarm = getattr(signal, "alarm", lambda _: 0)
    write_frame(sys.stdout.buffer, b"")  # ready
    while (frame := read_frame(sys.stdin.buffer)) is not None:
        alarm(ORPHAN_SECONDS)
        try:
            reply = encode(read(decode(frame, type=list[Part])))
        except Exception as error:
            reply = encode(f"the parser failed with {type(error).__name__}")
        alarm(0)
        write_frame(sys.stdout.buffer, reply)


if __name__ == "__main__":
    main()
