"""The simple commands of a shell line. Nothing is expanded or run.

`shlex` alone cannot say whether a `;` was quoted, and would then take data for a program.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

MAX_LINE = 20_000

_HEREDOC = re.compile(
    r"(?<!<)<<-?\s*['\"\\]?(\w++)['\"]?([^\n]*+)\n.*?(?:^[ \t]*\1\b|\Z)", re.S | re.M
)
_NESTED = r"[$=<]\((?:[^()]|\([^()]*+\))*+\)"
_QUOTED = rf"""'[^']*+'|"(?:{_NESTED}|[^"\\]|\\.)*+"|`[^`]*+`"""
_TOKEN = re.compile(
    r"(?P<comment>#[^\n]*)|(?P<redirect>(?:\d|&)?>>?&?|<<<|<(?!\())|(?P<end>&&|\|\||\|&|[;&|\n()])"
    rf"""|(?P<word>(?:{_NESTED}|{_QUOTED}|\\.|[^\s'"`\\;&|()<>])++)|(?P<unclosed>['"`])""",
    re.S,
)
_LEADING = frozenset({"do", "then", "else", "elif", "if", "while", "until", "!", "{"})


class Simple(NamedTuple):
    words: tuple[str, ...]
    output: str
    """The file that its output is sent to."""
    piped: bool
    """Whether it reads another command's output."""
    decisive: bool
    """Whether the line fails if it does."""


def simple_commands(line: str) -> list[Simple]:
    found: list[Simple] = []
    decisive = True
    parts = list(_parts(_HEREDOC.sub(r"\2", line[:MAX_LINE]).replace("\\\n", " ").strip()))
    for index in reversed(range(len(parts))):
        words, output, end = parts[index]
        decisive = decisive and (end == "&&" or (index == len(parts) - 1 and end != "&"))
        piped = index > 0 and parts[index - 1][2] in ("|", "|&")
        found.append(Simple(words, output, piped, decisive))
    return found[::-1]


def _parts(line: str) -> Iterator[tuple[tuple[str, ...], str, str]]:
    words: list[str] = []
    output = redirect = ""
    for token in _TOKEN.finditer(line):
        kind, text = token.lastgroup, token[0]
        if kind == "unclosed" or (text == "case" and not words):
            break  # what follows cannot be told from data
        if kind == "redirect":
            redirect = text
        elif kind == "word" and redirect:
            if redirect in (">", ">>") and not text.startswith("/dev/"):
                output = _unquoted(text)
            redirect = ""
        elif kind == "word" and (words or text not in _LEADING):
            words.append(_unquoted(text))
        elif kind == "end" and words:
            yield tuple(words), output, text
            words, output = [], ""
    if words:
        yield tuple(words), output, ""


def _unquoted(word: str) -> str:
    if "'" not in word and '"' not in word:
        return word
    if word[0] == word[-1] and word.count(word[0]) == 2 and word[0] in "'\"":
        return word[1:-1]
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
