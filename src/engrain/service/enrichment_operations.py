"""Operations that plan, take in and write enrichments."""

from __future__ import annotations

from typing import Annotated

from msgspec.structs import asdict

from engrain.base.text import counted, one_line
from engrain.enrichment.results import Enriched, Plan
from engrain.service.operation import Operation, Workplace, about, as_lines

Paths = Annotated[tuple[str, ...], about("keep to this folder, file or pattern", "PATH")]


class PlanEnrichment(Operation[Plan], frozen=True, kw_only=True):
    """List, in chunks, the documents and modules that lack a valid enrichment."""

    name = "enrich plan"

    path: Paths = ()
    budget: Annotated[int, about("the tokens of text in a chunk", "N")] = 20_000
    limit: Annotated[int | None, about("list only so many chunks", "N")] = None

    def run(self, place: Workplace) -> Plan:
        return place.project().plan_enrichment(**asdict(self))

    def show(self, result: Plan) -> str:
        lines = []
        for number, chunk in enumerate(result.chunks, 1):
            lines += ["", f"## Chunk {number} ({sum(unit.tokens for unit in chunk):,} tokens)"]
            for unit in chunk:
                why = f" ({unit.standing}: {unit.why})" if unit.why else ""
                lines.append(one_line(f"- {unit.content} {unit.path}{why}"))
        return result.instructions + as_lines(lines)

    def remark(self, result: Plan) -> str:
        if not result.chunks:
            return "Nothing lacks an enrichment."
        files, more = sum(map(len, result.chunks)), f"; {result.omitted:,} more to come"
        said = f"{counted(files, 'file')} in {counted(len(result.chunks), 'chunk')}"
        return f"{said}{more * bool(result.omitted)}."


class _Enriching(Operation[Enriched], frozen=True, kw_only=True):
    uses = ("no_redact",)
    is_local = True

    def show(self, result: Enriched) -> str:
        said = [f"Enriched {counted(len(result.written), 'file')}"]
        counts = result.known, len(result.failed), result.remaining
        words = "already known", "failed", "still to do"
        said += [f"{count:,} {word}" for count, word in zip(counts, words, strict=True) if count]
        lines = [f"{'; '.join(said)}."]
        lines += [one_line(f"  {own.path}: {own.reason}") for own in result.failed]
        if result.redacted:
            lines.append(f"Secrets were redacted from {result.redacted:,} of them.")
        return as_lines(lines)

    def is_negative(self, result: Enriched) -> bool:
        return bool(result.failed)


class IngestEnrichment(_Enriching, frozen=True, kw_only=True):
    """Check a fragment of summaries, concepts and relations, and store all of it or none."""

    name = "enrich ingest"
    positional = ("fragment",)

    fragment: Annotated[str, about("a JSON file; - is standard input")]

    def run(self, place: Workplace) -> Enriched:
        return place.project().ingest_enrichment(self.fragment)


class RunEnrichment(_Enriching, frozen=True, kw_only=True):
    """Have the language model in ENGRAIN_LLM enrich the files of the plan, from their text."""

    name = "enrich run"

    path: Paths = ()
    limit: Annotated[int | None, about("stop after so many files", "N")] = None
    retry: Annotated[bool, about("also try the files that failed before")] = False

    def run(self, place: Workplace) -> Enriched:
        return place.project().run_enrichment(**asdict(self))
