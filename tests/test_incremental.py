"""An updated graph equals a clean build, whatever was done to the checkout in between.

The checkouts start as mixtures of the language tests' cases, and are then changed at random.
"""

import random
import re
import shutil
from importlib import import_module
from pathlib import PurePosixPath

import pytest
from helpers import graph_of, project, write
from linking import files_of

from engrain.code import worker
from engrain.code.languages import language_of
from engrain.code.workers import Workers

MIXES = ["c go php", "csharp python ruby", "groovy java kotlin", "javascript rust scala"]
SUITES = " ".join(MIXES).split()
CASES = {
    suite: [
        {path: re.sub(rb" *(#|//) -> .*", b"", text) for path, text in files_of(case).items()}
        for case in import_module(f"test_{suite}").CASES.values()
        if case.count("--- ") > 1
    ]
    for suite in SUITES
}
AFAR = {  # a project, and a change that gives one of its untouched files a call
    "a tsconfig's base": (
        {"a.ts": "import { f } from '@/b'; f()", "lib/b.ts": "export function f() {}", "tsconfig.json": '{"extends": "./base"}'},
        {"base.json": '{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}'},
    ),
    "package.json": (
        {"a.ts": "import { f } from 'b'; f()", "b/index.ts": "export function f() {}", "b/package.json": '{"name": "b"}'},
        {"package.json": '{"workspaces": ["b"]}'},
    ),
    "go.mod": (
        {"a.go": 'package a\nimport "x.io/m/b"\nvar v = b.F()', "b/b.go": "package b\nfunc F() {}", "go.mod": "module x.io/old"},
        {"go.mod": "module x.io/m"},
    ),
    "Cargo.toml": (
        {"src/main.rs": "fn main() { b::f() }", "src/lib.rs": "pub fn f() {}", "Cargo.toml": 'package.name = "old"'},
        {"Cargo.toml": 'package.name = "b"'},
    ),
    "a new package": (
        {"A.java": "class A { void m() { p.q.B.f(); } }"},
        {"B.java": "package p.q; public class B { public static void f() {} }"},
    ),
    "a part of a class": (
        {"A.cs": "partial class A { void M() { F(); } }"},
        {"B.cs": "partial class A { void F() {} }"},
    ),
    "a reopened class": (
        {"a.rb": "class A\nend", "user.rb": "A.new.f"},
        {"b.rb": "class A\n  def f; end\nend"},
    ),
    "an include's include": (
        {"a.c": '#include "b.h"\nvoid m() { f(); }', "b.h": "", "c.h": "static void f() {}"},
        {"b.h": '#include "c.h"'},
    ),
}  # fmt: skip
WORD = re.compile(rb"[A-Za-z_]\w*")


