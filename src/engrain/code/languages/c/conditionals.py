"""Removing comments and `#if` lines, so that a file reads as one text with all its branches."""

from __future__ import annotations

import re

STRING = r""" "(?:[^"\\\n]|\\.|\\\n)*+" | (?<![0-9a-fA-F])'(?:[^'\\\n]|\\.){1,10}+' """
DIRECTIVE = r"^[ \t]*\#(?:.*\\\n)*+.*"

_COMMENT = re.compile(
    rf"""//.* | /\*(?s:.*?)(?:\*/|\Z) | R"([^\s()"]{{0,16}})\((?s:.*?)(?:\)\1"|\Z) | {STRING}""",
    re.VERBOSE,
)
_STRINGS = re.compile(STRING, re.VERBOSE)
_DIRECTIVES = re.compile(f"({DIRECTIVE})", re.MULTILINE)
_WORD = re.compile(r"\s*#\s*(\w*)\s*(0\s*$)?")
_ALTERNATIVES = ("else", "elif", "elifdef", "elifndef")


def blank(code: str) -> str:
    return " " + "\n" * code.count("\n")


def flattened(source: str) -> str:
    """Only `#include` and `#define` are left of the directives.

    `#if 0` is dropped. So are the branches after one that stops in the middle of something, such
    as a function's first line, since they would start it a second time.
    """
    kept: list[str] = []
    starts: list[int] = []  # of each open conditional, in `kept`
    dropping = 0  # the depth of the conditional whose branch is being dropped
    for number, piece in enumerate(_DIRECTIVES.split(_COMMENT.sub(_uncommented, source))):
        directive = _WORD.match(piece) if number % 2 else None
        word = directive[1] if directive else ""
        if directive and word in ("if", "ifdef", "ifndef"):
            starts.append(len(kept))
            dropping = dropping or (len(starts) if directive[2] else 0)
        elif starts and word in _ALTERNATIVES and dropping in (0, len(starts)):
            dropping = 0 if _is_whole("".join(kept[starts[-1] + 1 :: 2])) else len(starts)
        elif starts and word == "endif":
            dropping = 0 if dropping == len(starts) else dropping
            starts.pop()
        is_kept = not dropping and (not directive or word in ("include", "define"))
        kept.append(piece if is_kept else blank(piece))
    return "".join(kept)


def _uncommented(match: re.Match[str]) -> str:
    found = match[0]
    if found[0] == "/":  # one within a macro may continue it
        return " " + "".join(re.findall(r"\\?\n", found))
    return '""' + blank(found) if found[0] == "R" else found


def _is_whole(code: str) -> bool:
    code = _STRINGS.sub("0", code).rstrip()
    is_balanced = code.count("{") == code.count("}") and code.count("(") == code.count(")")
    return is_balanced and code[-1:] in ";},:"
