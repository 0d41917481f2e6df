"""Splitting a skill's steps into prose and code, and telling the code's language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from textwrap import dedent
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

PROSE, SHELL, OTHER = "prose", "shell", "other"

MAX_SEARCHED = 100_000
"""The characters of one skill's steps that are searched for fences."""

_ALIASES = {
    SHELL: "sh bash zsh ksh shell console shell-session shellsession terminal",
    "Python": "python3 python2 py3 pycon ipython",
    "JavaScript": "node nodejs es6",
    "C++": "cplusplus",
    "C#": "csharp c-sharp",
    "Go": "golang",
}
_FIRST_WORD = re.compile(r"[{.\s]*(?:language-)?([\w#+-]*)")

# How a line starts in one language and hardly in another, or in prose. The first to fit wins.
_MARKS = {
    SHELL: r"\A\$ \w|\A#!.*\b(?:ba|z)?sh\b",
    "PHP": r"<\?php|\$\w+ ?(?:= |->).*;$",
    "C++": r"#include ?<\w+>|using namespace \w+;|std::\w+.*;$",
    "C": r'#include ?[<"][\w/]+\.h',
    "C#": r"using [A-Z][\w.]*;",
    "Go": r"func (?:\([^()\n]*\) )?\w+\(|\w+(?:, \w+)* := ",
    "Rust": r"(?:pub )?(?:async )?fn \w+[(<]|use \w+::|let mut \w",
    "Kotlin": r"(?:suspend |private )?fun \w+\(",
    "Java": r"import [\w.]+[\w*];|(?:public|private|protected) [\w<>\[\], ]+[({]",
    "TypeScript": r"(?:export )?(?:interface \w+ \{|(?:const|let) \w+: |function \w+\(\w+: )",
    "JavaScript": r"(?:export )?(?:(?:async )?function\*? \w+ ?\(|(?:const|let|var) [\w{\[].*=)"
    r"|import .* from ['\"]",
    "Ruby": r"\A(?=[\s\S]*^end$)(?:def|class|module|require) ",
    "Python": r"(?:async )?def \w+\(|class \w+[(:]|from [\w.]+ import |import [\w.]+(?: as \w+)?$"
    r"|(?:for|with|if|while) .*:$|>>> |(?:[\w.]+(?:, \w+)* ?= ?)?(?:await )?[A-Za-z_][\w.]*\(",
}
_BARE_OPENING = re.compile(
    r"\s*(?:<\?php|#include|@\w|(?:async|class|const|def|export|fn|for|from|fun|func|function|if"
    r"|import|let|package|private|pub|public|use|using|var|with) |[\w.$]+(?:\(| :?= ))"
)
_PLURAL = re.compile(r"\w+\(e?s\)")


class Part(Struct, frozen=True):
    step: int
    language: str
    """A language's name, PROSE, SHELL, or OTHER for a fence that is not read."""
    text: str
    label: str = ""
    """The first word of its fence's info string."""
    is_guess: bool = False
    """Whether it is code only if it parses without an error."""

    @property
    def is_code(self) -> bool:
        return self.language not in (PROSE, OTHER)


class Reading(Struct, frozen=True):
    tokens: list[str]
    symbols: list[str]
    mentions: list[tuple[int, str]]
    """Each after its rank, which is lower for the more certain."""


def parts_of(steps: Sequence[str]) -> list[Part]:
    parts, room = [], MAX_SEARCHED
    for number, step in enumerate(steps):
        is_fenced = "```" in step or "~~~" in step
        if not (is_fenced or ("(" in step and _BARE_OPENING.match(step))):
            parts.append(Part(number, PROSE, step))
            continue
        text = re.sub(r"\r\n?", "\n", step).encode(errors="backslashreplace").decode()
        if len(text) > room:
            parts.append(Part(number, OTHER, text))
            continue
        room -= len(text)
        parts += _around_fences(number, text) if is_fenced else [_bare(number, text)]
    return parts


def _bare(step: int, text: str) -> Part:
    language = OTHER if _PLURAL.fullmatch(text.strip()) else _guess(text)
    if language in (OTHER, SHELL):
        return Part(step, PROSE, text)
    return Part(step, language, dedent(text), PROSE, is_guess=True)


def _around_fences(step: int, text: str) -> Iterator[Part]:
    lines, done = text.split("\n"), 0
    for token in _markdown().parse(text):
        if token.type == "fence" and token.map:
            if (before := "\n".join(lines[done : token.map[0]])).strip():
                yield Part(step, PROSE, before)
            word = _FIRST_WORD.match(token.info.lower())
            label, code, done = word[1] if word else "", dedent(token.content), token.map[1]
            language = _names().get(label, OTHER) if label else _guess(code)
            yield Part(step, language, code, label, is_guess=not label)
    if (rest := "\n".join(lines[done:])).strip():
        yield Part(step, PROSE, rest)


def _guess(code: str) -> str:
    start = "\n".join(line.strip()[:200] for line in code.strip().split("\n", 100)[:100])
    found = (name for name, mark in _MARKS.items() if re.search(f"(?m)^(?:{mark})", start))
    return next(found, OTHER)


@cache
def _names() -> dict[str, str]:
    from engrain.code.languages import LANGUAGES

    return {
        **{suffix[1:]: own.name for own in LANGUAGES.values() for suffix in own.suffixes},
        **{name.lower(): name for name in LANGUAGES},
        **{alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()},
    }


@cache
def _markdown() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # People indent fences as they please, and put them straight after a tag.
    return MarkdownIt().disable(["inline", "code", "html_block", "reference"])
