"""The code that a text names unmistakably. A wrong tie misleads, so any doubt means none."""

from __future__ import annotations

import re

from engrain.base.errors import EngrainError
from engrain.code.codebase import Snapshot
from engrain.code.languages import language_of

MOST_MENTIONS = 8
"""A text that names more is a paste, and is about none of the rest in particular."""

_READ_CHARACTERS, _LONGEST, _TRIED = 5_000, 300, 40

_ADDRESS = re.compile(r"(?<!\S)\S*?(?:://|@\w+\.)\S*")
_QUOTED = r"`(?P<quoted>[^`\s(]+)(?:\([^`\n]*\))?`"
_BARE = r"(?P<bare>(?:\.{0,2}/)?[\w$]+(?:(?:[-./\\#:]|::|->)[\w$]+)*(?:\(\))?)"
_MENTION = re.compile(f"{_QUOTED}|{_BARE}")
_ROLES = (
    "Adapter|Builder|Client|Config|Context|Controller|Error|Exception|Factory|Handler|Impl"
    "|Listener|Middleware|Mixin|Parser|Provider|Repository|Request|Response|Serializer|Service"
)
_CODE_SHAPED = re.compile(
    rf"""
      \w_|_\w | \(\)$ | \w(?:::|->|\#)\w | \w\w\.[^\W\d]\w
    | ^[a-z]{{2,}}[A-Z][a-z]                    # getUser, but not iPhone or macOS
    | ^(?:[A-Z][a-z0-9]+){{3,}}$                # two humps are as often a product: GitHub
    | ^[A-Z]\w+(?:{_ROLES})$
    """,
    re.VERBOSE,
)
_PRODUCT = re.compile(r"[A-Z]\w*\.js|(?:node|next|nuxt|vue|three|chart|express)\.js")


def mentions_in(text: str) -> list[str]:
    """What is backticked, a path, or spelled as only code is. It needs no graph."""
    found = []
    for match in _MENTION.finditer(_ADDRESS.sub(" ", text[:_READ_CHARACTERS])):
        word = match["quoted"] or match["bare"]
        is_code = _CODE_SHAPED.search(word) or _is_path(word)
        if len(word) <= _LONGEST and (
            match["quoted"] or (is_code and not _PRODUCT.fullmatch(word))
        ):
            found.append(word)
    return list(dict.fromkeys(found))[:_TRIED]


def named_by(code: Snapshot, mention: str) -> int | None:
    """The one thing that has this name."""
    try:
        nodes = code.lookup.candidates(mention)
    except EngrainError:  # a line past the end of its file
        return None
    if len(nodes) != 1:
        return None
    graph, node = code.graph, nodes[0]
    if not mention.removesuffix("()").replace("$", "_").isidentifier():
        return node
    # A bare name is not meant for a module, a local, or a test's helper that goes by a plain word.
    parent = int(graph.parents[node])
    is_stray = parent < 0 or graph.symbol(parent).kind in ("function", "method")
    is_helper = graph.in_tests[node] and not _CODE_SHAPED.search(mention)
    return None if is_stray or is_helper else node


def _is_path(word: str) -> bool:
    return language_of(word.partition(":")[0]) is not None
