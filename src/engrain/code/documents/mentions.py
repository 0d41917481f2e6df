"""The names and paths that a document's prose spells out. It needs no graph."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from engrain.code.documents.markups import reader_of

_LONGEST = 300


class Marking(IntEnum):
    """How surely a spelling is meant as code."""

    QUOTED = 0  # a plain word in backticks
    SHAPED = 1  # spelled as only code is
    DECLARED = 2  # by a role or a directive
    PATH = 3


class Mention(NamedTuple):
    spelling: str
    marking: int
    within: str
    """The module and the class that directives had opened, with a space between them."""


_SPAN = re.compile(
    r"(?=[:{`])"  # this rules out most places at once
    r"(?:(?<![\w:]):(?P<role>[\w:-]{1,40}):|\{(?P<myst>[\w:-]{1,40})\})?"
    r"(?<!`)(?P<ticks>``?)(?P<text>[^`]{1,300})(?P=ticks)(?P<is_link>_?)"
)
_LINK = re.compile(r"(?:\]\(<?|^ {0,3}\[[^\]]{1,200}\]: +<?|href=\")([^\s()<>\"]{1,300})")
_ADDRESS = re.compile(r"(?:://|@)\S*")
_HINT = re.compile(  # it starts with one class of characters, which makes a search far quicker
    r"[_A-Z./:(](?:(?<=_)|(?<=[a-z][A-Z])|(?<=\w[./]|::)\w|(?<=\()\))"
)
_WORD = re.compile(r"(?:[^\W\u0e00-\U0010ffff]|[$./:#-])+(?:\(\))?")  # CJK has no spaces around it
_NAME = re.compile(r"[^\W\d][\w$]*(?:\.[^\W\d][\w$]*)*")
_SEPARATORS = re.compile(r"::|->|\\|(?<=\w)#")
_SHAPED = re.compile(r"\w_|_\w|[a-z][A-Z]|\w\w\.\w\w")
_PLACE = re.compile(r"::|#|:(?=\d)")
_OBJECTS = "class|exception|function|method|classmethod|staticmethod|attribute|property|data"
_OBJECTS += "|decorator"
_DIRECTIVE = re.compile(
    rf"\s*\.\. (?:\w+:)?(?:auto|current)?({_OBJECTS}|module|literalinclude):: +(\S{{1,300}})"
)
_CODE_ROLES = re.compile(r"(?:\w+:)?(?:class|exc|func|meth|attr|data|const|obj|mod|any|struct)")


def mentions_in(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Mention]]:
    """Each with the number of its line."""
    module = owner = ""
    for number, line in lines:
        if ":: " in line and (directive := _DIRECTIVE.match(line)):
            kind, name = directive[1], directive[2].partition("(")[0]
            if kind == "module":
                module, owner = name, ""
            elif kind in ("class", "exception", "function", "decorator"):
                owner = ""
            if found := _read(name, Marking.DECLARED):
                yield number, Mention(*found, f"{module} {owner}")
            owner = name if kind in ("class", "exception") else owner
            continue
        for spelling, marking in _spellings(line):
            if found := _read(spelling, marking):
                is_declared = found[1] == Marking.DECLARED
                yield number, Mention(*found, f"{module} {owner}" if is_declared else "")


def key_of(mention: Mention) -> str:
    """The last part of a name, or the name of a path's file."""
    if mention.marking == Marking.PATH:
        return split_place(mention.spelling)[0].rpartition("/")[2]
    return mention.spelling.rpartition(".")[2]


def split_place(spelling: str) -> tuple[str, str]:
    """A path, and the symbol, line or heading that follows it."""
    path, *rest = _PLACE.split(spelling, maxsplit=1)
    return path, "".join(rest)


def _spellings(line: str) -> Iterator[tuple[str, Marking]]:
    if "]" in line or "href" in line:
        for target in _LINK.findall(line):
            if ":" not in target:
                yield unquote(target), Marking.PATH
        line = _LINK.sub(" ", line)
    if "`" in line:
        parts = _SPAN.split(line)  # the text between spans, and each span's five groups
        for place in range(1, len(parts), 6):
            role, myst, _, text, is_link = parts[place : place + 5]
            role = role or myst
            target = text[text.rfind("<") + 1 : -1] if text.endswith(">") and " <" in text else text
            if role and _CODE_ROLES.fullmatch(role):
                yield target.lstrip("~.!"), Marking.DECLARED
            elif role or is_link:
                yield target, Marking.PATH
            else:
                yield text.strip(), Marking.QUOTED
        line = " ".join(parts[::6])
    if _HINT.search(line) and not line.lstrip().startswith(".. _"):
        line = _ADDRESS.sub(" ", line) if "@" in line or "://" in line else line
        for word in _WORD.findall(line):
            if not (word.isalpha() and word.islower()) and _HINT.search(word):
                yield word.rstrip(".:-"), Marking.SHAPED


@lru_cache(50_000)
def _read(spelling: str, marking: Marking) -> tuple[str, int] | None:
    if len(spelling) > _LONGEST or "://" in spelling:
        return None
    is_bare = marking == Marking.DECLARED and "/" not in spelling  # as in :attr:`Point.c`
    if not is_bare and " " not in spelling.strip() and reader_of(split_place(spelling)[0]):
        return spelling, Marking.PATH
    if marking == Marking.PATH:
        return (spelling, marking) if reader_of(split_place(spelling)[0]) else None
    name, call, _ = spelling.lstrip("@").partition("(")
    name = _SEPARATORS.sub(".", name).removeprefix("self.").removeprefix("this.")
    is_shaped = bool(call or _SHAPED.search(name))
    if not _NAME.fullmatch(name) or (marking == Marking.SHAPED and not is_shaped):
        return None
    return name, max(marking, Marking.SHAPED if is_shaped else marking)
