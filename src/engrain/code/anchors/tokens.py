"""Splitting source into tokens, without its comments and with each literal spelled one way.

No grammar is used, so that a grammar's upgrade changes no hash and no parser can crash a reader.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from engrain.code.anchors.dialects import JAVASCRIPT, PYTHON, Dialect

STRING, LINE = '"', "\n"
"""How a string's token starts; and in Python a line break's, which goes on with the indentation."""

_NUMBER = r"(?:\d(?:[eE][-+]\d|\w)*(?:\.(?![.A-Za-z_]))?|(?<![\w.)\]])\.(?=\d))(?:[eE][-+]\d|\w)*"
_OPERATOR = (
    r"\.\.[.=]?|\?\.(?!\d)|::|->|=>|=~|[=!]==|\+\+|--"
    r"|(?:>>>?|<<|\*\*|//|&&|\|\||\?\?|[-+*/%&|^<>=!:])=?"
)
_PATTERN = re.compile(r"/(?![ >])(?:\\.|\[(?:\\.|[^\]\\\n])*+\]|[^/\\\n\[])++/")
_TEMPLATE = re.compile(r"((?s:\\.|\$(?!\{)|[^`\\$])*+)(`|\$\{|\\?\Z)")
_QUOTED = re.compile(r"""([A-Za-z]*)("{3}|'{3}|["'])(.*)\2""", re.DOTALL)
_ESCAPE = re.compile(r"\\(?:x\w\w|u\w{4}|U\w{8}|.)", re.DOTALL)
_FIELD = re.compile(r"\{\{|\{[^{}]*\}")
_DECIMAL = re.compile(r"(\d*)\.(\d*?)0*(e.*)?")


def tokens_of(source: str, dialect: Dialect) -> Iterator[str]:
    scan, at, last = _scanner(dialect).match, 0, ""
    braces: list[bool] = []  # for each that is open, whether a template goes on after it
    has_returned = False  # with no value, which must not read as returning the next statement
    while found := scan(source, at):
        kind, at = found.lastgroup, found.end()
        token = found[kind or 0]
        if dialect.optional_semicolons and (kind == "line" or token == ";"):
            has_returned |= last == "return"
        elif has_returned and kind != "comment":
            yield from ["void"] * (token not in ("}", ")", "else", "end"))
            has_returned = False
        if kind == "comment" or (kind == "line" and dialect is not PYTHON):
            continue
        if kind == "string":
            token = _string(token, dialect)
        elif kind == "number":
            token = _number(token, dialect)
        elif token[0] == "/" and dialect.has_patterns and _expects_operand(last, dialect):
            if pattern := _PATTERN.match(source, found.start("sign")):
                token, at = STRING + "/" + pattern[0], pattern.end()
        elif dialect is JAVASCRIPT and token == "{":
            braces.append(False)
        elif dialect is JAVASCRIPT and (token == "`" or (token == "}" and braces and braces.pop())):
            text = _TEMPLATE.match(source, at)
            assert text
            yield from [token] * (token == "}")
            token, at = STRING + "`" + text[1], text.end()
            if text[2] == "${":
                braces.append(True)
                yield token
                token = "{"
        yield (last := token)


def is_word(token: str) -> bool:
    """A name, a keyword or a number."""
    return token[:1].isalnum() or token.startswith(("_", "$"))


@cache
def _scanner(dialect: Dialect) -> re.Pattern[str]:
    return re.compile(
        rf"(?:[^\S\n]|\\\n)*+(?:(?P<line>\n[ \t]*)|(?P<comment>{dialect.comment})"
        rf"|(?<!\\)(?P<string>{dialect.string})|(?P<number>{_NUMBER})|(?P<word>[\w$]+)"
        rf"|(?P<sign>{_OPERATOR}|\S))"
    )


def _expects_operand(last: str, dialect: Dialect) -> bool:
    if last and is_word(last):
        return last in dialect.keywords
    return not last.startswith((STRING, ")", "]", "}", "<"))


def _string(token: str, dialect: Dialect) -> str:
    quoted = _QUOTED.fullmatch(token) if dialect.free_quotes else None
    if quoted is None:
        # A formatter may indent a text block or a heredoc along with the code around it.
        is_block = token.startswith(('"""', "<<"))
        return STRING + (" ".join(token.split()) if is_block else token.removeprefix('"')[:-1])
    prefix, quote, text = quoted[1].lower(), quoted[2], quoted[3]
    text = text.replace("\\", "\\\\") if "r" in prefix else _ESCAPE.sub(_plainly, text)
    if dialect is PYTHON:  # all as if formatted, since a formatter may join the two sorts
        is_formatted = "f" in prefix or "t" in prefix
        text = _FIELD.sub(_field, text) if is_formatted else re.sub(r"[{}]", r"\g<0>\g<0>", text)
    is_expanded = quote[0] == '"' and any(sign in text for sign in dialect.expands)
    return STRING + ("b" if "b" in prefix else "$" if is_expanded else " ") + text


def _plainly(escape: re.Match[str]) -> str:
    sign = escape[0][1]
    return sign if sign in "'\"" else escape[0][:2] + escape[0][2:].lower()


def _field(field: re.Match[str]) -> str:
    return "".join(field[0].split()).replace("'", '"')


def _number(token: str, dialect: Dialect) -> str:
    token = token.lower().replace("_", "")
    token = token if token.startswith("0x") else token.replace("e+", "e")
    if parts := _DECIMAL.fullmatch(token):
        point = "." * bool(parts[2] or dialect is not JAVASCRIPT)  # which has no integers
        return f"{parts[1] or 0}{point}{parts[2]}{parts[3] or ''}"
    return token
