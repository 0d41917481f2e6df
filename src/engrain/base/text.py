"""Text on its way in from a file, and on its way out to a model or a terminal."""

from __future__ import annotations

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)
_SNIFFED_BYTES = 400

# What could start a line, drive a terminal or reverse the reading order. Tab and newline stay.
_CONTROLS = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def sniff(data: bytes) -> tuple[str | None, int]:
    """The encoding that a byte-order mark or a pattern of zeros gives away, and the mark's size."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding, len(mark)
    head = data[:_SNIFFED_BYTES]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 3 and min(even, odd) <= len(head) // 50:
        return "utf-16-le" if odd > even else "utf-16-be", 0
    return None, 0


def decode(data: bytes, declared: str | None = None) -> str:
    """A file's text however it was saved, with every line ending as a newline."""
    sniffed, mark = sniff(data)
    if sniffed:
        text = data[mark:].decode(sniffed, "replace")
    else:
        for encoding in ("utf-8", declared, "cp1252", "latin-1"):
            try:
                text = data.decode(encoding or "ascii")
                text.encode()  # some codecs can yield lone surrogates
                break
            except (ValueError, LookupError):
                continue
    return text.replace("\r\n", "\n").replace("\r", "\n")


def escaped(text: str) -> str:
    """The text with its control characters spelled out."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def one_line(text: str) -> str:
    return escaped(text).replace("\n", "\\n")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
