"""A watching daemon keeps the graph equal to a clean build's."""

import os
import shutil
from contextlib import closing

import pytest
from daemons import found, result, start, status, until
from helpers import WORDS, git, project, write
from test_incremental import Editor, check_out

from engrain.code import watcher
from engrain.service.resident import Resident


def counts(root):
    daemon = status(root)["daemon"]
    return daemon["incremental_updates"], daemon["rescans"]


def test_edits_are_folded_in_and_mend_unresolved_calls(shop):
    write(shop, {"early.py": "from shop.tax import duty\ndef pay(): duty()"})
    start(shop, "--watch")
    write(shop.parent, {"saved.tmp": "def vat(amount): ...\ndef duty(): ..."})
    (shop.parent / "saved.tmp").replace(shop / "shop" / "tax.py")  # as editors save
    until(lambda: found(shop, "duty"))
    assert [row["id"] for row in result(shop, "explain", "duty")["callers"]] == ["early.py::pay"]
    assert counts(shop) == (1, 0)
    until(
        lambda: (
            b"tax.py::duty"
            in (p.read_bytes() if (p := shop / ".engrain/graph.json").exists() else b"")
        )
    )


@pytest.mark.parametrize("in_git", [True, False])
def test_folders_come_go_and_move(shop, in_git):
    if not in_git:
        shutil.rmtree(shop / ".git")
    (shop / "empty" / "deep").mkdir(parents=True)
    start(shop, "--watch")
    write(shop, {"empty/deep/a.py": "def one(): ..."})
    until(lambda: found(shop, "one"))
    (shop / "empty").rename(shop / "moved")
    until(lambda: found(shop, "one") == ["moved/deep/a.py::one"])
    shutil.rmtree(shop / "moved")
    write(shop, {"moved/deep/a.py": "def two(): ..."})
    until(lambda: found(shop, "two"))
    with open(os.fsencode(shop) + b"/\xff.py", "w"):  # noqa: PTH123
        until(lambda: status(shop)["code"]["skipped"])
    write(shop, {"moved/deep/a.py": "def three(): ..."})
    until(lambda: found(shop, "three"))
    write(shop, {".gitignore": "moved/"})
    until(lambda: not found(shop, "three") and status(shop)["daemon"]["watches"] == 2)


def test_a_branch_switch_is_one_rescan(shop):
    write(shop, {f"many/m{n}.py": f"def f{n}(): ..." for n in range(500)})
    git(shop, "switch", "-c", "big")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Many")
    start(shop, "--watch")
    git(shop, "switch", "-")
    until(lambda: status(shop)["code"]["files"] == 4)
    git(shop, "switch", "big")
    until(lambda: status(shop)["code"]["files"] == 504)
    until(lambda: "Parsed 0 of 504 files" in (shop / ".engrain" / "daemon.log").read_text())
    assert counts(shop)[1] == 2


def test_ignored_folders_are_not_watched(shop):
    write(shop, {".gitignore": "build/\n*.log"})
    for number in range(300):
        write(shop, {f"build/{number}/a.py": "", f"node_modules/{number}/a.js": ""})
    start(shop, "--watch")
    assert status(shop)["daemon"]["watches"] == 2


def test_a_quiet_checkout_is_not_looked_at(shop, monkeypatch):
    """Neither its dirt nor our own files, logs and git's bookkeeping cause any work."""
    write(shop, {"dirty.py": "x = 1"})
    with closing(Resident(str(shop), lambda *_: None)) as resident:
        resident.code.start()
        resident.code.watch()
        until(lambda: resident.code.watcher.folders and resident.code._workers.are_running)
        write(shop, {"dirty.py": "x = 2"})
        until(lambda: resident.code.incremental_updates == 1)
        looked_at = resident.code._looked_at
        resident.save()
        git(shop, "add", ".")
        write(shop, {"out.log": "noise", "dirty.py": "x = 3"})
        until(lambda: resident.code.incremental_updates >= 2)
        assert resident.code._looked_at == looked_at


def test_at_the_limit_of_watches_it_polls_and_says_so(shop, monkeypatch):
    def refuse(*arguments):
        raise OSError('OS file watch limit reached. about ["/a"]')

    monkeypatch.setattr(watcher, "RustNotify", refuse)
    with closing(Resident(str(shop), lambda *_: None, socket="")) as resident:
        resident.code.start()
        resident.code.watch()
        until(lambda: resident.status().watching == "polling")
        assert resident.status().why_polling == "OS file watch limit reached."
        write(shop, {"new.py": "def duty(): ..."})
        until(lambda: resident.engine(None, WORDS).query("duty").symbols)


def test_after_random_changes_it_answers_as_a_clean_build_does(shop):
    editor, clean = Editor("watched", ["python", "javascript", "go"]), shop.parent / "clean"
    shutil.rmtree(shop / "shop")
    write(shop, editor.files)
    start(shop, "--watch")
    for _ in range(6):
        editor.step()
        check_out(shop, *editor.history[-2:])
        shutil.rmtree(clean, ignore_errors=True)
        with project(clean, editor.files) as engine:
            context = engine.build_context("run make new main", budget=1500)
        until(lambda own=context: status(shop)["content_root"] == own.content_root)
        assert (
            result(shop, "context", "run make new main", "--budget", 1500)["text"] == context.text
        )
        result(shop, "update")
        graphs = [(own / ".engrain" / "graph.json").read_bytes() for own in (shop, clean)]
        assert graphs[0] == graphs[1]
