"""The symbols in which the indexed files differ from a git ref.

It reads git's objects and compares them here, because `git diff` would run the filters that a
checkout's settings name.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from engrain.base.errors import EngrainError
from engrain.base.text import decode, one_line
from engrain.code.checkout import Checkout
from engrain.code.extraction import Extraction, Traits
from engrain.code.git import git
from engrain.code.graph import CodeGraph
from engrain.code.languages import language_of
from engrain.code.passages import text_of
from engrain.code.settings import read_settings
from engrain.code.tasks import Extract
from engrain.code.workers import Workers


class Removed(NamedTuple):
    path: str
    name: str
    is_local: bool  # it was defined inside a function
    is_constructor: bool


class Difference(NamedTuple):
    changed: list[int]
    added: list[int]
    removed: list[Removed]


def difference(checkout: Checkout, graph: CodeGraph, ref: str) -> Difference:
    blobs, files = _blobs(checkout, ref), {path: n for n, path in enumerate(graph.paths)}
    suspects = {
        path: blob
        for path, blob in blobs.items()
        if (
            blob != _blob_id(_source(graph, files[path]).encode(), len(blob))
            if path in files
            else not os.path.lexists(checkout.root / path)
        )
    }
    tasks = [
        (path, Extract(language.name, source))
        for path, source in zip(suspects, _contents(checkout, list(suspects.values())), strict=True)
        if (language := language_of(path))
        and (path not in files or decode(source) != _source(graph, files[path]))
    ]
    with closing(Workers()) as workers:
        before = dict(workers.extract(tasks, len(tasks)))
    found = Difference([], [], [])
    for path in sorted({*before, *(files.keys() - blobs.keys())}):
        old = before.get(path, "")
        texts = {} if isinstance(old, str) else dict(_texts(old))
        now = dict(_texts(graph.extractions[files[path]])) if path in files else {}
        gone = [] if isinstance(old, str) else [r for r in _all_of(path, old) if r.name not in now]
        # Those who ran a constructor that is gone still call its class.
        remade = {own.name.rpartition(".")[0] for own in gone if own.is_constructor}
        for number, (name, text) in enumerate(now.items()):
            if texts.get(name) != text or name in remade:
                node = int(graph.first_nodes[files[path]]) + number
                (found.changed if name in texts else found.added).append(node)
        found.removed.extend(gone)
    return found


def _all_of(path: str, extraction: Extraction) -> Iterator[Removed]:
    symbols = extraction.symbols()
    functions = {own.name: own for own in symbols if own.kind in ("function", "method")}
    for symbol in symbols:
        parts = symbol.name.split(".")
        around = (functions.get(".".join(parts[:n])) for n in range(1, len(parts)))
        # By its lines too: `Pool.prototype.fill` is a member of a function, but not inside it.
        is_local = any(
            own and own.start_line <= symbol.start_line <= own.end_line for own in around
        )
        yield Removed(path, symbol.name, is_local, bool(symbol.traits & Traits.CONSTRUCTOR))


def _source(graph: CodeGraph, file: int) -> str:
    return "\n".join(graph.extractions[file].lines())


def _texts(extraction: Extraction) -> Iterator[tuple[str, str]]:
    """A file's imports belong to no passage, and count as its own text here."""
    lines, symbols = extraction.lines(), extraction.symbols()
    loose = dict(enumerate(lines, 1))
    for first, last in (span for symbol in symbols[1:] for span in symbol.passages):
        for number in range(first, last + 1):
            loose.pop(number, None)
    yield "", "\n".join(filter(str.strip, loose.values()))
    yield from ((symbol.name, text_of(symbol.passages, lines)) for symbol in symbols[1:])


def _blob_id(data: bytes, digits: int) -> str:
    name, header = "sha1" if digits == 40 else "sha256", b"blob %d\0" % len(data)
    return hashlib.new(name, header + data, usedforsecurity=False).hexdigest()


def _blobs(checkout: Checkout, ref: str) -> dict[str, str]:
    """The source files that the ref has under the root, each with its object's id."""
    if checkout.repository is None:
        raise EngrainError(
            f"diff needs git, and {checkout.root} is not in a checkout. Name symbols."
        )
    asked = ref if "\0" not in ref and not ref.startswith("-") else ""
    root, settings = checkout.root, read_settings(checkout.root)
    tree = git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{asked}^{{tree}}")
    if not tree or not tree.strip().isalnum():  # a range, such as a..b, gives more than an id
        raise EngrainError(
            f"git knows no commit '{one_line(ref)}'. Name one, such as HEAD or main."
        )
    wanted, blobs = settings.path_filter(), {}
    for entry in git(root, "ls-tree", "-rlz", tree.decode().strip()).split(b"\0")[:-1]:
        about, _, path = os.fsdecode(entry).partition("\t")
        mode, _, blob, size = about.split()
        is_source = mode.startswith("100") and language_of(path) and wanted(path)
        if is_source and (not size.isdecimal() or int(size) <= settings.max_file_bytes):
            blobs[path] = blob
    return blobs


def _contents(checkout: Checkout, blobs: list[str]) -> Iterator[bytes]:
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    output, start = git(checkout.root, "cat-file", "--batch", given=asked), 0
    for blob in blobs:
        end = output.index(b"\n", start)
        size = output[start:end].rpartition(b" ")[2]
        if not size.isdigit():
            raise EngrainError(f"git lacks the object {blob}. Fetch that commit's files first.")
        yield output[end + 1 : end + 1 + int(size)]
        start = end + int(size) + 2
