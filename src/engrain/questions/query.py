"""Finding symbols by name or by words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import chain, islice
from typing import get_args

import numpy as np

from engrain.base import checks
from engrain.base.arrays import Mask, ranked
from engrain.base.errors import EngrainError
from engrain.base.text import one_line
from engrain.code.codebase import Snapshot
from engrain.code.extraction import SymbolKind
from engrain.code.graph import CodeGraph
from engrain.code.search import CodeFindings
from engrain.graph.ranking import NOISE
from engrain.questions.reply import Mention, Reply, Section, heading, place, rows
from engrain.questions.results import Matches

MAX_MATCHES = 10_000

_LEAST_PART = 3  # a shorter text is part of too many names
_SIGNATURE_CHARACTERS = 120
_LINES_SEARCHED = 20  # of decorators, for the line that has the name


def query(
    code: Snapshot, text: str, k: int, kind: str | None, path: str | None, reply: Reply
) -> Matches:
    graph, text, k = code.graph, checks.query(text).strip(), checks.number("k", k, 1, MAX_MATCHES)
    allowed = _in_path(code, checks.optional_name("path", path))
    if kind is not None:
        allowed &= graph.kinds == checks.choice("kind", kind, get_args(SymbolKind))
    findings = CodeFindings(graph, text, (), 0)
    relevance = findings.relevance * allowed
    by_words = ranked(np.flatnonzero(relevance > NOISE * relevance.max(initial=0)), relevance)
    named: dict[int, str] = {}
    for why, nodes in _by_name(code, text):
        nodes.sort(key=lambda node: (graph.in_tests[node], -graph.popularity[node], node))
        named |= {node: why for node in nodes if allowed[node] and node not in named}
    found = dict.fromkeys(chain(named, by_words.tolist()))
    mentions = [
        Mention(node, named.get(node) or findings.match(node, matched=True))
        for node in islice(found, k)
    ]
    section = Section(
        "symbols",
        heading("Symbols", len(found)),
        mentions,
        lambda mention: _line(graph, mention.node),
        uncounted=len(found) - len(mentions),
    )
    fields = reply.fitted(graph, [section])
    return Matches(symbols=rows(graph, section), **fields)


def _by_name(code: Snapshot, text: str) -> Iterator[tuple[str, list[int]]]:
    if re.search(r"\s", text):
        return
    yield "has that name", code.lookup.candidates(text)
    wanted, names = text.casefold(), code.lookup.by_last_name
    holding = [name for name in names if wanted in name.casefold()]
    yield "has that name", [n for name in holding if len(name) == len(text) for n in names[name]]
    if len(text) >= _LEAST_PART:
        yield "has that in its name", [node for name in holding for node in names[name]]


def _in_path(code: Snapshot, path: str | None) -> Mask:
    graph, wanted = code.graph, code.lookup.from_root(path or ".").strip("/")
    if wanted in ("", "."):
        return np.ones(len(graph), bool)
    files = [f"{own}/".startswith(f"{wanted}/") or fnmatchcase(own, wanted) for own in graph.paths]
    if not any(files):
        raise EngrainError(
            f"No indexed file is in or matches '{one_line(wanted)}'. Give a folder, a file or a "
            "pattern such as '*.go', from the project's root."
        )
    return np.array(files, bool)[graph.file_of]


def _line(graph: CodeGraph, node: int) -> str:
    symbol = graph.symbol(node)
    if symbol.kind == "file":
        return f"- {place(graph, node)} (file)\n"
    lines = graph.lines_of(int(graph.file_of[node]))[symbol.start_line - 1 : symbol.end_line]
    name = re.compile(rf"(?<![\w@.]){re.escape(symbol.name.rpartition('.')[2])}(?!\w)")
    signature = next((own for own in lines[:_LINES_SEARCHED] if name.search(own)), lines[0]).strip()
    if len(signature) > _SIGNATURE_CHARACTERS:
        signature = f"{signature[:_SIGNATURE_CHARACTERS]}..."
    return f"- {place(graph, node)} ({symbol.kind}): {one_line(signature)}\n"
