"""Finding symbols by name or by words."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from engrain.base import checks
from engrain.base.arrays import Ints, Mask, best
from engrain.base.text import one_line
from engrain.code import excerpts
from engrain.code.codebase import Snapshot
from engrain.code.documents.search import SectionFindings
from engrain.code.extraction import KINDS
from engrain.code.graph import CodeGraph
from engrain.code.search import CodeFindings
from engrain.code.wording import read_wording
from engrain.graph.ranking import NOISE
from engrain.questions.reply import Mention, Reply, Section, heading, place, rows
from engrain.questions.results import Matches
from engrain.search.prose import least_offered

MAX_MATCHES = 10_000
SECTIONS_BESIDE_SYMBOLS = 5

_EXACT = "has that name"
_LEAST_PART = 3  # a shorter text is part of too many names
_SIGNATURE_CHARACTERS = 120


def query(
    code: Snapshot, text: str, k: int, kind: str | None, path: str | None, reply: Reply
) -> Matches:
    graph, text, k = code.graph, checks.query(text).strip(), checks.number("k", k, 1, MAX_MATCHES)
    library = code.documents
    allowed, readable = np.ones(len(graph), bool), np.ones(len(library), bool)
    if path is not None:
        allowed, readable = code.lookup.within([checks.name("path", path)], library)
    if kind is not None:
        allowed &= graph.kinds == KINDS.index(checks.choice("kind", kind, KINDS))
        readable &= library.kinds == KINDS.index(kind)
    is_named, mentions = np.zeros(len(graph), bool), list[Mention]()
    for why, nodes in _by_name(code, text):
        nodes = nodes[allowed[nodes] & ~is_named[nodes]]
        is_named[nodes] = True
        if len(nodes) > 1:  # else the edges, which a fresh graph has yet to derive, are not needed
            nodes = nodes[np.lexsort((nodes, -graph.popularity[nodes], graph.in_tests[nodes]))]
        mentions += [Mention(node, why) for node in nodes[: k - len(mentions)].tolist()]
    total = int(np.count_nonzero(is_named))
    is_exact = bool(mentions) and mentions[0].why == _EXACT  # then its words would only add noise
    if not is_exact and (findings := CodeFindings(code, text)).has_matches:
        relevance = findings.matching * allowed
        by_words = np.flatnonzero((relevance > NOISE * relevance.max(initial=0)) & ~is_named)
        leaders = by_words[best(relevance[by_words], k)][: k - len(mentions)].tolist()
        mentions += [Mention(node, findings.match(node, matched=True)) for node in leaders]
        total += len(by_words)
    section = Section(
        "symbols",
        heading("Symbols", total),
        mentions,
        lambda mention: _line(graph, mention.node),
        uncounted=total - len(mentions),
    )
    most = min(k, SECTIONS_BESIDE_SYMBOLS) if mentions else k
    sections = _sections(code, "" if is_exact else text, readable, most)
    fields = reply.fitted(graph, [section, sections])
    return Matches(symbols=rows(graph, section), documents=rows(library, sections), **fields)


def _sections(code: Snapshot, text: str, allowed: Mask, k: int) -> Section[Mention]:
    library, found = code.documents, SectionFindings(code, read_wording(text), (), allowed)
    scores = found.scores * (found.scores >= least_offered(found.scores.max(initial=0)))
    mentions = [Mention(node, found.why(node)) for node in best(scores, k).tolist()]
    total = int(np.count_nonzero(scores))
    return Section(
        "documents",
        heading("Documents", total),
        mentions,
        lambda mention: f"- {place(library, mention.node)}\n",
        uncounted=total - len(mentions),
    )


def _by_name(code: Snapshot, text: str) -> Iterator[tuple[str, Ints]]:
    if re.search(r"\s", text):
        return
    yield _EXACT, np.array(code.lookup.candidates(text), int)
    whole, holding = code.lookup.names.holding(text)
    yield _EXACT, whole
    if len(text) >= _LEAST_PART:
        yield "has that in its name", holding


def _line(graph: CodeGraph, node: int) -> str:
    symbol = graph.symbol(node)
    if symbol.kind == "file":
        return f"- {place(graph, node)} (file)\n"
    lines, span = graph.lines_of(int(graph.file_of[node])), (symbol.start_line, symbol.end_line)
    signature = lines[excerpts.signature(symbol, span, lines)[0] - 1].strip()
    if len(signature) > _SIGNATURE_CHARACTERS:
        signature = f"{signature[:_SIGNATURE_CHARACTERS]}..."
    return f"- {place(graph, node)} ({symbol.kind}): {one_line(signature)}\n"
