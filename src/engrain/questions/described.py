"""The parts of an answer that say what documents and enrichments have on its subject."""

from __future__ import annotations

from collections.abc import Iterable

from engrain.code.codebase import Snapshot
from engrain.context.layers import labelled
from engrain.enrichment.citations import Spot
from engrain.enrichment.remarks import Remark, remarks_on
from engrain.enrichment.standings import Standings
from engrain.memory.vantage import Vantage
from engrain.questions.reply import Mention, Section, heading, listing
from engrain.questions.results import Note

FIRST_DOCUMENTS = 5
"""The sections after these get only the room that the code leaves."""


def documents_on(code: Snapshot, nodes: Iterable[int], title: str) -> Section[Mention]:
    mentions = [
        Mention(link.section, "", not link.target.confidence, link.lines)
        for link in code.documents.naming(nodes)
    ]
    section = listing(code.documents, "documents", title, mentions, tests_last=False)
    first = {mention.node for mention in mentions[:FIRST_DOCUMENTS]}
    section.is_minor = lambda mention: mention.node not in first
    return section


def notes_on(code: Snapshot, vantage: Vantage, spot: Spot) -> Section[Remark]:
    with vantage.own.journal.reading() as state:
        remarks = list(remarks_on(Standings(code, state.enrichments), spot))
    title = heading("Enrichment", len(remarks))
    return Section("enrichment", title, remarks, lambda own: labelled(own.label, own.text))


def notes(section: Section[Remark]) -> tuple[Note, ...]:
    return tuple(
        Note(id=own.id, kind=own.kind, path=own.valid.unit.path, text=own.text)
        for own in section.kept
    )
