"""Current memories and valid enrichments as the nodes and links of an export."""

from __future__ import annotations

from engrain.code.codebase import Snapshot
from engrain.enrichment.standings import Standings
from engrain.export.contents import Link, Node, Stored
from engrain.memory.results import Memory
from engrain.memory.vantage import Vantage

_LABEL_CHARACTERS = 60


def stored_in(memories: list[Memory], vantage: Vantage, code: Snapshot) -> Stored:
    stored, ids = Stored(), {memory.id for memory in memories}
    latest_turns: dict[str | None, str] = {}
    for memory in memories:
        stored.nodes.append(_node(memory))
        stored.links.extend(
            Link(memory.id, premise, "depends_on", [], "EXTRACTED")
            for premise in memory.depends_on
            if premise in ids
        )
        stored.links.extend(
            Link(memory.id, tie.symbol, "about", [], "INFERRED" if tie.is_stale else "EXTRACTED")
            for tie in memory.about
            if tie.state != "gone"
        )
    for turn in sorted((own for own in memories if own.kind == "turn"), key=lambda own: own.at):
        if before := latest_turns.get(turn.session):
            stored.links.append(Link(before, turn.id, "temporal_next", [], "EXTRACTED"))
        latest_turns[turn.session] = turn.id
    with vantage.own.journal.reading() as state:
        _add_enrichments(stored, Standings(code, state.enrichments))
    return stored


def _add_enrichments(stored: Stored, standings: Standings) -> None:
    """Concepts of one name are one node, with each of their descriptions."""
    concepts, links = dict[str, Node](), dict[tuple[str, str, str], None]()
    for valid in filter(None, map(standings.valid, standings.units())):
        record, path, name = valid.record, valid.unit.path, f"summary:{valid.unit.path}"
        stored.nodes.append(Node(name, f"Summary of {path}", "summary", text=record.summary))
        stored.links.append(Link(name, path, "about", [], "EXTRACTED"))
        for concept in record.concepts:
            name = _concept_id(concept.name)
            node = concepts.setdefault(name, Node(name, concept.name, "concept"))
            node.text = "\n".join(filter(None, [node.text, concept.description]))
            links[path, name, "describes"] = None
        for own in record.relations:
            source, target = (
                _concept_id(end) if isinstance(end, str) else valid.cited[end].id
                for end in (own.source, own.target)
            )
            links[source, target, own.relation] = None
    stored.nodes.extend(concepts.values())
    stored.links.extend(Link(*link, [], "INFERRED") for link in links)


def _concept_id(name: str) -> str:
    return f"concept:{name.casefold()}"


def _node(memory: Memory) -> Node:
    label = " ".join(memory.text.split())
    return Node(
        memory.id,
        label if len(label) <= _LABEL_CHARACTERS else f"{label[:_LABEL_CHARACTERS]}...",
        memory.kind,
        text=memory.text,
        key=memory.key,
        speaker=memory.speaker,
        at=memory.at.isoformat(),
    )
