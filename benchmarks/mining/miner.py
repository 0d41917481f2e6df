"""Tasks from a git history: a commit's message, and the functions of the base that it changed."""

from __future__ import annotations

import tempfile
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from engrain.base.errors import EngrainError
from engrain.base.progress import Progress
from engrain.base.text import counted, one_line
from engrain.code.checkout import Checkout
from engrain.code.discovery import discover
from engrain.code.languages import language_of
from engrain.code.testfiles import is_test

from .functions import File, Function
from .history import Commit, History
from .messages import chore_of, query_of
from .tasks import Gold, Task

MAX_GOLD = 5  # a message says little about most of the functions in a wider change
ENOUGH_TASKS = 100  # for a standard error of about 4 points
FIRST_REACH = 250  # commits; the further back the base, the less it is like the code they changed
MIN_COMMITS = 4


@dataclass
class Mined:
    base: str
    root: Path  # where the base's files are
    files: int
    tasks: list[Task] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)  # commits, by the reason


def mine(history: History, ref: str | None, scratch: Path, progress: Progress) -> Mined:
    """With no ref, the base moves back until there are enough tasks or half the history is used."""

    def after(base: str) -> Mined:
        return _Miner(history, base, scratch).mine(progress)

    if ref is not None:
        return after(_checked_base(history, ref))
    total = history.count()
    if total < MIN_COMMITS:
        raise EngrainError(
            f"{history.folder} has {counted(total, 'commit')}, too few to mine. "
            + history.advice("Name a folder that git tracks, with a longer history.")
        )
    # An earlier base than the middle tends to lack most of the code.
    reach, limit = FIRST_REACH, total // 2
    best = after(history.back(min(reach, limit)))
    while len(best.tasks) < ENOUGH_TASKS and reach < limit:
        reach *= 2
        wider = after(history.back(min(reach, limit)))
        if best.tasks and len(wider.tasks) <= len(best.tasks):
            break
        best = wider
    return best


def _checked_base(history: History, ref: str) -> str:
    if not (base := history.find(ref)):
        raise EngrainError(
            f"git knows no commit '{one_line(ref)}' in {history.folder}. "
            + history.advice("Name a tag, an id or a distance, such as HEAD~50.")
        )
    if not history.count(base):
        raise EngrainError(
            f"No commit between '{one_line(ref)}' and HEAD touches {history.folder}. "
            "Name an earlier --base, or leave it out."
        )
    return base


class _Miner:
    def __init__(self, history: History, base: str, scratch: Path) -> None:
        root = Path(tempfile.mkdtemp(dir=scratch))
        self._history, self._blobs = history, history.export(base, root)
        indexed = discover(Checkout(root)).sources
        self._mined = Mined(base, root, len(indexed))
        self._origins = {path: path for path in indexed if not is_test(path)}
        """For each name that a source file has had since the base, its name there."""
        self._file = lru_cache(256)(self._parse)  # one commit's result is the next one's start
        self._queries: set[str] = set()

    def mine(self, progress: Progress) -> Mined:
        commits = list(self._history.commits(self._mined.base))
        for done, commit in enumerate(commits):
            progress("mining", done, len(commits))
            outcome = "merge" if commit.is_merge else self._task(commit)
            if isinstance(outcome, str):
                self._mined.passed_over[outcome] += 1
            else:
                self._mined.tasks.append(outcome)
        return self._mined

    def _task(self, commit: Commit) -> Task | str:
        """The commit's task, or why it makes none."""
        edits = [edit for edit in self._history.edits(commit.id) if _is_source(edit.old_path)]
        self._origins |= {
            edit.path: self._origins[edit.old_path]
            for edit in edits
            if edit.old_path in self._origins
        }
        if chore := chore_of(commit.message):
            return chore
        if not edits:
            return "edited no source file outside tests"
        changed: list[Gold | None] = []
        is_edited = False
        for edit in (edit for edit in edits if edit.blob != edit.old_blob):
            before, after = (
                self._file(edit.old_path, edit.old_blob),
                self._file(edit.path, edit.blob),
            )
            is_edited |= bool(before.edited(after))
            changed += (self._in_base(edit.old_path, own) for own in before.changed(after))
            if len(set(filter(None, changed))) > MAX_GOLD:
                return f"changed more than {MAX_GOLD} functions"
        if not changed:
            return (
                "changed only comments or layout" if is_edited else "changed no existing function"
            )
        gold = tuple(dict.fromkeys(filter(None, changed)))
        if changed.count(None) > len(gold):  # the message is then about other code than the gold
            return "changed mostly functions that the base lacks"
        if (query := query_of(commit.message)) in self._queries:
            return "repeated an earlier message"
        self._queries.add(query)
        return Task(commit.id[:10], query, gold, commit.date, self._mined.base)

    def _in_base(self, path: str, function: Function) -> Gold | None:
        origin = self._origins.get(path)
        own = self._file(origin, self._blobs[origin]).namesake(function) if origin else None
        return Gold(origin, own.name, own.start, own.end) if origin and own else None

    def _parse(self, path: str, blob: str | None) -> File:
        return File(path, next(self._history.read([blob])) if blob else b"")


def _is_source(path: str) -> bool:
    return language_of(path) is not None and not is_test(path)
