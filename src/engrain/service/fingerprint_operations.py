"""Operations that answer "did my change do anything?"."""

from __future__ import annotations

import re
from collections import Counter
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec

from engrain.base.errors import EngrainError
from engrain.base.files import checked_output, path_of, read_bytes, write_output
from engrain.base.text import counted, decode, one_line
from engrain.context.fingerprints import (
    PREAMBLE,
    Diff,
    Fingerprint,
    as_fingerprint,
    diff,
    is_saved,
    load_saved,
)
from engrain.context.runs import Answer, Run, RunDiff, diff_runs
from engrain.service.context_operations import Budget, Depth, Gather, Packing
from engrain.service.operation import Operation, Workplace, about, as_lines
from engrain.service.read_operations import Now, Roles, Scopes

MAX_FILE_BYTES = 100_000_000
_SAVED_OPENING = b'{"sha256":'
_RUN = re.compile(r'"queries"\s*:\s*\[')


class TakeFingerprint(Operation[Fingerprint | Run], frozen=True, kw_only=True):
    """Hash a text whole and by layer, or the context of each query in a file."""

    name = "fingerprint"
    positional = ("file",)
    uses = ("include", "at", "no_update")
    is_local = True

    file: Annotated[str | None, about("a text or a saved context; standard input if none")] = None
    queries: Annotated[str | None, about("build a context for each query in this file", "FILE")] = (
        None
    )
    out: Annotated[
        str | None,
        about("save the result as JSON, in a new file or over an earlier result", "FILE"),
    ] = None
    budget: Budget = 4000
    gather: Gather = "adaptive"
    packing: Packing = "knapsack"
    depth: Depth = None
    scopes: Scopes = ()
    roles: Roles = ()
    now: Now = None

    def run(self, place: Workplace) -> Fingerprint | Run:
        if self.queries is not None and self.file is not None:
            raise EngrainError("Give either a text or --queries, not both.")
        if self.out is not None:  # before the work, which may be long
            named = filter(None, (self.queries, self.file, place.store))
            spared = (str(path_of("The file", name)) for name in named)
            checked_output(self.out, *spared, opening=_SAVED_OPENING)
        result = (
            _loaded(self.file or "-") if self.queries is None else self._run(place, self.queries)
        )
        if self.out is not None:
            write_output(self.out, [msgspec.json.format(msgspec.json.encode(result)), b"\n"])
        return result

    def _run(self, place: Workplace, path: str) -> Run:
        from engrain.transfer.queries import read_queries

        queries, engine, answers = read_queries(path), place.project(), []
        names = "budget", "gather", "packing", "depth", "scopes", "roles", "now"
        shared: dict[str, Any] = {name: getattr(self, name) for name in names}
        if self.now is None and place.at is None:  # one moment for the whole run
            shared["now"] = datetime.now(UTC)
        for done, (line, track, text, options) in enumerate(queries):
            place.progress("Building contexts", done, len(queries))
            try:
                context = engine.build_context(text, **shared | options)
            except EngrainError as error:
                raise EngrainError(f"{path}, line {line}: {error}") from None
            answers.append(Answer(track=track, query=text, fingerprint=context.fingerprint))
        return Run.of(answers)

    def show(self, result: Fingerprint | Run) -> str:
        if isinstance(result, Fingerprint):
            parts = [f"{result.layers[name]}  ## {one_line(name)}" for name in result.order]
            return as_lines([f"{result.sha256}  whole text", *parts])
        sizes = Counter(answer.track for answer in result.queries)
        parts = [
            f"{digest}  {one_line(track)} ({_queries(sizes[track])})"
            for track, digest in result.tracks.items()
        ]
        return as_lines([f"{result.sha256}  whole run", *parts])

    def remark(self, result: Fingerprint | Run) -> str:
        if isinstance(result, Run):
            return "" if self.out else "To compare runs with `engrain diff`, save each with --out."
        plain = self.file and result.order == (PREAMBLE,)
        return "If this is a file of queries, pass it as --queries." if plain else ""


class Compare(Operation[Diff | RunDiff], frozen=True, kw_only=True):
    """Say what differs between two fingerprints, texts or runs; exit 1 if anything does."""

    name = "diff"
    positional = ("before", "after")
    is_local = True

    before: Annotated[str, about("a saved fingerprint, run or context, or a text")]
    after: Annotated[str, about("the same; - is standard input")]

    def run(self, place: Workplace) -> Diff | RunDiff:
        if self.before == self.after == "-":
            raise EngrainError("Only one side can be standard input. Name a file for the other.")
        before, after = _loaded(self.before), _loaded(self.after)
        if isinstance(before, Run) and isinstance(after, Run):
            return diff_runs(before, after)
        if isinstance(before, Run) or isinstance(after, Run):
            run, other = (self.before, self.after)[:: 1 if isinstance(before, Run) else -1]
            raise EngrainError(f"{run} is a run of queries and {other} is not. Give two alike.")
        return diff(before, after)

    def show(self, result: Diff | RunDiff) -> str:
        if isinstance(result, Diff):
            return f"{result.summary()}\n"
        lines = []
        for name, track in result.tracks.items():
            verdict = "identical, so any change in its score is noise"
            verdict = verdict if track.identical else f"{track.differing:,} not identical"
            lines.append(f"{one_line(name)} ({_queries(track.queries)}): {verdict}")
            for query in result.queries:
                if query.track == name and not query.identical:
                    found = query.diff.summary() if query.diff else f"only {query.only_in}"
                    lines += [f"  {one_line(query.query[:200])}", f"    {found}"]
        return as_lines(lines)

    def remark(self, result: Diff | RunDiff) -> str:
        if isinstance(result, RunDiff) and len(set(result.versions)) > 1:
            return "The runs are from Engrain {} and {}.".format(*result.versions)
        return ""

    def is_negative(self, result: Diff | RunDiff) -> bool:
        return not result.identical


def _queries(count: int) -> str:
    return counted(count, "query", "queries")


def _loaded(file: str) -> Fingerprint | Run:
    data = read_bytes(file, MAX_FILE_BYTES)
    try:
        is_run = is_saved(text := decode(data)) and _RUN.search(text)
        return load_saved(text, Run) if is_run else as_fingerprint(data)
    except EngrainError as error:
        raise EngrainError(f"{file}: {error}") from None
