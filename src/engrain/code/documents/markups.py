"""Which files are documents, by their paths."""

from __future__ import annotations

import re

from engrain.code.languages import language_of
from engrain.code.testfiles import is_test

MARKDOWN, RESTRUCTURED, TEXT = MARKUPS = "Markdown", "reStructuredText", "Text"

DATA, EMPTY, EXPORT = NOT_DOCUMENTS = "Text data", "Empty documents", "Engrain's output"
"""What a file may turn out to be once it is read. Such files are counted, and not listed."""

_BY_SUFFIX = {
    **dict.fromkeys(("md", "markdown", "mdx"), MARKDOWN),
    **dict.fromkeys(("rst", "rest"), RESTRUCTURED),
    "txt": TEXT,
}
_WITHOUT_SUFFIX = re.compile(r"README|ARCHITECTURE|CONTRIBUTING|DESIGN|HACKING|INSTALL|NOTES")
_LICENCE = re.compile(r"(?i:licen[cs]e|copying|notice)(?:-[A-Z][^/]*)?\.\w+")
_FOR_PROGRAMS = re.compile(
    r"""(?:^|/) (?:
        (?:requirements | templates | [^/]+\.(?:egg|dist)-info) / .*
      | (?:[^/]*[-_.])? requirements (?:[-_.][^/]*)? \.txt
      | (?:constraints | queries) (?:[-_.][^/]*)? \.txt
      | (?:CMakeLists | robots) \.txt
    )$""",
    re.VERBOSE,
)


def markup_of(path: str) -> str | None:
    """Among tests, text that is not Markdown or a README is taken for a fixture."""
    name = path.rpartition("/")[2]
    stem, _, suffix = name.rpartition(".")
    markup = _BY_SUFFIX.get(suffix.lower()) if stem else _WITHOUT_SUFFIX.fullmatch(name) and TEXT
    if not markup or _LICENCE.fullmatch(name):
        return None
    if markup == MARKDOWN or name.startswith("README"):
        return markup
    is_for_a_program = markup == TEXT and (_FOR_PROGRAMS.search(path) or language_of(stem))
    return None if is_test(path) or is_for_a_program else markup


def reader_of(path: str) -> str | None:
    """The name of the language or the markup in which a file is indexed."""
    return language.name if (language := language_of(path)) else markup_of(path)
