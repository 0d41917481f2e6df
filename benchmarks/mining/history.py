"""Reading a folder's git history with plumbing commands, which run no filter, hook or driver."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from engrain.base.errors import EngrainError
from engrain.code.checkout import FOLDER, Checkout
from engrain.code.git import git
from engrain.code.languages import language_of

_BATCH = 500  # objects a call, so that a large tree is never in memory whole
_MAX_BYTES = 1_000_000  # of a file that is not source, and so could only matter as a manifest
_PARTIAL_CLONE = r"^(remote\..*\.(promisor|partialclonefilter)|extensions\.partialclone)$"
_UNWRITTEN = frozenset({"", "..", ".git", FOLDER, ".gitignore"})
"""Names that lead elsewhere or plant state, and rules that would hide files that git tracks."""


class Edit(NamedTuple):
    old_path: str
    path: str
    old_blob: str
    blob: str | None  # None if the file was deleted


class Commit(NamedTuple):
    id: str
    is_merge: bool
    date: str
    message: str


class History:
    """The commits up to HEAD that touched a folder. Paths are relative to that folder."""

    def __init__(self, checkout: Checkout) -> None:
        self.folder = checkout.root
        if checkout.repository is None:
            raise EngrainError(
                f"{self.folder} is not in a git checkout, or git ignores it. Name a checkout, or "
                "score saved tasks against this folder with --tasks FILE."
            )
        # Reading one would fetch what it lacks, with a program that its settings may name.
        if self._ask("config", "--get-regexp", _PARTIAL_CLONE):
            raise EngrainError(
                f"{self.folder} is a partial clone, which lacks the files of old commits. "
                "Clone it again without --filter."
            )
        self._is_shallow = self._ask("rev-parse", "--is-shallow-repository") == "true"
        self._head = self.find("HEAD")  # pinned, in case someone commits meanwhile
        if not self._head:
            raise EngrainError(f"{self.folder} has no commits yet. Name a checkout with a history.")

    def find(self, ref: str) -> str:
        """The commit's id, or "" if the ref is not one commit."""
        try:
            found = self._ask("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except EngrainError:
            return ""
        return found if found.isalnum() else ""

    def advice(self, otherwise: str) -> str:
        """What to do about too little history."""
        return (
            "The clone is shallow: run `git fetch --unshallow`." if self._is_shallow else otherwise
        )

    def count(self, base: str | None = None) -> int:
        """The commits after the base, or in all, less merges."""
        return int(self._list(base, "--count", "--no-merges"))

    def back(self, commits: int) -> str:
        """The latest commit of the main line that has so many after it, or else the earliest."""
        line = self._list(None, "--first-parent").split()
        return line[min(bisect_left(line, commits, key=self.count), len(line) - 1)]

    def commits(self, base: str) -> Iterator[Commit]:
        """Those after the base, parents first."""
        order = ("--topo-order", "--reverse", "--encoding=UTF-8")
        fields = self._list(base, *order, "--format=%x00%H%x00%P%x00%as%x00%B%x00").split("\0")
        for id, parents, date, message in zip(*(fields[n::5] for n in range(1, 5)), strict=True):
            yield Commit(id, " " in parents, date, message)

    def date(self, commit: str) -> str:
        return self._ask("rev-list", "-1", "--format=%as", commit, "--").split()[-1]

    def edits(self, commit: str) -> Iterator[Edit]:
        """What a commit did to plain files that were there before it."""
        raw = git(
            self.folder, "diff-tree", "-r", "-z", "-M", "--no-commit-id", "--relative", commit, "--"
        )
        fields = iter(os.fsdecode(raw).split("\0")[:-1])
        for about in fields:
            old_mode, mode, old_blob, blob, status = about.split()
            old_path = next(fields)
            path = next(fields) if status.startswith("R") else old_path
            if old_mode.startswith(":100"):
                yield Edit(old_path, path, old_blob, blob if mode.startswith("100") else None)

    def export(self, commit: str, root: Path) -> dict[str, str]:
        """Write what an index may read of the commit, and return the blob of each path."""
        blobs = {}
        for entry in git(self.folder, "ls-tree", "-rlz", commit).split(b"\0")[:-1]:
            about, _, path = os.fsdecode(entry).partition("\t")
            mode, _, blob, size = about.split()
            is_plain = mode.startswith("100") and _UNWRITTEN.isdisjoint(path.lower().split("/"))
            if is_plain and (language_of(path) or (size.isdecimal() and int(size) <= _MAX_BYTES)):
                blobs[path] = blob
        for path, content in zip(blobs, self.read(list(blobs.values())), strict=True):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content)
        return blobs

    def read(self, blobs: list[str]) -> Iterator[bytes]:
        for at in range(0, len(blobs), _BATCH):
            asked = blobs[at : at + _BATCH]
            output = git(self.folder, "cat-file", "--batch", given="\n".join(asked).encode())
            start = 0
            for blob in asked:
                end = output.index(b"\n", start)
                size = output[start:end].rpartition(b" ")[2]
                if not size.isdigit():
                    raise EngrainError(f"git lacks the object {blob}. Clone the repository again.")
                start = end + int(size) + 2
                yield output[end + 1 : start - 1]

    def _list(self, base: str | None, *options: str) -> str:
        span = f"{base}..{self._head}" if base else self._head
        return self._ask("rev-list", "--full-history", *options, span, "--", ".")

    def _ask(self, *arguments: str) -> str:
        return git(self.folder, *arguments).decode(errors="replace").strip()
