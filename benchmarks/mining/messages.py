"""From a commit's message to a query, or to the reason that it makes none."""

from __future__ import annotations

import re

MIN_WORDS = 3

_CHORES = {
    "revert": r"^revert\b|\bthis\ reverts\ commit\b",
    "merge": r"^merged?\ (?:branch|pull\ request|remote|tag)\b",  # squashed, so with one parent
    "release or upgrade": r"""
          ^(?:\w+(?:\(.*?\))?:\ )? (?:
              bump\b | v?\d+\.\d+\S*$ | version\ packages
            | (?:release|version|prepare|publish)\b (?:\W*$ | .*\d\.\d)
          )
        | ^\w+\((?:release|deps[\w-]*)\)
    """,
    "formatting, typos, lint, docs or tests": r"""
          ^(?:docs?|style|lint|tests?|ci) (?:\(.*?\))? !?:
        | \b(?:typos?|spelling|reformat\w*|gofmt|golint|rustfmt|clang-format|prettier|pep-?8)\b
        | \b(?:fix\w*|run|apply|appease|satisfy)\ (?:the\ |some\ )?
          (?:lint\w*|eslint|clippy|flake8|pylint|ruff|black|rubocop|(?:code|coding)\ style)\b
        | ^(?:fix\w*\ |code\ )? (?:format(?:ting)?|whitespace|indentation|style) \W*$
    """,
}
_ISSUE = r"(?:(?:[\w.-]+/[\w.-]+)?\#\d+|\bgh-\d+)\b"
_NOISE = re.compile(
    rf"""
      (?:\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?|see|issue):?\ +)?
      (?:{_ISSUE} | <?\bhttps?://[^\s)]+)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TICKET = re.compile(r"^\[?[A-Z]{2,}-\d{2,}\b\]?")  # further on, it may well be UTF-16
_EMPTIED = re.compile(r"(?<!\S)(?:\([\s,]*\)|\[[\s,]*\])")
_LEFT_OVER = re.compile(r"^(?:[:,.-]+ )+")
_TRAILER = re.compile(
    r"""
      (?:[\w-]+-(?:by|id|to|on) | cc | bug | link | fixes | closes | resolves | refs?):\s
    | \(cherry\ picked\ from
    """,
    re.VERBOSE | re.IGNORECASE,
)


def chore_of(message: str) -> str | None:
    """The kind of commit, if it is one whose message does not describe work on some code."""
    subject = message.strip().partition("\n")[0]
    for kind, pattern in _CHORES.items():
        if re.search(pattern, subject, re.VERBOSE | re.IGNORECASE):
            return kind
    return "message too short" if len(query_of(message).split()) < MIN_WORDS else None


def query_of(message: str) -> str:
    """The subject and the first paragraph, without issue numbers, trailers and URLs."""
    subject, *body = message.strip().split("\n")
    lines = [subject, *(line for line in body if not _TRAILER.match(line.strip()))]
    paragraphs = re.split(r"\n\s*\n", _TICKET.sub("", "\n".join(lines)))[:2]
    bare = (" ".join(_EMPTIED.sub("", _NOISE.sub("", own)).split()) for own in paragraphs)
    return "\n\n".join(_LEFT_OVER.sub("", own) for own in bare if re.search(r"\w", own))
