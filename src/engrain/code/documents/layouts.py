"""Where a document's headings are, and which of its lines are prose rather than samples."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[\w#\"'])(?:.*\n){0,200}?\1[ \t]*(?:\n|\Z)")
_TITLE = re.compile(r"^title ?[:=](.{1,120})", re.MULTILINE)
_RULE = re.compile(r"([!-/:-@\[-`{-~])\1+\s*")
_DIRECTIVE = re.compile(r"\s*\.\. ([\w:-]+)::")
_SAMPLES = re.compile(r"code|code-block|sourcecode|console|doctest|test\w+|parsed-literal|raw|math")


class Heading(NamedTuple):
    line: int  # its first, from 1
    level: int
    title: str


class Layout(NamedTuple):
    first_line: int  # after any front matter
    headings: list[Heading]
    prose: list[int]  # line numbers
    title: str = ""  # from front matter


def of_markdown(text: str) -> Layout:
    matter = _FRONT_MATTER.match(text)
    skipped = matter[0].count("\n") if matter else 0
    body = text[matter.end() :] if matter else text
    title = _TITLE.search(matter[0]) if matter else None
    layout, samples = Layout(skipped + 1, [], [], title[1] if title else ""), set[int]()
    tokens = _parser().parse(body.replace("\xa0", " "))
    for place, token in enumerate(tokens):
        first, end = (line + skipped + 1 for line in token.map or (0, 0))
        if token.type == "heading_open" and not token.level:
            layout.headings.append(Heading(first, int(token.tag[1]), tokens[place + 1].content))
        elif token.type in ("fence", "code_block"):
            samples.update(range(first, end))
    numbers = range(skipped + 1, text.count("\n") + 2)
    layout.prose.extend(number for number in numbers if number not in samples)
    return layout


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Quotes can take quadratic time, and an HTML block would hide the headings in MDX.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "blockquote", "html_block"])


def of_restructured(text: str) -> Layout:
    """Plain text underlines its headings in the same way.

    docutils would refuse the directives of Sphinx and of each project, and takes a second for
    every hundred kilobytes.
    """
    lines, layout = text.split("\n"), Layout(1, [], [])
    levels: dict[tuple[str, bool], int] = {}
    sample_margin: int | None = None
    for row, line in enumerate(lines):
        if not (bare := line.strip()):
            continue
        margin = len(line) - len(line.lstrip())
        if sample_margin is not None and margin > sample_margin:
            continue
        sample_margin = margin if "::" in bare and _opens_a_sample(line) else None
        layout.prose.append(row + 1)
        if row and not margin and not bare[0].isalnum() and _RULE.fullmatch(line):
            title, above = lines[row - 1].strip(), lines[row - 2].rstrip() if row > 1 else ""
            is_boxed = above == bare
            stands_alone = is_boxed or not (lines[row - 1][:1].isspace() or _is_text(above))
            is_long_enough = len(bare) >= min(len(title), 4)
            if title and stands_alone and is_long_enough and not _RULE.fullmatch(title):
                level = levels.setdefault((bare[0], is_boxed), len(levels) + 1)
                layout.headings.append(Heading(row - is_boxed, level, title))
    return layout


def _is_text(line: str) -> bool:
    return bool(line) and not (line.startswith("..") or _RULE.fullmatch(line))


def _opens_a_sample(line: str) -> bool:
    if directive := _DIRECTIVE.match(line):
        return bool(_SAMPLES.fullmatch(directive[1]))
    return line.rstrip().endswith("::") and not _RULE.fullmatch(line)
