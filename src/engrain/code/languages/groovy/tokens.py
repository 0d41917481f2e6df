"""Splitting Groovy into tokens, with all that stands between two brackets as one."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

MAX_DEPTH = 100
"""What is nested deeper is left out, which bounds the recursion of all that reads tokens."""

WORD, STRING, NUMBER, OPERATOR = "word", "string", "number", "operator"

_TOKEN = re.compile(
    r"""
      (?P<space> \s+ | \\\r?\n | (?://|\#!)[^\n]* | /\*(?s:.*?)(?:\*/|\Z) )
    | (?P<string> \"\"\" | ''' | ["'] | \$/ )
    | (?P<number> \d\w* (?:\.\d\w*)? )
    | (?P<word> [\w$]+ )
    | (?P<operator> \.\.[.<]? | [?*]?\.[&@]? | -> | :: | \?: | \+\+ | -- | <=>
        | [-+*/%&|^!=<>]=+~? | =~ | && | \|\| | (?s:.) )
    """,
    re.VERBOSE,
)
_SLASHY = re.compile(r"/(?:\\/|[^/])++/")
_STRING_STOPS = {
    "'": re.compile(r"\\.|(?P<end>'|$)", re.DOTALL | re.MULTILINE),
    '"': re.compile(r'\\.|\$\{|(?P<end>"|$)', re.DOTALL | re.MULTILINE),
    "'''": re.compile(r"\\.|(?P<end>'''|\Z)", re.DOTALL),
    '"""': re.compile(r'\\.|\$\{|(?P<end>"""|\Z)', re.DOTALL),
    "$/": re.compile(r"\$[$/]|(?P<end>/\$|\Z)"),
}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@dataclass(slots=True)
class Token:
    kind: str  # one of the four above, or an opening bracket
    text: str
    line: int = 0
    last_line: int = 0
    inner: list[Token] = field(default_factory=list)  # of a string, its `${}` parts


class Scanner:
    def __init__(self, source: str) -> None:
        self._source, self._at, self._line = source, 0, 0
        self.fault_line: int | None = None  # of the first bracket that has no partner

    def tokens(self, closer: str = "", depth: int = 0) -> list[Token]:
        found: list[Token] = []
        while match := _TOKEN.match(self._source, self._at):
            kind, text, line = match.lastgroup or "", match[0], self._line
            if text == closer:
                self._advance(match.end())
                return found
            if text == "}" and closer:  # it closes something further out
                break
            if text[0] == "/" and kind == OPERATOR and _expects_operand(found):
                match = _SLASHY.match(self._source, self._at) or match
                kind = STRING if match.re is _SLASHY else kind
            self._advance(match.end())
            token = Token(kind, text, line)
            if text in _CLOSERS and depth < MAX_DEPTH:
                token.kind, token.inner = text, self.tokens(_CLOSERS[text], depth + 1)
            elif text in _STRING_STOPS:
                self._string(token, depth)
            elif text in _CLOSERS or text in _CLOSERS.values():
                self._fault(line)
            token.last_line = self._line
            if kind != "space":
                found.append(token)
        if closer:
            self._fault(found[0].line if found else self._line)
        return found

    def _string(self, token: Token, depth: int) -> None:
        start, stops = self._at, _STRING_STOPS[token.text]
        while stop := stops.search(self._source, self._at):
            self._advance(stop.end())
            if stop["end"] is not None:
                token.text += self._source[start : stop.start()]
                return
            if stop[0] == "${" and depth < MAX_DEPTH:
                line = self._line
                token.inner.append(Token("{", "{", line, line, self.tokens("}", depth + 1)))

    def _advance(self, to: int) -> None:
        self._line += self._source.count("\n", self._at, to)
        self._at = to

    def _fault(self, line: int) -> None:
        if self.fault_line is None:
            self.fault_line = line


def _expects_operand(before: list[Token]) -> bool:
    return (
        not before or before[-1].kind == OPERATOR or before[-1].text in ("return", "assert", "case")
    )
