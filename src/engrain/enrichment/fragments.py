"""What a model hands in, and the checks that turn it into a record."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, get_args

from msgspec import Meta, Struct

from engrain.base import checks, enrichments
from engrain.base.enrichments import Cited, Concept, Name, Related, Summary, Verb
from engrain.base.errors import EngrainError
from engrain.base.text import one_line
from engrain.code.codebase import Snapshot
from engrain.enrichment.citations import Spot, cite, named
from engrain.memory.events import Enrichment

GUIDE = f"""\
summary: one to three sentences on what the file is for, and on why it is so if it says.
concepts: the few ideas that a newcomer must learn from it, each with a name and a description.
relations: each has a source, a relation ({", ".join(get_args(Verb))}) and a target. An end is \
one of these concepts, a symbol or a path.
cites: the symbols or paths in other files that you relied on. If one changes, the record is stale.
Say only what the text shows. Any list may be empty."""


class Relation(Struct, forbid_unknown_fields=True):
    source: Name
    relation: Verb
    target: Name


class Writing(Struct, kw_only=True, forbid_unknown_fields=True):
    summary: Summary
    concepts: Annotated[list[Concept], Meta(max_length=enrichments.MAX_CONCEPTS)] = []
    relations: Annotated[list[Relation], Meta(max_length=enrichments.MAX_RELATIONS)] = []
    cites: Annotated[list[Name], Meta(max_length=enrichments.MAX_CITED)] = []


class Entry(Writing, kw_only=True):
    path: Name
    content: Name


def record_of(code: Snapshot, unit: Spot, writing: Writing) -> Enrichment:
    """It has no authority yet."""
    concepts = {concept.name.strip().casefold(): concept for concept in writing.concepts}
    if len(concepts) < len(writing.concepts):
        raise EngrainError("Two concepts have the same name. Merge them.")
    cited: dict[Spot, int] = {}

    def spot(spelling: str) -> int:
        return cited.setdefault(named(code, checks.name("A symbol", spelling), unit), len(cited))

    def end(spelling: str) -> str | int:
        if concept := concepts.get(spelling.strip().casefold()):
            return concept.name.strip()
        try:
            return spot(spelling)
        except EngrainError as error:
            raise EngrainError(
                f"'{one_line(spelling)}' is not among its concepts. {error}"
            ) from None

    relations = []
    for own in writing.relations:
        source, target = end(own.source), end(own.target)
        if source == target and isinstance(source, str):  # a concept that is named after a symbol
            source = spot(own.source)
        relations.append(Related(source, own.relation, target))
    for spelling in writing.cites:
        spot(spelling)
    return Enrichment(
        content=unit.content,
        path=unit.path,
        summary=checks.text("summary", writing.summary).strip(),
        concepts=tuple(Concept(c.name.strip(), c.description.strip()) for c in writing.concepts),
        relations=tuple(dict.fromkeys(relations)),
        cited=tuple(cite(own, unit) for own in cited),
    )


def cleaned(record: Enrichment, clean: Callable[[str], str]) -> Enrichment:
    """Checked and redacted, whether it was made here or imported."""

    def text(what: str, value: str) -> str:
        return clean(checks.text(what, value))

    def end(value: str | int) -> str | int:
        if value not in {*range(len(record.cited)), *(own.name for own in record.concepts)}:
            raise EngrainError("A relation has an end that its enrichment lacks. Mend it.")
        return clean(value) if isinstance(value, str) else value

    return Enrichment(
        content=checks.name("content", record.content),
        path=text("path", record.path),
        authority=record.authority,
        summary="" if record.failure else text("summary", record.summary),
        concepts=tuple(
            Concept(text("A concept's name", own.name), text("description", own.description))
            for own in record.concepts
        ),
        relations=tuple(
            Related(end(r.source), r.relation, end(r.target)) for r in record.relations
        ),
        cited=tuple(Cited(clean(own.path), clean(own.name), own.content) for own in record.cited),
        model=record.model and clean(checks.name("model", record.model)),
        failure=record.failure and text("failure", record.failure),
        replaces=record.replaces,
    )
