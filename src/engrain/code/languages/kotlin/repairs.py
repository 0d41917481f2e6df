"""Small rewrites, each keeping every line, of valid Kotlin that the grammar misreads."""

from __future__ import annotations

import re

_TOKEN = re.compile(
    rb"""
      (?P<skipped> //[^\n]* | /\*(?s:.*?)(?:\*/|\Z) )
    | \"\"\"(?s:.*?)(?:"{3,}|\Z) | "(?:\\.|\$\{[^{}\n]*\}|[^"\\\n])*+"?
    | '(?:\\.|[^'\\\n])+' | `[^`\n]+`
    | (?P<header> (?<!::) \b (?:class|interface|object) \b (?:[ ]+\w+)? )
    | (?P<member> \b (?:fun|va[lr]) \b )
    | (?P<annotation> (?<![\w@]) @[A-Z][\w.]* )
    | (?P<generic> \w+ < [\w., ]+ (?: <[\w., ]+> )? (?=>[ ]*[({]) )
    | \w+ | \S
    """,
    re.VERBOSE,
)


def repaired(source: bytes) -> bytes:
    edits: list[tuple[int, bytes]] = []  # where to insert what
    opened: list[str] = []  # what each open bracket began
    header_depth, last, last_end, is_annotation = -1, b"", 0, False
    is_enum = False
    for match in _TOKEN.finditer(source):
        kind, token = match.lastgroup, match[0]
        if kind == "skipped":
            continue
        if kind == "header":
            header_depth, is_enum = len(opened), last == b"enum"
        elif kind == "member" and header_depth == len(opened):
            header_depth = -1  # the class had no body
        elif kind == "annotation":  # or the definition may be taken for an annotated expression
            if not opened and source[match.start() - 1 : match.start()] in (b"", b"\n"):
                edits.append((match.start(), b"final "))
            if source.startswith(b"(", match.end()):
                edits.append((match.start() + 1, b"["))
        elif kind == "generic":  # or `f<T>(x)` is taken for two comparisons
            edits.append((match.end(), b"?"))
        elif token == b"(":
            opened.append("annotation" if is_annotation else "")
        elif token == b"{":
            if header_depth == len(opened):
                header_depth = -1
                opened.append("entries" if is_enum else "body")
            else:
                opened.append("body" if opened[-1:] == ["entries"] else "")
        elif token == b";" and opened[-1:] == ["entries"]:
            opened[-1] = "body"
        elif token in (b")", b"}") and opened:
            closed = opened.pop()
            header_depth = header_depth if header_depth <= len(opened) else -1
            if closed == "annotation":
                edits.append((match.end(), b"]"))
            is_unended = closed == "body" and last not in (b"{", b";")
            if is_unended and b"\n" not in source[last_end : match.start()]:
                edits.append((last_end, b";"))  # the grammar wants every member ended
        last, last_end = token, match.end()
        is_annotation = kind == "annotation" and source.startswith(b"(", last_end)
    pieces, done = [], 0
    for at, inserted in edits:
        pieces += [source[done:at], inserted]
        done = at
    return b"".join([*pieces, source[done:]])
