"""Memories as items of a context, and the ones that belong there whatever the question."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from engrain.base import moments
from engrain.base.arrays import Floats, Ints, ranked
from engrain.context.layers import Layer, Piece, labelled, listing
from engrain.memory.events import AUTHORITIES, GLOBAL, Fact, Turn, authority_name, memory_id
from engrain.memory.view import View

_LAYER_OF_KIND = {"fact": Layer.FACTS, "identity": Layer.IDENTITY, "environment": Layer.ENVIRONMENT}


def memory_piece(view: View, node: int, score: float) -> Piece:
    entry, identifier = view.state.entry(node), memory_id(node)
    if isinstance(entry, Turn):
        text = labelled(f"[{moments.day(entry.at)}] {entry.speaker}:", entry.text)
        return Piece(node, identifier, "turn", Layer.CONVERSATION, text, score, (entry.at, node))
    if node in view.withheld:
        layer, text = Layer.NEEDS_REVIEW, _review(view, node, entry)
    else:
        layer = Layer.CONSTRAINTS if entry.constraint else _LAYER_OF_KIND[entry.kind]
        text = labelled(_label(entry), entry.text)
    # The opening layers keep their order whatever is asked, so that a prompt cache can hold them.
    order = (score, node) if layer is Layer.FACTS else (node,)
    return Piece(node, identifier, entry.kind, layer, text, score, order)


def constraints(view: View, scores: Floats) -> Ints:
    """Highest authority first, in case they do not all fit."""
    nodes = _ranked(view, view.state.constraints, scores).tolist()
    return np.array(sorted(nodes, key=lambda node: -view.state.fact(node).authority), int)


def of_kind(view: View, kind: str, scores: Floats) -> Ints:
    return _ranked(view, view.state.by_kind.get(kind, []), scores)


def latest_turns(view: View, session: str) -> Iterable[int]:
    turns = reversed(view.state.sessions.get(session, []))
    return (node for _, node in turns if view.current[node])


def _ranked(view: View, listed: list[int], scores: Floats) -> Ints:
    """Those that are current: the most relevant first, then the latest."""
    nodes = np.array(listed, int)
    nodes = nodes[view.current[nodes]]
    return ranked(nodes, scores)


def _label(fact: Fact) -> str:
    notes = [moments.day(fact.at)]
    if fact.authority < AUTHORITIES["user"]:
        notes.append(authority_name(fact.authority))
    if fact.scope != GLOBAL:
        notes.append(f"in {fact.scope}")
    return f"[{', '.join(notes)}]"


def _review(view: View, node: int, fact: Fact) -> str:
    """Names a conclusion that has lost its ground, without repeating it."""
    name = f"{memory_id(node)} ({fact.key})" if fact.key else memory_id(node)
    heir = int(view.heirs[view.withheld[node]])
    if not view.current[heir]:
        return listing(f"{name} is withheld: it rested on a fact that no longer holds.", [])
    now = view.state.fact(heir)
    return labelled(f"{name} is withheld: it rested on a fact that is now {_label(now)}", now.text)
