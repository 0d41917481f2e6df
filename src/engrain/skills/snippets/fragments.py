"""Parsing a snippet with the indexer's grammar, inside whatever it was cut out of."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from tree_sitter import Node, QueryCursor

from engrain.code.binder import Captures
from engrain.code.definitions import TooDeepError
from engrain.code.extractor import Extractor
from engrain.code.languages import LANGUAGES
from engrain.code.languages.language import Language
from engrain.code.outline import Outline
from engrain.code.scopes import Scope
from engrain.skills.snippets.parts import Part

WRAPPER = "EngrainFragment"
"""The name of the class or function that is put around a fragment."""

_BARE, _CLASS = ("", ""), (f"class {WRAPPER} {{\n", "\n}")
_FUNCTION = (f"void {WRAPPER}() {{\n", "\n;}")
_METHOD = (_CLASS[0] + _FUNCTION[0], "\n;}}")
_SURROUNDINGS = {
    "C": (_BARE, _FUNCTION),
    "C++": (_BARE, _FUNCTION, (_CLASS[0], "\n};")),
    "C#": (_BARE, _CLASS, _METHOD),
    "Go": (_BARE, (f"func {WRAPPER}() {{\n", "\n}")),
    "Java": (_BARE, _CLASS, _METHOD),
    "Kotlin": (_BARE, (f"fun {WRAPPER}() {{\n", "\n}"), _CLASS),
    "PHP": (("<?php\n", "\n;"), (f"<?php {_CLASS[0]}", "\n}")),
    "Rust": (_BARE, (f"fn {WRAPPER}() {{\n", "\n}")),
    **dict.fromkeys(("JavaScript", "TypeScript", "TSX"), (_BARE, _CLASS)),
}
_PROMPT = re.compile(r"^(?:>>>|\.\.\.)(?: |$)|^(?=.)", re.MULTILINE)


@dataclass(frozen=True)
class Fragment:
    language: Language
    source: bytes
    """With what was put around it."""
    span: slice
    """The snippet's own bytes."""
    parsed: bytes
    """The source as its language prepares it, which has the same lines."""
    root: Node
    captures: list[Captures]
    outline: Outline

    def is_top(self, scope: Scope) -> bool:
        """Whether a later step sees the names of this scope."""
        return scope.kind == "file" or (scope.is_local and scope.shape.endswith(WRAPPER))


def fragment_of(part: Part) -> Fragment | None:
    """None for a guess that does not parse, and for code that is nested too deeply."""
    extractor, code = _extractor(part.language), _without_prompts(part).encode()
    is_whole = part.language == "PHP" and b"<?" in code
    choices = (_BARE,) if is_whole else _SURROUNDINGS.get(part.language, (_BARE,))
    # A syntax remembers the file that it last prepared, so the choice is parsed last.
    for before, after in (*choices, choices[0]):
        source = before.encode() + code + after.encode()
        parsed = extractor.syntax.prepared(source)
        root = extractor.parser.parse(parsed).root_node
        if not root.has_error or len(choices) == 1:
            break
    if root.has_error and part.is_guess:
        return None
    matches = QueryCursor(extractor.query).matches(root)
    try:
        outline = Outline(extractor.syntax, len(parsed), matches, source.count(b"\n") + 1)
    except TooDeepError:
        return None
    span, captures = slice(len(before), len(before) + len(code)), [own for _, own in matches]
    return Fragment(LANGUAGES[part.language], source, span, parsed, root, captures, outline)


def _without_prompts(part: Part) -> str:
    """The input of a Python session. Its output becomes comments."""
    if part.language != "Python" or not part.text.lstrip().startswith(">>>"):
        return part.text
    return _PROMPT.sub(lambda prompt: "" if prompt[0] else "# ", part.text)


@cache
def _extractor(language: str) -> Extractor:
    return Extractor(LANGUAGES[language])
