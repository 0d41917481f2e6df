"""Hiding C#'s preprocessor, whose `#if` may stand where the grammar allows none."""

from __future__ import annotations

import re
from itertools import pairwise

_DIRECTIVE = re.compile(rb"[ \t]*#[ \t]*(if|elif|else|endif|region|endregion|pragma|nullable)\b")
_COMMENT = re.compile(rb"(?:^|\s)//.*")
_USING = re.compile(rb"\s*(?:global )?using (?:static |\w+ *= *)?[\w.]+;")


def without_directives(source: bytes) -> bytes:
    """Every branch is kept, unless they are rival imports or rival parts of one statement."""
    if b"#" not in source:
        return source
    lines = source.split(b"\n")
    groups: list[list[tuple[int, bytes]]] = []  # each open `#if`'s directives, with their lines
    for number, line in enumerate(lines):
        if not (found := _DIRECTIVE.match(line)):
            continue
        lines[number] = b""
        if found[1] == b"if":
            groups.append([])
        if groups and found[1] in (b"if", b"elif", b"else", b"endif"):
            groups[-1].append((number, found[1] + line[found.end() :].lstrip(b" \t(")))
            if found[1] == b"endif":
                _settle_rivals(lines, groups.pop())
    return b"\n".join(lines)


def _settle_rivals(lines: list[bytes], group: list[tuple[int, bytes]]) -> None:
    """Of rivals, keep the branch that is likeliest to hold when no symbol is defined."""
    if len(group) < 3 or _stands_alone(lines[group[0][0] : group[1][0]]):
        return
    defaults = (start for start, says in group if says.startswith((b"if!", b"elif!", b"else")))
    kept = next(defaults, group[0][0])
    for (start, _), (end, _) in pairwise(group):
        if start != kept:
            lines[start:end] = [b""] * (end - start)


def _stands_alone(branch: list[bytes]) -> bool:
    if _USING.match(next((line for line in branch if line.strip()), b"")):
        return False
    code = b"".join(_COMMENT.sub(b"", line) for line in branch).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    starts_anew = not code.startswith((b"{", b".", b":", b"?", b"=", b"else"))
    return is_balanced and starts_anew and code[-1:] in (b"", b";", b"}", b"]")