class Editor:
    """Changes a checkout, which it holds as the content of each path."""

    def __init__(self, seed, suites):
        self.random, self.files = random.Random(seed), {}
        for suite in suites:
            for case in self.random.sample(CASES[suite], min(3, len(CASES[suite]))):
                self.files |= case
        self.history = [dict(self.files)]

    def step(self):
        edits = [self.rename_word, self.rename_word, self.drop_line, self.borrow_line]
        moves = [self.copy, self.delete, self.move, self.move_folder, self.swap, self.spoil]
        undoings = [self.restore, self.restore, self.revert]
        for _ in range(self.random.choice([1, 1, 2, 6])):
            manifests = [path for path in self.files if not language_of(path)]
            is_manifest = manifests and self.random.random() < 0.2
            path = self.random.choice(sorted(manifests if is_manifest else self.files))
            self.random.choice(edits * 2 + moves + undoings)(path)
            self.files = self.files or dict(self.history[0])
        self.history.append(dict(self.files))

    def relative_of(self, path):
        suffix = PurePosixPath(path).suffix
        return self.random.choice(sorted(own for own in self.files if own.endswith(suffix)))

    def new_path(self, path):
        """Another's folder or name, so that it may hide or stand in for something."""
        own, other = PurePosixPath(path), PurePosixPath(self.relative_of(path))
        folders = [own.parent, other.parent, own.parent.parent, own.parent / "tests"]
        return str(self.random.choice(folders) / self.random.choice([own.name, other.name]))

    def rename_word(self, path):
        if words := list(WORD.finditer(text := self.files[path])):
            old = self.random.choice(words)
            new = self.random.choice(WORD.findall(text + b" " + self.files[self.relative_of(path)]))
            once = text[: old.start()] + new + text[old.end() :]
            self.files[path] = self.random.choice([once, re.sub(rb"\b%b\b" % old[0], new, text)])

    def drop_line(self, path):
        lines = self.files[path].split(b"\n")
        del lines[self.random.randrange(len(lines))]
        self.files[path] = b"\n".join(lines)

    def borrow_line(self, path):
        lines, others = (self.files[own].split(b"\n") for own in (path, self.relative_of(path)))
        lines.insert(self.random.randint(0, len(lines)), self.random.choice(others))
        self.files[path] = b"\n".join(lines)

    def copy(self, path):
        self.files[self.new_path(path)] = self.files[path]

    def delete(self, path):
        del self.files[path]

    def move(self, path):
        target = self.new_path(path)
        self.files[target] = self.files.pop(path)

    def move_folder(self, path):
        if folder := path.rpartition("/")[0]:
            target = PurePosixPath(self.new_path(path)).parent
            for own in [own for own in self.files if own.startswith(f"{folder}/")]:
                self.files[str(target / own[len(folder) + 1 :])] = self.files.pop(own)

    def swap(self, path):
        other = self.relative_of(path)
        self.files[path], self.files[other] = self.files[other], self.files[path]

    def spoil(self, path):
        text = self.files[path]
        self.files[path] = self.random.choice([b"", text[: len(text) // 2], text + b"\0"])

    def restore(self, _):
        path, text = self.random.choice(sorted(self.random.choice(self.history).items()))
        self.files[path] = text

    def revert(self, _):
        self.files = dict(self.random.choice(self.history))


def check_out(root, before, after):
    for path in before.keys() - after.keys():
        (root / path).unlink()
    write(root, {path: text for path, text in after.items() if before.get(path) != text})


def clean_build(root, files):
    shutil.rmtree(root, ignore_errors=True)
    with project(root, files) as engine:
        status = engine.update().code
    return (root / ".engrain" / "graph.json").read_bytes(), status.skipped


def answers(engine, word):
    """These use each index that a snapshot carries over from the one before."""
    found = [engine.query(text).text for text in (word, word[1:] or word, f"{word} main")]
    return *found, engine.build_context(word).text


def check_updates(scratch, editor, steps):
    """One checkout keeps its engine throughout, and the other gets a new one for each step."""
    kept, reopened, exported = scratch / "kept", scratch / "reopened", scratch / "graph.json"
    graph_of(reopened, editor.files)
    with project(kept, editor.files) as engine:
        engine.update()
        for step in range(steps):
            editor.step()
            for root in (kept, reopened):
                check_out(root, *editor.history[-2:])
            expected = clean_build(scratch / "clean", editor.files)
            status = engine.update().code
            engine.export("json", exported)
            assert (exported.read_bytes(), status.skipped) == expected, f"kept, at step {step}"
            with project(reopened) as another:
                status = another.update().code
                word = editor.random.choice(WORD.findall(b" ".join(editor.files.values()))).decode()
                assert answers(engine, word) == answers(another, word), f"at step {step}"
            written = (reopened / ".engrain" / "graph.json").read_bytes()
            assert (written, status.skipped) == expected, f"reopened, at step {step}"
    assert (kept / ".engrain" / "graph.json").read_bytes() == expected[0]


def extract_in_process(workers, tasks, at_most):
    """Starting processes would be most of the cost of each build."""
    for ticket, task in tasks:
        yield ticket, worker.extract(task)


@pytest.mark.parametrize("mix", MIXES)
def test_an_incremental_graph_equals_a_clean_build(tmp_path, monkeypatch, mix):
    monkeypatch.setattr(Workers, "extract", extract_in_process)
    check_updates(tmp_path, Editor(mix, mix.split()), steps=20)


@pytest.mark.parametrize("change", AFAR)
def test_a_change_reaches_a_file_that_was_not_touched(tmp_path, monkeypatch, change):
    monkeypatch.setattr(Workers, "extract", extract_in_process)
    (files, edit), root = AFAR[change], tmp_path / "root"
    before, after = graph_of(root, files), graph_of(root, edit)
    assert after == graph_of(tmp_path / "clean", files | edit)
    calls = [sum(link["relation"] == "calls" for link in own["links"]) for own in (before, after)]
    assert calls[1] == calls[0] + 1
    check_out(root, files | edit, files)
    assert graph_of(root) == before
