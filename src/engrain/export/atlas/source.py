"""Lines of an indexed file, in colour. They come from the cache, so no path reaches the disk."""

from __future__ import annotations

from collections.abc import Iterator

from engrain.base import checks
from engrain.base.text import escaped
from engrain.code.graph import CodeGraph
from engrain.export.atlas.outlines import file_number
from engrain.export.atlas.results import Source

MAX_LINE = 10**9
MOST_COLOURED = 300_000
"""Characters. More would keep the reader waiting, and are shown plain."""

_STYLES = {
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    "Token.Name.Function": "name",
    "Token.Name.Class": "name",
    "Token.Name.Decorator": "name",
}


def source_of(graph: CodeGraph, path: str, first: int, last: int) -> Source:
    first = checks.number("first", first, 1, MAX_LINE)
    last = checks.number("last", last, first, MAX_LINE)
    whole = graph.lines_of(file_number(graph, path))
    whole = whole if whole[-1] else whole[:-1]
    wanted = whole[first - 1 : last]
    lines: list[list[tuple[str, str]]] = [[]]
    for style, text in _styled(path, escaped("\n".join(wanted))):
        for number, part in enumerate(text.split("\n")):
            if number:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                part = lines[-1].pop()[1] + part
            lines[-1].append((style, part))
    return Source(first_line=first, total_lines=len(whole), lines=lines[: len(wanted)])


def _styled(path: str, text: str) -> Iterator[tuple[str, str]]:
    from pygments.lexers import TextLexer, find_lexer_class_for_filename

    found = find_lexer_class_for_filename(path) if len(text) <= MOST_COLOURED else None
    for token, part in (found or TextLexer)(stripnl=False, startinline=True).get_tokens(text):
        name = str(token)
        yield next((style for kind, style in _STYLES.items() if name.startswith(kind)), ""), part
