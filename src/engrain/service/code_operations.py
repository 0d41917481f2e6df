"""Operations that build the code graph and report on the whole engine."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from msgspec.structs import asdict

from engrain.base.text import counted, one_line
from engrain.code.results import SHORT_ROOT, CodeStatus, Update
from engrain.export.formats import FORMATS
from engrain.service.operation import Operation, Workplace, about, as_lines
from engrain.status import DaemonStatus, Status

_PROBLEMS_SHOWN = 10


class UpdateGraph(Operation[Update], frozen=True, kw_only=True):
    """Fold the files that have changed into the code graph."""

    name = "update"
    indexes = True

    def run(self, place: Workplace) -> Update:
        return place.project().update()

    def show(self, result: Update) -> str:
        changes = result.changes
        counts = {"added": changes.added, "changed": changes.changed, "removed": changes.removed}
        said = ", ".join(f"{count:,} {verb}" for verb, count in counts.items() if count)
        work = f"{said}; {changes.parsed:,} parsed, {changes.relinked:,} linked"
        summary = f"Indexed {_totals(result.code)} ({work if said else 'no changes'})."
        return as_lines([summary, *_problems(result.code)])

    def remark(self, result: Update) -> str:
        return (
            ""
            if result.code.files or result.code.documents
            else f"No source files in a known language were found in {result.code.root}."
        )


class Index(UpdateGraph, frozen=True, kw_only=True):
    """Read every file, build the graph, and write graph.json and the exports in the settings."""

    name = "index"

    out: Annotated[str | None, about("write the exports to this folder as well", "FOLDER")] = None

    def run(self, place: Workplace) -> Update:
        from engrain.export.files import listed_formats

        listed = listed_formats(place.checkout().root)
        update = place.project().update(rescan=True)
        for name in listed if self.out is not None else ():
            place.project().export(name, Path(self.out or "", FORMATS[name].file))
        return update


class ShowStatus(Operation[Status], frozen=True, kw_only=True):
    """Show what is remembered and indexed, and what was skipped."""

    name = "status"
    uses = ("at",)

    def run(self, place: Workplace) -> Status:
        return place.project_if_any().status()

    def show(self, result: Status) -> str:
        memory, code = result.memory, result.code
        held = [counted(memory.facts, "current fact"), counted(memory.turns, "turn")]
        if memory.summaries:
            held.append(counted(memory.summaries, "summary", "summaries"))
        if memory.skills:
            failing = f" ({memory.failing_skills:,} failing)" if memory.failing_skills else ""
            held.append(counted(memory.skills, "skill") + failing)
        held.append(f"{memory.past:,} in history; frontier {memory.frontier}")
        others = f", and {memory.other_namespaces:,} more" if memory.other_namespaces else ""
        embedder = memory.embedder or "none: memories are found by words alone"
        if memory.missing_vectors:
            embedder += f" ({counted(memory.missing_vectors, 'memory', 'memories')} to embed)"
        if memory.embedder_failure:
            embedder += f"; failing: {memory.embedder_failure}"
        rows = {
            "Store": f"{memory.store} (namespace {memory.namespace}{others})",
            "Memory": ", ".join(held),
            "Embedder": embedder,
        }
        if memory.llm or memory.waiting:
            rows["Model"] = memory.llm or "none"
            rows["Model"] += f"; {memory.waiting:,} waiting for `engrain flush`" * bool(
                memory.waiting
            )
            rows["Model"] += f"; failing: {memory.llm_failure}" * bool(memory.llm_failure)
        if code:
            rows["Root"] = code.root
            rows["Code"] = "not indexed: run `engrain index`"
            if code.content_root:
                rows["Code"] = f"{_totals(code)}; content_root {code.content_root[:SHORT_ROOT]}"
            elif result.progress:
                rows["Code"] = f"building ({result.progress})"
            for label, counts in (
                ("Languages", code.languages),
                ("Not read", code.other_languages),
            ):
                if counts:
                    rows[label] = ", ".join(f"{name} {count:,}" for name, count in counts.items())
        if result.enrichment and any(units := asdict(result.enrichment).values()):
            rows["Enriched"] = "{:,} valid, {:,} stale, {:,} failed, {:,} missing".format(*units)
        if daemon := result.daemon:
            rows["Daemon"] = _described(daemon)
            if daemon.failure:
                rows["Failing"] = daemon.failure
        if (cache := result.layer_cache).hit_rate is not None:
            lookups = counted(cache.hits + cache.misses, "lookup")
            rows["Cache"] = f"{cache.hit_rate:.0%} of {lookups} hit; {cache.stored_bytes:,} bytes"
        lines = [f"{label:10}{one_line(value)}" for label, value in rows.items()]
        return as_lines([*lines, *(_problems(code) if code else [])])


def _described(daemon: DaemonStatus) -> str:
    watching = {
        "events": f"watching {counted(daemon.watches, 'folder')}",
        "polling": f"polling for changes ({daemon.why_polling})",
        "off": "not watching",
    }[daemon.watching]
    updates = counted(daemon.incremental_updates, "incremental update")
    return f"process {daemon.pid}, {watching}; {updates}, {counted(daemon.rescans, 'rescan')}"


def _totals(code: CodeStatus) -> str:
    totals = {"file": code.files, "symbol": code.symbols, "edge": code.edges}
    if code.documents:
        totals |= {"document": code.documents, "section": code.sections}
    return ", ".join(counted(count, noun) for noun, count in totals.items())


def _problems(code: CodeStatus) -> list[str]:
    lines = []
    for title, problems in (("Skipped", code.skipped), ("Indexed in part", code.partial)):
        if problems:
            lines.append(f"{title}:")
        lines += [f"  {one_line(p.path)}: {p.reason}" for p in problems[:_PROBLEMS_SHOWN]]
        if len(problems) > _PROBLEMS_SHOWN:
            lines.append(f"  and {len(problems) - _PROBLEMS_SHOWN:,} more (--json lists them all)")
    return lines
