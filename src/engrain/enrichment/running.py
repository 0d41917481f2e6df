"""Having the configured model write the enrichments, one file at a time."""

from __future__ import annotations

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from engrain.base import checks
from engrain.base.errors import EngrainError
from engrain.base.progress import Progress
from engrain.code.codebase import Snapshot
from engrain.code.passages import text_of
from engrain.code.results import Problem
from engrain.enrichment import fragments, ingesting
from engrain.enrichment.citations import Spot
from engrain.enrichment.planning import lacking
from engrain.enrichment.results import Enriched
from engrain.enrichment.standings import Standings
from engrain.inference.answers import DATA_ONLY, MalformedError, parsed, schema_of
from engrain.inference.language_model import LanguageModel
from engrain.memory.events import Enrichment
from engrain.memory.redaction import redact
from engrain.memory.vantage import Vantage

TEXT_CHARACTERS = 16_000
"""Of a longer file the model gets the start of each symbol or section."""

ATTEMPTS = 2  # the second is told what was wrong with the first
OUTAGES = 3  # calls that fail in a row before the run stops

_NAMES, _MOST = 60, 10**9
_INSTRUCTIONS = f"""\
You describe one file of a software project, for a programmer who has not read it.
{fragments.GUIDE}
Of symbols, name only those under "symbols".
{DATA_ONLY}"""


def run(
    writing: ingesting.Writing,
    vantage: Vantage,
    code: Snapshot,
    model: LanguageModel,
    paths: str | Iterable[str],
    limit: int | None,
    retry: bool,
    progress: Progress,
) -> Enriched:
    limit = _MOST if limit is None else checks.number("limit", limit, 1, _MOST)
    with vantage.own.journal.reading() as state:
        units = lacking(Standings(code, state.enrichments), paths)
        due = [spot for spot, unit in units if retry or unit.standing != "failed"]
    written, failed, redacted, outages, settled = dict[str, str](), [], 0, 0, 0
    for done, unit in enumerate(due[:limit]):
        progress("Enriching", done, len(due[:limit]))
        with vantage.own.journal.reading() as state:
            if Standings(code, state.enrichments).valid(unit):  # by another process, meanwhile
                settled += 1
                continue
        try:
            record = replace(_asked(model, code, unit), model=model.name)
        except Exception as error:  # the model's fault and not the file's, so nothing is noted
            reason = vantage.access.told(ingesting.reason_of(error), model.name)
            failed.append(Problem(unit.path, reason or type(error).__name__))
            if (outages := outages + 1) == OUTAGES:
                break
            continue
        stored = ingesting.store(writing, code, {unit: record})
        outages, settled, redacted = 0, settled + 1, redacted + stored.redacted
        if record.failure:
            failed.append(Problem(unit.path, record.failure))
        else:
            written |= stored.written
    progress("Enriching", len(due[:limit]), len(due[:limit]))
    return Enriched(
        written=written, redacted=redacted, failed=tuple(failed), remaining=len(due) - settled
    )


def _asked(model: LanguageModel, code: Snapshot, unit: Spot) -> Enrichment:
    prompt = {"path": unit.path, "symbols": _symbols(code, unit), "text": redact(_text(unit))[0]}
    schema, fault = schema_of(fragments.Writing), ""
    for _ in range(ATTEMPTS):
        advice = f"\nAn earlier answer was rejected: {fault}" * bool(fault)
        reply = model.complete(_INSTRUCTIONS + advice, msgspec.json.encode(prompt).decode(), schema)
        try:
            record = fragments.record_of(code, unit, parsed(reply, fragments.Writing))
            return fragments.cleaned(record, str)
        except (MalformedError, EngrainError) as error:
            fault = ingesting.reason_of(error)
    return ingesting.failure(unit, fault)


def _symbols(code: Snapshot, unit: Spot) -> list[str]:
    """A module's own, and those that a document names."""
    if unit.tree is code.graph:
        names = [own.name for own in unit.tree.symbols_in(unit.file)[1:]]
        return sorted(names, key=lambda name: name.count("."))[:_NAMES]
    targets = (link.target for link in code.documents.links.of_file(unit.file))
    return list(dict.fromkeys(code.graph.id(t.node) for t in targets if not t.is_document))[:_NAMES]


def _text(unit: Spot) -> str:
    lines = unit.tree.lines_of(unit.file)
    if len(whole := "\n".join(lines)) <= TEXT_CHARACTERS:
        return whole
    parts = [text_of(own.passages, lines) for own in unit.tree.symbols_in(unit.file)]
    each = max(TEXT_CHARACTERS // len(parts), 80)
    starts = (part if len(part) <= each else f"{part[:each]} ..." for part in parts if part)
    return "\n".join(starts)[:TEXT_CHARACTERS]
